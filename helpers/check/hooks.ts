import path from 'node:path';
import type { Plugin } from '../plugin/find.js';
import { blocksOf, codeFiles } from '../plugin/parts.js';
import type { AgentTerminal } from '../agent/terminal.js';
import { type DeclaredHook, hasCrashed, hooksDeclaredIn } from '../providers/hooks.js';
import type { Provider } from '../providers/provider.js';
import { BUILT_IN_PROVIDERS } from '../providers/registry.js';
import { asObject, asString } from '../text/json.js';
import { nearestNames, shorten } from '../text/pattern.js';
import type { HookCall } from '../timeline/hook-run.js';
import { failed, type PartStatus, PASSED, skipped } from './result.js';
import type { Driven } from './session.js';

export interface HookResult {
  name: string;
  plugin: Plugin;
  outcome: PartStatus;
}

function eventsOf({ hooks }: Provider): string[] {
  return [...Object.values(hooks?.events ?? {}).flat(), ...(hooks?.otherEvents ?? [])];
}

/** A matcher is a list of names, or a regular expression. */
function admits({ matcher = '*' }: DeclaredHook, value: string): boolean {
  if (matcher === '*' || matcher.split(/\s*[|,]\s*/).includes(value)) return true;
  try {
    return new RegExp(`^(?:${matcher})$`).test(value);
  } catch {
    return false;
  }
}

/** The event and the script, which are the same for each CLI's spelling of one hook. */
function nameOf({ event, ownEvent, command, type }: DeclaredHook): string {
  const script = command?.replace(/^[^]*[\\/]/, '').replace(/["']/g, '');
  return `${event ?? ownEvent} ${shorten(script ?? type, 40)}`;
}

function spansOf(hook: DeclaredHook, all: DeclaredHook[], calls: HookCall[]): HookCall[] {
  const runs = calls.filter(
    ({ event, command }) => command === hook.command && event === (hook.event ?? hook.ownEvent),
  );
  // A run does not say which of several entries with one command it is due to.
  if (
    !all.some((other) => other !== hook && other.command === hook.command && other.ownEvent === hook.ownEvent)
  )
    return runs;
  const subjectOf = ({ input }: HookCall): string =>
    ['tool_name', 'toolName', 'source', 'trigger'].map((field) => asString(asObject(input)[field])).join('');
  return hook.condition ? [] : runs.filter((run) => admits(hook, subjectOf(run)));
}

function checkRuns(runs: HookCall[]): PartStatus {
  const bad = runs.find((run) => run.timedOut || hasCrashed(run));
  if (!bad) return PASSED;
  const ending = bad.timedOut
    ? 'timed out'
    : bad.exitCode === null
      ? 'was killed'
      : `exited with code ${bad.exitCode}`;
  const output = (bad.stderr.trim() || bad.stdout.trim())
    .split('\n')
    .filter((line) => line.trim() && !/^\s+at /.test(line));
  return failed(
    [`\`${bad.command}\` ${ending}.`, ...output.slice(0, 12).map((line) => shorten(line, 200))].join('\n'),
  );
}

/** For a hook that has not run. `provoked` has what a matcher is held against, for each event that came about. */
function checkSilence(
  hook: DeclaredHook,
  provider: Provider,
  provoked: Record<string, string[] | undefined>,
): PartStatus {
  const { event, ownEvent, type, matcher, condition } = hook;
  if (!eventsOf(provider).includes(ownEvent)) {
    const known = BUILT_IN_PROVIDERS.flatMap(eventsOf);
    const [nearest = ''] = nearestNames(ownEvent, eventsOf(provider), 1);
    return known.includes(ownEvent)
      ? skipped(`${provider.name} has no event ${ownEvent}.`)
      : failed(`no CLI has the event ${ownEvent}; did you mean ${nearest}?`);
  }
  if (type !== 'command') return skipped(`it is of the type ${type}, and only a command can be watched.`);
  const values = event && provoked[event];
  if (!values) return skipped(`the check does not provoke ${ownEvent}.`);
  if (condition ?? (matcher && !values.some((value) => admits(hook, value))))
    return skipped(`the check does nothing that matches ${condition ?? matcher}.`);
  return failed(
    `it did not run on ${ownEvent}.${matcher ? ` ${provider.name} may read its matcher, ${matcher}, in another way.` : ''}`,
  );
}

/** Call it after the other checks, whose runs provoke most hooks. `terminal` starts one, or gives the open one. */
export async function checkHooks(
  { agent, model }: Driven,
  plugins: Plugin[],
  terminal: () => Promise<AgentTerminal>,
): Promise<HookResult[]> {
  const { provider } = agent;
  const declared = plugins.flatMap((plugin) =>
    blocksOf(plugin, plugin.layout.hooks, 'hooks').flatMap((block) =>
      hooksDeclaredIn(block, provider).map((hook) => ({ ...hook, plugin })),
    ),
  );
  const runs = (hook: DeclaredHook): HookCall[] => spansOf(hook, declared, agent.hookCalls);
  const worked = model.toolCalls.filter(({ result, isError }) => result !== undefined && !isError);
  const provoked: Record<string, string[] | undefined> = {
    sessionStart: ['startup'],
    prompt: [],
    stop: [],
    beforeTool: worked.map(({ name }) => name),
    afterTool: worked.length > 0 ? worked.map(({ name }) => name) : undefined,
  };

  const waitsFor = (event: string): boolean =>
    declared.some((hook) => hook.event === event && runs(hook).length === 0);
  const compacts = waitsFor('beforeCompact') && !provider.lacks?.['compact'];
  if (compacts || waitsFor('sessionEnd')) {
    const session = await terminal();
    if (compacts) {
      await session.submit('Say something to compact.');
      await session.idle();
      await session.compact();
      provoked['beforeCompact'] = ['manual'];
    }
    await session.quit();
    provoked['sessionEnd'] = [];
  }

  const seen = new Map<string, number>();
  const commands = declared.map((hook) => {
    const name = nameOf(hook);
    const count = (seen.get(hook.plugin.name + name) ?? 0) + 1;
    seen.set(hook.plugin.name + name, count);
    const outcome = runs(hook).length > 0 ? checkRuns(runs(hook)) : checkSilence(hook, provider, provoked);
    return { name: count > 1 ? `${name} #${count}` : name, plugin: hook.plugin, outcome };
  });
  const code = plugins.flatMap((plugin) =>
    codeFiles(plugin).map((file) => ({
      name: `code ${path.basename(file)}`,
      plugin,
      outcome: skipped("it loads, and runs in the CLI's own process, where its hooks cannot be watched."),
    })),
  );
  return [...commands, ...code];
}
