// A plugin does what its fleetwright.yaml says, and the CLI would not do it without the plugin.
import { parseJson, stringsIn } from '../../text/json.js';
import { escapeRegExp, nearestNames, shorten, squeeze } from '../../text/pattern.js';
import { about, type Finding, type Rule } from '../finding.js';
import type { Observation, SeenPart, SeenPromise } from '../observation.js';
import { labelOfCall } from '../promises/attempts.js';
import { TERMS_FILE } from '../promises/read.js';
import type { PromisedCall, PromisedResult } from '../promises/terms.js';
import {
  errorsAbout,
  hasRun,
  isAsync,
  isTaken,
  partsOf,
  quote,
  runsOf,
  saysNo,
  theHook,
} from './evidence.js';
import { excuse } from './excuse.js';

const guardsOf = (seen: Observation): SeenPart[] =>
  partsOf(seen, 'hook', 'code').filter(
    ({ hook, watchesCalls }) => watchesCalls ?? (hook?.event === 'beforeTool' && !hook.isAsync),
  );

/** A promise is not broken where what should keep it lacks something on this machine. */
function excused(seen: Observation, promise: SeenPromise, keepers: SeenPart[]): Finding | undefined {
  const lacking = seen.promises.find((one) => one.kind === 'needs' && one.with?.outcome === 'stopped');
  if (lacking?.kind === 'needs')
    return about(
      promise,
      'machine-lacks',
      `The promise is not judged, since ${lacking.program} is not on PATH.`,
    );
  const reason = keepers
    .map((part) => {
      const printed = runsOf(seen, part).flatMap((run) =>
        run.exitCode === 0 || !saysNo(run) ? run.stderr : [],
      );
      return excuse(seen, part, 'The promise', [errorsAbout(seen, part), ...printed].join('\n'));
    })
    .find(Boolean);
  return reason && { ...reason, ...about(promise, reason.code, reason.message) };
}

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

function judgeCall(seen: Observation, promise: SeenPromise & PromisedCall): Finding | undefined {
  const { kind, with: tried, without } = promise;
  const label = labelOfCall(promise);
  // Where the command cannot be found even without the plugin, it is the CLI that rewrites it.
  const isRewritten = tried?.outcome === 'rewritten' && without?.outcome !== 'rewritten';
  const isThrough = tried?.outcome !== 'stopped' && !isRewritten;
  if (kind === 'allows' && isThrough) return undefined;
  if (kind === 'blocks' && isThrough)
    return (
      excused(seen, promise, guardsOf(seen)) ??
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
    excused(seen, promise, guardsOf(seen)) ??
    about(promise, 'not-allowed', `The plugin blocks ${label}.`, { cliSaid: quote(tried?.said ?? '') })
  );
}

/** As whole words, so that 1.3.0 is not found in 11.3.0. Codex gives a result as JSON, after the time that it took. */
function hasResult(said: string, wanted: string): boolean {
  const output = said.replace(/^Wall time: .*\nOutput:\s*/, '');
  const words = squeeze(wanted);
  const [start, end] = [
    /^\w/.test(words) ? String.raw`(?<!\w|\d\.)` : '',
    /\w$/.test(words) ? String.raw`(?!\w|\.\d)` : '',
  ];
  const pattern = new RegExp(start + escapeRegExp(words) + end);
  return [output, ...stringsIn(parseJson(output))].some((text) => pattern.test(squeeze(text)));
}

function judgeResult(seen: Observation, promise: SeenPromise & PromisedResult): Finding | undefined {
  const { server, tool, result, with: { outcome, said = '' } = {} } = promise;
  if (outcome === 'through' && (!result || hasResult(said, result))) return undefined;
  const servers = partsOf(seen, 'mcp');
  const own = servers.filter(({ name }) => name === server);
  const fault = (message: string, fix?: string): Finding =>
    about(promise, 'wrong-result', message, { cliSaid: quote(said), fix });
  if (own.length === 0) {
    const names = seen.parts.flatMap(({ kind, name }) => (kind === 'mcp' ? name : []));
    if (names.includes(server) || (names.length === 0 && seen.plugin.isShared))
      return about(promise, 'not-for-this-cli', `This CLI is not given the MCP server ${server}.`);
    const [nearest] = nearestNames(server, names, 1);
    return fault(`The plugin has no MCP server ${server}.`, nearest && `Did you mean ${nearest}?`);
  }
  const isDown = own.filter(({ isUp }) => !isUp);
  const message =
    outcome === 'through'
      ? `The tool ${tool} of ${server} gives no "${shorten(squeeze(result ?? ''), 80)}".`
      : `A call of the tool ${tool} of ${server} fails.`;
  return excused(seen, promise, isDown) ?? fault(message);
}

function judge(seen: Observation, promise: SeenPromise): Finding | undefined {
  const { with: tried, without } = promise;
  if (promise.kind === 'needs')
    return tried?.outcome === 'stopped'
      ? about(promise, 'machine-lacks', `The plugin needs ${promise.program}, which is not on PATH.`, {
          fix: `Install ${promise.program}, and check again.`,
        })
      : undefined;
  if (promise.kind === 'maxAddedTokens' && seen.addedTokens !== undefined) {
    const [added, most] = [seen.addedTokens, promise.most].map((count) => count.toLocaleString('en-US'));
    return seen.addedTokens > promise.most
      ? about(
          promise,
          'too-many-tokens',
          `The plugin adds ${added} tokens to a request, which is more than ${most}.`,
          {
            fix: 'Shorten its descriptions and its context, or raise the limit.',
          },
        )
      : undefined;
  }
  if (!tried?.outcome || promise.kind === 'maxAddedTokens')
    return about(
      promise,
      'not-checked',
      `The promise was not tried: ${tried?.whyNot ?? 'no session has come as far'}.`,
    );
  if (promise.kind === 'mcp') return judgeResult(seen, promise);
  if (promise.kind !== 'context') return judgeCall(seen, promise);

  const text = `"${shorten(squeeze(promise.text), 80)}"`;
  if (without?.outcome === 'through')
    return about(
      promise,
      'proves-nothing',
      `The CLI sends ${text} by itself, so this proves nothing about the plugin.`,
    );
  if (tried.outcome === 'through') return undefined;
  const givers = partsOf(seen, 'hook', 'code').filter(
    ({ hook }) => !hook || /^(sessionStart|prompt)$/.test(hook.event ?? ''),
  );
  return (
    excused(seen, promise, givers) ??
    about(promise, 'context-missing', `The first request of a session does not have ${text}.`, {
      fix: "Give it from a hook for the start of a session. A skill's body reaches the model only once the skill is loaded.",
    })
  );
}

function untriedGuard(seen: Observation): Finding[] {
  const guard = guardsOf(seen).find((part) => isTaken(seen, part));
  if (!guard || !hasRun(seen) || seen.promises.some(({ kind }) => kind === 'blocks')) return [];
  const who = guard.hook ? theHook(guard) : `The module ${guard.name}`;
  const fix = `If it is a guard, name a call that it must stop in ${TERMS_FILE}:\n  blocks:\n    - shell: git push --force`;
  return [
    about(guard, 'guard-not-tried', `${who} can block a call, and its blocking was not tried.`, { fix }),
  ];
}

export const promises: Rule = (seen) => [
  ...seen.promises.flatMap((promise) => judge(seen, promise) ?? []),
  ...untriedGuard(seen),
];
