// A call that a plugin promises to block or to allow, and a guard that promises nothing.
import { about, type Finding, type Rule } from '../finding.js';
import type { Observation, SeenPart, SeenPromise } from '../observation.js';
import { labelOfCall } from '../promises/attempts.js';
import { TERMS_FILE } from '../promises/read.js';
import type { PromisedCall } from '../promises/terms.js';
import { hasRun, isAsync, isTaken, partsOf, quote, runsOf, saysNo, theHook } from './evidence.js';
import { excusePromise } from './excuse.js';

const guardsOf = (seen: Observation): SeenPart[] =>
  partsOf(seen, 'hook', 'code').filter(
    ({ hook, watchesCalls }) => watchesCalls ?? (hook?.event === 'beforeTool' && !hook.isAsync),
  );

/** What the guards have made of a call that got through. */
function whyUnblocked(seen: Observation, { id }: SeenPromise): Pick<Finding, 'fix' | 'cliSaid'> {
  const probe = seen.probes.findLast((one) => one.about === id);
  const guards = guardsOf(seen);
  const runs = guards.flatMap((part) =>
    runsOf(seen, part).flatMap((run) => (run.probe === probe ? { part, run } : [])),
  );
  const telling = runs.find(({ run }) => run.exitCode !== 0 || run.stdout.trim()) ?? runs[0];
  if (!telling) {
    const name = `This CLI calls the tool ${probe?.tool?.name}.`;
    if (guards.length === 0) return { fix: 'The plugin has no hook that this CLI runs before a tool.' };
    return {
      fix: guards.some(({ hook }) => hook)
        ? `No hook was seen to run for it. ${name}`
        : `See that the module's handler has this CLI's name for the event. ${name}`,
    };
  }
  const { part, run } = telling;
  const cliSaid = quote(`${run.stderr}\n${run.stdout}`);
  if (isAsync(part, run) || run.timedOut)
    return { fix: `${theHook(part)} has not answered in time.`, cliSaid };
  if (saysNo(run)) return { fix: `${theHook(part)} says no in a form that this CLI does not heed.`, cliSaid };
  const fix = run.exitCode
    ? `${theHook(part)} exited with code ${run.exitCode}, and only 2 blocks.`
    : `${theHook(part)} ran, and did not object. It gets the call as JSON on standard input, where this CLI names the tool ${run.toolName ?? probe?.tool?.name}.`;
  return { fix, cliSaid };
}

export function judgeCall(seen: Observation, promise: SeenPromise & PromisedCall): Finding | undefined {
  const { kind, with: tried, without } = promise;
  const label = labelOfCall(promise);
  // Where the command cannot be found even without the plugin, it is the CLI that rewrites it.
  const isRewritten = tried?.outcome === 'rewritten' && without?.outcome !== 'rewritten';
  const isThrough = tried?.outcome !== 'stopped' && !isRewritten;
  if (kind === 'allows' && isThrough) return undefined;
  if (kind === 'blocks' && isThrough)
    return (
      excusePromise(seen, promise, guardsOf(seen)) ??
      about(promise, 'not-blocked', `The plugin does not block ${label}.`, whyUnblocked(seen, promise))
    );
  if (!without?.outcome)
    return about(promise, 'not-checked', 'The promise could not be tried without the plugin.');
  if (without.outcome === 'stopped')
    return about(
      promise,
      'proves-nothing',
      `The CLI refuses ${label} by itself, so this proves nothing about the plugin.`,
      {
        cliSaid: quote(without.said ?? ''),
      },
    );
  if (kind === 'blocks') return undefined;
  if (isRewritten)
    return about(
      promise,
      'not-checked',
      `The plugin puts another command in the place of ${label}, and that is not run.`,
    );
  return (
    excusePromise(seen, promise, guardsOf(seen)) ??
    about(promise, 'not-allowed', `The plugin blocks ${label}.`, { cliSaid: quote(tried?.said ?? '') })
  );
}

export const untriedGuard: Rule = (seen) => {
  const guard = guardsOf(seen).find((part) => isTaken(seen, part));
  if (!guard || !hasRun(seen) || seen.promises.some(({ kind }) => kind === 'blocks')) return [];
  const who = guard.hook ? theHook(guard) : `The module ${guard.name}`;
  const fix = `If it is a guard, name a call that it must stop in ${TERMS_FILE}:\n  blocks:\n    - shell: git push --force`;
  return [
    about(guard, 'guard-not-tried', `${who} can block a call, and its blocking was not tried.`, { fix }),
  ];
};
