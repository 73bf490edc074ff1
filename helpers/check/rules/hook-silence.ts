// A hook that has not been seen to run. It is blamed only where it was surely provoked, and could be watched.
import { BUILT_IN_PROVIDERS } from '../../providers/registry.js';
import { isSlipFor, nearestNames } from '../../text/pattern.js';
import { about, type Finding, type Rule } from '../finding.js';
import { admits, admitsKind } from '../matcher.js';
import type { Observation, ProbeResult, SeenPart } from '../observation.js';
import { dropping } from './dropped.js';
import { hasRun, isTaken, partsOf, quote, runsOf, theHook } from './evidence.js';
import { excuse } from './excuse.js';

const ALL_EVENTS = BUILT_IN_PROVIDERS.flatMap(({ hooks }) => [
  ...Object.values(hooks?.events ?? {}).flat(),
  ...(hooks?.otherEvents ?? []),
]);

function unknownEvent(seen: Observation, part: SeenPart, event: string): Finding | undefined {
  const said = seen.diagnostics.find(
    ({ code, message }) =>
      code === 'unknown-event' && new RegExp(`[."]${event.replace(/\W/g, '.')}[:"]`).test(message),
  );
  const isUnknown =
    !!said || (!seen.events.includes(event) && (seen.hasAllHooks || !ALL_EVENTS.includes(event)));
  const isSlip = !ALL_EVENTS.includes(event) && seen.events.some((known) => isSlipFor(event, known));
  const { isBorrowed, isShared } = seen.plugin;
  if (!isSlip && (isBorrowed || isShared) && (isUnknown || !seen.events.includes(event)))
    return about(part, 'not-for-this-cli', `The CLI has no event ${event}.`);
  if (!isSlip && !(isUnknown && (said ?? seen.hasAllHooks))) return undefined;
  const fix = `Did you mean ${nearestNames(event, seen.events, 1).join()}?`;
  return about(part, 'unknown-event', `The CLI has no event ${event}, so the hook never runs.`, {
    fix,
    cliSaid: quote(said?.message ?? ''),
  });
}

/** A probe at which it should have run. */
function provocation(seen: Observation, { id, hook }: SeenPart): ProbeResult | undefined {
  const { event, matcher, condition } = hook ?? {};
  if (event === 'prompt' || event === 'stop' || (event === 'sessionStart' && admits(matcher, 'startup'))) {
    const ends = ({ ending }: ProbeResult): boolean => !!ending;
    return event === 'stop' && seen.probes.some(ends)
      ? undefined
      : seen.probes.find(({ role, hadEffect }) => role === 'prompt' && hadEffect);
  }
  if (condition || (event !== 'beforeTool' && event !== 'afterTool')) return undefined;
  const shell = seen.probes.find(({ tool }) => tool?.kind === 'shell')?.tool?.name;
  return seen.probes.find(({ role, about: target, tool, hadEffect, hookRuns }) => {
    if (!tool || !hadEffect || !(role === 'harmless' || target === id) || tool.kind === 'other') return false;
    // A file may have one entry for each CLI's name of a tool. A CLI with no tool for files uses its shell.
    const isOnlyOne =
      !hookRuns.some((run) => run.event === event) && (tool.kind === 'shell' || tool.name !== shell);
    return admits(matcher, tool.name) || (isOnlyOne && admitsKind(matcher, tool.kind));
  });
}

/** What is wrong with a matcher that fits no tool. */
function matcherFault({ tools, parts }: Observation, { hook }: SeenPart): string | undefined {
  const { matcher, event } = hook ?? {};
  if (!matcher || !event?.endsWith('Tool') || tools.some((name) => admits(matcher, name))) return undefined;
  const named = /^\W*(?:tool\w*\W+)?(\w+)\s*["'(]/.exec(matcher)?.[1];
  if (named && tools.includes(named)) return `A matcher has only names of tools, such as ${named}.`;
  const slip = tools.find((name) => matcher.split('|').some((one) => isSlipFor(one, name)));
  if (slip) return `Did you mean ${slip}?`;
  const server = parts.find(({ kind, name }) => kind === 'mcp' && matcher.startsWith(`mcp__${name}__`));
  const real =
    server && tools.find((name) => name.startsWith('mcp__plugin_') && name.includes(`_${server.name}__`));
  return real && `The tools of the plugin's own server have names such as ${real}.`;
}

function judge(seen: Observation, part: SeenPart): Finding[] {
  const { hook, owner, isListed, origin, file } = part;
  if (!hook) return [];
  const who = theHook(part);
  const skip = (why: string): Finding[] => [about(part, 'not-checked', `${who} ${why}.`)];
  const unknown = !isListed && !owner && unknownEvent(seen, part, hook.ownEvent);
  if (unknown) return [unknown];
  const excused = excuse(seen, part, who, '');
  if (excused) return [excused];
  // Each CLI's own file of hooks may lie in a usual place of another.
  const isSpare =
    !isListed &&
    origin === 'usual' &&
    seen.parts.some((one) => one.hook && one.file !== file && !one.owner && isTaken(seen, one));
  if (isSpare) return [about(part, 'not-for-this-cli', 'The CLI takes its hooks from another file.')];
  if (seen.hasAllHooks && !isListed && !owner)
    return dropping(seen, part, who, {
      fix: 'Put it under the key `hooks` in hooks/hooks.json, or name its file in the manifest.',
    });

  if (hook.type !== 'command') return skip(`is of the type ${hook.type}, which cannot be watched`);
  if (seen.whyUnwatched ?? hook.args)
    return skip(`cannot be watched: ${seen.whyUnwatched ?? 'it has args, and so runs with no shell'}`);
  if (owner) return skip('was not seen to run while its skill was in use');
  // A CLI runs a command once, however many entries have it.
  const hasTwin = seen.parts.some(
    (one) =>
      one.hook?.ownEvent === hook.ownEvent &&
      one.hook.command === hook.command &&
      runsOf(seen, one).length > 0,
  );
  const probe = hasTwin || hook.isAsync ? undefined : provocation(seen, part);
  const fix = hasTwin ? undefined : matcherFault(seen, part);
  if (probe) {
    const at = probe.role === 'prompt' ? 'in a plain session' : `for ${probe.label}`;
    const ofMatcher = probe.tool
      ? `This CLI calls the tool ${probe.tool.name}.`
      : `This CLI may read the matcher ${hook.matcher} in another way.`;
    const more = { fix: hook.matcher ? ofMatcher : 'See that this CLI reads the file, and takes its form.' };
    const message = `${who} does not run ${at}.`;
    // The file may be meant for another of the plugin's CLIs, which looks in the same place.
    if (!isListed && origin === 'usual' && seen.plugin.isShared)
      return [about(part, 'part-left-out', message, more), about(part, 'not-for-this-cli', message)];
    return [about(part, 'hook-never-ran', message, more)];
  }
  if (fix)
    return [
      about(part, 'hook-never-ran', `${who} has the matcher ${hook.matcher}, which fits no tool.`, { fix }),
    ];
  const hasNoTool =
    hook.event?.endsWith('Tool') && !hook.condition && !seen.tools.some((name) => admits(hook.matcher, name));
  if (hasNoTool) return skip(`was not provoked: the model is offered no tool that matches ${hook.matcher}`);
  const narrowed = hook.condition ?? hook.matcher;
  return skip(
    `was not provoked: a script has no harmless way to ${narrowed ? `match ${narrowed}` : 'bring its event about'}`,
  );
}

export const hookSilence: Rule = (seen) =>
  hasRun(seen)
    ? partsOf(seen, 'hook')
        .filter((part) => runsOf(seen, part).length === 0)
        .flatMap((part) => judge(seen, part))
    : [];
