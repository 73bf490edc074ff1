// A plugin does what its fleetwright.yaml says, and the CLI would not do it without the plugin.
import { parseJson, stringsIn } from '../../text/json.js';
import { escapeRegExp, nearestNames, shorten, squeeze } from '../../text/pattern.js';
import { about, CODES, type Finding, type Rule } from '../finding.js';
import type { Observation, SeenPromise } from '../observation.js';
import type { PromisedResult } from '../promises/terms.js';
import { partsOf, quote } from './evidence.js';
import { excusePromise } from './excuse.js';
import { judgeCall } from './guards.js';
import { servers } from './servers.js';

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
  const own = partsOf(seen, 'mcp').find(({ name }) => name === server);
  const fault = (message: string, fix?: string): Finding =>
    about(promise, 'wrong-result', message, { cliSaid: quote(said), fix });
  if (!own) {
    const names = seen.parts.flatMap(({ kind, name }) => (kind === 'mcp' ? name : []));
    if (names.includes(server) || (names.length === 0 && seen.plugin.isShared))
      return about(promise, 'not-for-this-cli', `This CLI is not given the MCP server ${server}.`);
    const [nearest] = nearestNames(server, names, 1);
    return fault(`The plugin has no MCP server ${server}.`, nearest && `Did you mean ${nearest}?`);
  }
  const skip = servers(seen).find(({ part, code }) => part === own.id && CODES[code] === 'skip');
  if (skip) return { ...skip, ...about(promise, skip.code, skip.message) };
  const message =
    outcome === 'through'
      ? `The tool ${tool} of ${server} gives no "${shorten(squeeze(result ?? ''), 80)}".`
      : `A call of the tool ${tool} of ${server} fails.`;
  return excusePromise(seen, promise, []) ?? fault(message);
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
    excusePromise(seen, promise, givers) ??
    about(promise, 'context-missing', `The first request of a session does not have ${text}.`, {
      fix: "Give it from a hook for the start of a session. A skill's body reaches the model only once the skill is loaded.",
    })
  );
}

export const promises: Rule = (seen) => seen.promises.flatMap((promise) => judge(seen, promise) ?? []);
