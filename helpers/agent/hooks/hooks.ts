import path from 'node:path';
import { fs } from '../../libraries/lazy.js';
import { applyConnection, type Extensions } from '../../providers/connection.js';
import {
  ADAPTER_COMMAND,
  adaptersFor,
  hookLogDir,
  SHELL_RELAY,
  shellRelaySource,
} from '../../providers/hook-scripts.js';
import {
  type DeclaredHook,
  HOOK_EVENTS,
  type HookEvent,
  type HookScripts,
  portableEvent,
  type ProviderHooks,
} from '../../providers/hooks.js';
import type { Provider } from '../../providers/provider.js';
import { nodeCommand } from '../../providers/node-command.js';
import { checkFields, is, type Shape } from '../../text/check.js';
import { asString } from '../../text/json.js';
import { matches, shorten } from '../../text/pattern.js';
import { describeEnding, hasCrashed, type HookCall, type HookRun } from '../../timeline/hook-run.js';
import type { Timeline } from '../../timeline/timeline.js';
import type { Folders } from '../../workspace/folders.js';
import type { Features } from '../features.js';
import { type CommandHook, findHooks, hooksBehind, isCommandHook } from './declared.js';
import { intercept, whyUnwatchable } from './intercept.js';
import type { HookMatch } from './match.js';
import { type NotedRun, readRuns } from './log.js';

const SCRIPTS = Object.fromEntries(HOOK_EVENTS.map((event) => [event, is.text])) as Shape<HookScripts>;
/** A CLI's clock for a hook starts before the hook can note anything. This is the most that it is taken to be ahead. */
const HEAD_START_MS = 2000;

/** What an agent's hooks are made from. */
interface HooksParts {
  provider: Provider;
  name: string;
  folders: Folders;
  timeline: Timeline;
  features: Features;
}

/** The hooks of one agent: it sets up the test's scripts, watches command hooks, and knows their runs. */
export class Hooks {
  readonly #parts: HooksParts;
  readonly #scripts: HookScripts = {};
  /** What the test has called each script, by what is run for it. */
  readonly #names = new Map<string, string>();
  readonly #declared: CommandHook[] = [];
  /** Where some start has looked for hooks, with the plugins and settings that its arguments have named. */
  readonly #places = new Set<string>();
  readonly #runs = new Map<string, HookRun>();
  /** The runs that have ended by themselves, and need not be read again. */
  readonly #settled = new Set<string>();
  readonly #expected = new Set<HookRun>();
  /** Absolute. */
  #shellHook: string | undefined;
  #isPrepared = false;

  constructor(parts: HooksParts) {
    this.#parts = parts;
  }

  get timeline(): Timeline {
    return this.#parts.timeline;
  }

  /** The `shellHook`, for a provider that sets it up in `connect`. */
  get unrelayed(): string | undefined {
    return this.#parts.provider.hooks?.shellTools ? undefined : this.#shellHook;
  }

  /** Takes the scripts of `agent.configure`. An event that the CLI does not have skips the test. */
  configure({ hooks = {}, shellHook }: Extensions): void {
    const { folders, features } = this.#parts;
    const found = (what: string, given = ''): string => {
      const script = path.resolve(folders.projectDir, given);
      if (!fs.existsSync(script)) throw new Error(`The ${what} ${script} does not exist. Write it first.`);
      this.#names.set(script, given).set(nodeCommand(script), given);
      return script;
    };
    const events = checkFields('agent.configure({ hooks })', hooks, SCRIPTS, { mayBeEmpty: true });
    for (const event of events) this.#scripts[event] = found(`${event} hook`, hooks[event]);
    if (shellHook) this.#shellHook = found('shellHook', shellHook);
    const lack =
      (shellHook && features.lack('hooks')) || events.map((event) => this.#lack(event)).find(Boolean);
    if (lack) features.skip(lack);
  }

  /** Call it just before each start. It gives the variables to add, which are none unless a command hook is declared. */
  prepare(args: string[], cwd: string, env: Record<string, string>): Record<string, string> {
    const { provider, folders, timeline } = this.#parts;
    if (!this.#isPrepared) {
      timeline.hookReaders.push(() => this.runs());
      timeline.beforeEnd.push(() => this.#settle());
    }
    this.#isPrepared = true;
    const { hooks } = provider;
    if (hooks) this.#writeScripts(hooks);
    if (!hooks?.commands) return {};

    const places = hooks.commands.declaredIn.flatMap((place) =>
      place.startsWith('~/')
        ? path.join(folders.homeDir, place.slice(2))
        : [folders.projectDir, cwd].map((dir) => path.join(dir, place)),
    );
    for (const place of [...places, ...args.flatMap((arg) => placeNamedBy(arg, cwd))])
      this.#places.add(place);
    const found = this.#find().filter(isCommandHook);
    this.#declared.unshift(...found);
    if (found.length === 0 || whyUnwatchable(hooks.commands)) return {};
    const commands = found.map(({ command }) => command);
    return intercept(hooks.commands, commands, hookLogDir(folders), env);
  }

  /** Every run so far, also those that have not ended. Their texts are not masked. */
  runs(): HookRun[] {
    const { folders, timeline } = this.#parts;
    // What the end of the test does to a hook is not the hook's doing.
    if (this.#isPrepared && !timeline.ended) {
      for (const noted of readRuns(hookLogDir(folders), this.#settled)) {
        if (noted.state === 'ended') this.#settled.add(noted.id);
        const known = this.#runs.get(noted.id);
        const run = this.#identify(
          known?.isRunning === false ? { ...noted, durationMs: known.durationMs } : noted,
        );
        if (!run) continue;
        if (known) Object.assign(known, run, { startedAt: known.startedAt });
        else timeline.hookRuns.push(run);
        this.#runs.set(noted.id, known ?? run);
      }
    }
    return [...this.#runs.values()];
  }

  /** The runs that have ended, masked. */
  calls(): HookCall[] {
    return this.runs()
      .filter((run) => !run.isRunning)
      .map(({ event, command, input, stdout, stderr, exitCode, timedOut, durationMs, signal }) => {
        const call = { event, command, input, stdout, stderr, exitCode, timedOut, durationMs };
        return this.timeline.secrets.maskAll({ ...call, ...(signal && { signal }) });
      });
  }

  /** The names that a run's event can have here. */
  eventNames(): string[] {
    const declared = this.#declared.map(({ event, ownEvent }) => event ?? ownEvent);
    return [...new Set([...HOOK_EVENTS, ...(this.#parts.provider.hooks?.otherEvents ?? []), ...declared])];
  }

  /** The commands that a run can have here. */
  commands(): string[] {
    return [...new Set([...this.#names.values(), ...this.#declared.map(({ command }) => command)])];
  }

  /** Why a hook could run for this event, or for any, and not be seen. */
  blindSpot(event: string | undefined): string | undefined {
    const { provider, features } = this.#parts;
    const portable = HOOK_EVENTS.find((one) => one === event);
    const lack = portable && this.#lack(portable);
    if (lack) return lack;
    const commands = provider.hooks?.commands;
    const reason =
      features.lack('commandHooks') ?? (commands ? undefined : features.noField('hooks.commands'));
    if (reason || !commands) {
      const scripted = [
        ...Object.keys(this.#scripts),
        ...(this.#shellHook && provider.hooks ? ['beforeTool'] : []),
      ];
      return scripted.some((one) => one === (event ?? one)) ? undefined : reason;
    }
    const declared = this.#declared.filter((hook) => !event || (hook.event ?? hook.ownEvent) === event);
    const direct = declared.find(({ args }) => args);
    if (direct) return `the hook ${direct.command} has args, so it runs with no shell and cannot be watched`;
    const isScripted = portable && this.#scripts[portable] && declared.length === 0;
    return isScripted ? undefined : whyUnwatchable(commands);
  }

  /** Why a hook that is declared by now would run unseen. It reads the files anew. */
  unwatched({ event, command }: HookMatch): string | undefined {
    const hook = this.#find().find(
      (one) =>
        (!event || (one.event ?? one.ownEvent) === event) &&
        (command === undefined || matches(one.command ?? '', command)) &&
        !this.#declared.some((known) => known.command === one.command),
    );
    if (!hook) return undefined;
    return isCommandHook(hook)
      ? `the hook ${hook.command} was declared after the CLI had started, and so is not watched`
      : `a ${hook.ownEvent} hook is of the type ${hook.type}, and only commands can be watched`;
  }

  /** Ends the test as skipped. */
  skip(reason: string): never {
    return this.#parts.features.skip(reason);
  }

  /** The test has asserted how these runs end, so that is no doubt. */
  expectEndings(runs: HookRun[]): void {
    for (const run of runs) this.#expected.add(run);
  }

  #writeScripts(hooks: ProviderHooks): void {
    const { folders } = this.#parts;
    const scripts = { ...this.#scripts };
    if (this.#shellHook && hooks.shellTools) {
      const source = shellRelaySource(this.#shellHook, hooks.shellTools, scripts.beforeTool, folders);
      scripts.beforeTool = path.join(folders.homeDir, '.fleetwright', SHELL_RELAY);
      fs.outputFileSync(scripts.beforeTool, source);
    }
    if (Object.keys(scripts).length === 0) return;
    const { adapters, files } = adaptersFor(scripts, folders, hooks.events);
    const commands = Object.fromEntries(adapters.map(({ event, file }) => [event, nodeCommand(file)]));
    applyConnection({ files: { ...files, ...hooks.files(scripts, folders, commands) } }, folders.homeDir);
  }

  #find(): DeclaredHook[] {
    const all = findHooks([...this.#places], this.#parts.provider);
    return all.filter(({ command = '' }) => !ADAPTER_COMMAND.test(command));
  }

  #lack(event: HookEvent): string | undefined {
    const { provider, features } = this.#parts;
    const unnamed = provider.hooks?.events[event] ? undefined : features.noField(`hooks.events.${event}`);
    return features.lack('hooks') ?? features.lack(`${event}Hook`) ?? unnamed;
  }

  #identify(noted: NotedRun): HookRun | undefined {
    const { provider, name } = this.#parts;
    const { ran, input = {}, stdout, stderr, exitCode, signal, startedAt, durationMs, state } = noted;
    // A hook always gets a payload. This was another command with a hook's text.
    if (!noted.input && state === 'ended') return undefined;
    if (ran.endsWith(SHELL_RELAY)) return undefined;
    const commands = provider.hooks?.commands;
    const named = asString(input['hook_event_name']);
    const told = named || commands?.eventOf?.(input);
    const candidates = noted.event ? [] : hooksBehind(ran, this.#declared);
    const hook = candidates.find(({ ownEvent }) => ownEvent === told) ?? candidates[0];
    const ownEvent = named || hook?.ownEvent || '';
    const limit = (hook && commands?.limitMs(hook.timeout, ownEvent)) ?? Infinity;
    const isOverdue = durationMs >= Math.max(limit / 2, limit - HEAD_START_MS);
    // A CLI that signals each process of a hook may end the hook before its watcher has heard of it.
    const wasEnded = state === 'stopped' || signal === 'SIGTERM' || signal === 'SIGKILL' || exitCode === 143;
    const timedOut = state === 'timedOut' || (wasEnded && isOverdue);
    // It does the same, as it exits, to a hook that runs beside it.
    const isCut = timedOut || (wasEnded && !!hook?.isAsync);
    return {
      event: noted.event ?? portableEvent(ownEvent, provider.hooks) ?? ownEvent,
      command: this.#names.get(ran) ?? hook?.command ?? ran,
      ...{ input, stdout, stderr, timedOut, startedAt },
      ...(isCut ? { exitCode: null, signal: undefined } : { exitCode, signal }),
      // The end of a hook that was killed as it started is not noted.
      durationMs: timedOut ? Math.min(durationMs, limit) : durationMs,
      agent: name,
      isRunning: state === 'running',
    };
  }

  #settle(): void {
    const { timeline } = this;
    for (const run of this.runs()) {
      if (!(run.timedOut || hasCrashed(run)) || this.#expected.has(run)) continue;
      const said = shorten(timeline.secrets.mask(run.stderr).trim(), 400);
      const ending = run.timedOut ? 'timed out' : describeEnding(run);
      const message = `The ${run.event} hook \`${run.command}\` of ${run.agent} ${ending}${said ? `: ${said}` : '.'}`;
      timeline.addDoubt(message, {});
    }
  }
}

/** The plugin or the settings that an argument names, as after `--plugin-dir`, `--settings` or `marketplace add`. */
function placeNamedBy(argument: string, cwd: string): string[] {
  const value = argument.replace(/^--[\w-]+=/, '');
  if (value.startsWith('{')) return [value];
  const place = path.resolve(cwd, value);
  if (place.endsWith('.json')) return [place];
  const signs = ['hooks', 'hooks.json', 'plugin.json', '.claude-plugin', '.codex-plugin', '.agents/plugins'];
  return value && signs.some((sign) => fs.existsSync(path.join(place, sign))) ? [place] : [];
}
