// A run that has hung or died is held against the hook that was running, or else against what was being tried.
import { about, type Finding, type Rule } from '../finding.js';
import type { ProbeResult } from '../observation.js';
import { isAsync, quote, saysNo, theHook } from './evidence.js';

const stopsShort = ({ role, hadEffect, ending }: ProbeResult): boolean =>
  // A guard may end the session at a call that it is promised to block.
  role === 'promise' ? ending === 'hung' : !!ending || (role === 'prompt' && !hadEffect);

export const stalls: Rule = ({ probes, parts, plugin, diagnostics }) =>
  probes.filter(stopsShort).flatMap((probe): Finding[] => {
    const { ending, label, hookRuns, said } = probe;
    const running = parts.filter((part) =>
      hookRuns.some((run) => run.isRunning && run.parts.includes(part.id) && !isAsync(part, run)),
    );
    if (ending === 'hung' && running.length > 0) {
      return running.map((part) =>
        /^permission/i.test(part.hook?.ownEvent ?? '')
          ? about(part, 'not-checked', `${theHook(part)} has not ended. It may be waiting for a person.`)
          : about(
              part,
              'hook-hung',
              `${theHook(part)} has not ended, and has held up the CLI for a minute or more.`,
              {
                fix: 'See that it ends without a terminal, and give it a `timeout`.',
              },
            ),
      );
    }
    // The hook or the module that has stopped it has a finding of its own.
    const isExplained =
      hookRuns.some((run) => run.event === 'prompt' && saysNo(run)) ||
      diagnostics.some(({ part, severity }) => part?.kind === 'code' && severity === 'error');
    if (isExplained && ending !== 'hung') return [];
    const tried = parts.find(({ id }) => id === probe.about);
    const place = { part: tried?.id, file: tried?.file ?? plugin.file, cliSaid: quote(said) };
    const at = probe.role === 'prompt' ? 'a plain prompt' : label;
    if (ending === 'hung')
      return [{ code: 'run-hung', message: `With the plugin, the CLI hangs at ${at}.`, ...place }];
    // A hook may end the session on purpose, at a call that it does not like.
    if (hookRuns.some(saysNo)) return [];
    return [
      {
        code: 'run-died',
        message: `With the plugin, the CLI ${ending ? 'stops' : 'sends the model nothing'} at ${at}.`,
        ...place,
      },
    ];
  });
