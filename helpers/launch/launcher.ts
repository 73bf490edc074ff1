import path from 'node:path';
import type { DirectAccess } from '../model/access.js';
import { check, checkOptions, type Kind } from '../text/check.js';
import { withoutUndefined } from '../text/json.js';
import { shorten } from '../text/pattern.js';
import { type Command, commandLine, resolveCommand } from '../process/command.js';
import { type Confinement, filesOf } from '../spawn/confinement.js';
import { MOST_ATTEMPTS } from '../spawn/network.js';
import type { Start } from '../spawn/start.js';
import { KEEP_OPEN, type PipedProcess, startPiped } from '../spawn/piped.js';
import { MARKER } from '../process/process-table.js';
import { RunError } from '../process/run-error.js';
import type { ProcessTree } from '../process/tree.js';
import {
  applyConnection,
  type Connection,
  type Endpoint,
  type Extensions,
  type RealModel,
} from '../providers/connection.js';
import { Terminal, type TerminalOptions, TRANSCRIPT_LIMIT } from '../terminal/terminal.js';
import { viewer } from '../terminal/viewer.js';
import { callSite } from '../timeline/call-site.js';
import { Capture } from '../timeline/capture.js';
import { noteCrash } from '../timeline/crash.js';
import type { Action, Call } from '../timeline/action.js';
import type { ProgramRecord } from '../timeline/program-record.js';
import type { Timeline } from '../timeline/timeline.js';
import type { Account, Meter } from '../tokens/meter.js';
import type { UsageFiles } from '../tokens/usage-files.js';
import { agentHomes, isolatedEnvironment } from '../workspace/environment.js';
import type { Folders } from '../workspace/folders.js';
import { placesOf } from '../workspace/placeholders.js';
import { coverageVariables } from './coverage.js';
import {
  ARGUMENTS,
  type LaunchOptions,
  type RunOptions,
  type SpawnOptions,
  type StartOptions,
  type Way,
  WAYS,
} from './options.js';
import { resultOrError, type RunResult } from './result.js';
import { type SpawnedProgram, startConversation } from './spawned.js';
import { type Prepared, type Settlement, supervise } from './supervise.js';

/** A program to start, and how it is pointed at the gateway. */
export interface Startable {
  /** The test's call that starts it. */
  call: Call;
  /** For messages; by default the name of the command's file. */
  name?: string;
  /** For titles; by default the command line. */
  label?: string;
  /** It is under test, and so gets the user's login when the test runs on one. */
  takesLogin?: boolean;
  /** Set over the connection's variables, and under those of the call. */
  env?: StartOptions['env'];
  command(): Command;
  connect(endpoint: Endpoint): Connection;
  /** Gets the finished environment once the connection's files are written, and gives variables to set over it. */
  lastVariables?(env: Record<string, string>, cwd: string): Record<string, string>;
  /** Told of the program just before it starts, and of the way to kill it. */
  onStart?(record: ProgramRecord, cwd: string, kill: () => Promise<void>): void;
}

interface LauncherParts {
  folders: Folders;
  /** Where the config file is. */
  rootDir: string;
  /** The only variables that a child takes from the runner. */
  inherited: Record<string, string>;
  realModel: RealModel;
  timeline: Timeline;
  tree: ProcessTree;
  confinement: Confinement;
  coverageDir: string | undefined;
  meter: Meter;
  usageFiles: UsageFiles;
  gatewayUrl: string;
  login: DirectAccess | undefined;
  /** A key by which the gateway knows this account's requests. */
  issueKey: (account: Account) => string;
}

/** Characters kept from each end of a run's stdout, and of its stderr. */
const OUTPUT_LIMIT = 16_000_000;

export const TERMINAL_DEFAULTS: TerminalOptions = {
  cols: 100,
  rows: 30,
  scrollback: 5000,
  colorScheme: 'dark',
  enterDelayMs: 150,
  keysBeforeEnter: [],
  echoes: false,
};

/** Starts programs. All kinds come through here, so they are isolated, recorded and metered alike. */
export class Launcher {
  readonly #parts: LauncherParts;
  #gitEnvironment: Record<string, string> | undefined;

  constructor(parts: LauncherParts) {
    this.#parts = parts;
  }

  /** Checks the options of the test's call `method`. */
  checkOptions(method: string, options: unknown, shape: Record<string, Kind>): void {
    checkOptions(`${method}()`, options, shape, this.#parts.timeline);
  }

  /** Checks a call such as `cli.run(args, options)`. */
  checkStart(owner: string, way: Way, args: string[], options: object): void {
    check(`The arguments of ${owner}.${way}()`, args, ARGUMENTS);
    this.checkOptions(`${owner}.${way}`, options, WAYS[way]);
  }

  /** The whole environment of the git that we run ourselves. */
  gitEnvironment(): Record<string, string> {
    const { confinement, folders, inherited } = this.#parts;
    this.#gitEnvironment ??= confinement.forGit(isolatedEnvironment(folders, inherited), folders);
    // simple-git writes to the object that it is given.
    return { ...this.#gitEnvironment };
  }

  get isSealed(): boolean {
    return this.#parts.confinement.isSealed;
  }

  /** In a sandbox, keeps the .env files of a folder from the programs. */
  hideKeysIn(dir: string): void {
    this.#parts.confinement.hideKeysIn(dir);
  }

  /** Why a try to reach a host may not be on the timeline. */
  whyConnectionsAreMissing(): string | undefined {
    const { confinement, timeline } = this.#parts;
    if (!confinement.network)
      return "nothing lists them without the option `network`. Set it, as to 'block'.";
    return timeline.connections.length >= MOST_ATTEMPTS
      ? `only the first ${MOST_ATTEMPTS} are kept.`
      : undefined;
  }

  /** Lets programs reach a port on the machine's loopback, whatever the option `network` says. */
  async admit(port: number): Promise<void> {
    await this.#parts.confinement.network?.admit(port);
  }

  /** The port at which the test reaches a server that a program has on this one. */
  async expose(port: number): Promise<number> {
    return (await this.#parts.confinement.network?.expose(port)) ?? port;
  }

  run(startable: Startable, options: RunOptions): Promise<RunResult> {
    const { timeline, folders } = this.#parts;
    return this.#act('Run', startable, async (action) => {
      const prepared = this.#prepare(startable, options, action, OUTPUT_LIMIT);
      const { exited } = startPiped(prepared.start, options.input);
      const ending = await supervise(prepared, exited, options);
      const { record, tree } = prepared.start;
      return resultOrError({ record, timeline, tree }, ending, folders.projectDir);
    });
  }

  /** Starts a program for the test to talk to. What keeps it from starting is thrown at once. */
  spawn(startable: Startable, options: SpawnOptions): SpawnedProgram {
    const { timeline, folders } = this.#parts;
    const action: Action = { ...this.#action('Spawn', startable), staysOpen: true };
    try {
      const prepared = this.#prepare(startable, options, action, OUTPUT_LIMIT);
      const input = (prepared.start.record.stdin = new Capture(OUTPUT_LIMIT, timeline.secrets));
      return startConversation(prepared, options, { timeline, action, input, testDir: folders.projectDir });
    } catch (error) {
      throw timeline.secrets.maskError(error);
    }
  }

  /** `ready` is part of the launch: its terminal is handed out only afterwards. */
  launch(
    startable: Startable,
    options: LaunchOptions & Partial<Pick<TerminalOptions, 'echoes'>>,
    ready?: (terminal: Terminal) => Promise<void>,
  ): Promise<Terminal> {
    const { timeline } = this.#parts;
    const terminalOptions: TerminalOptions = { ...TERMINAL_DEFAULTS, ...withoutUndefined({ ...options }) };
    const env = { TERM: 'xterm-256color', COLORTERM: 'truecolor', ...options.env };

    return this.#act('Launch', startable, async (action) => {
      const { start, settle } = this.#prepare(startable, { ...options, env }, action, TRANSCRIPT_LIMIT);
      const stopListening = timeline.changed.on(() => {
        if (!start.record.exit) return;
        stopListening();
        for (const { message } of settle().faults) timeline.addProblem(message);
      });
      const terminal = await Terminal.start(start, terminalOptions, timeline);
      await ready?.(terminal);
      await viewer.launched(terminal);
      return terminal;
    });
  }

  /** Starts a program that is meant to keep running. `ready` is part of the start, and gets its key to the gateway. */
  serve<T>(
    startable: Startable,
    options: StartOptions,
    ready: (start: Start, piped: PipedProcess, key: string) => Promise<T>,
  ): Promise<T> {
    const { timeline } = this.#parts;
    return this.#act('Start', startable, async (action) => {
      const { start, settle, key } = this.#prepare(startable, options, action, TRANSCRIPT_LIMIT);
      // Some servers take the end of their input as the order to stop.
      const piped = startPiped(start, KEEP_OPEN);
      if (!piped.pid) await piped.exited;
      void piped.exited.then(() => {
        for (const { message } of settle().faults) timeline.addProblem(message);
      });
      return ready(start, piped, key);
    });
  }

  #act<T>(verb: string, startable: Startable, body: (action: Action) => Promise<T>): Promise<T> {
    const action = this.#action(verb, startable);
    return this.#parts.timeline.act(action, () => body(action));
  }

  #action(verb: string, startable: Startable): Action {
    const label = this.#parts.timeline.secrets.mask(startable.label ?? describe(startable));
    return { ...startable.call, title: `${verb} ${shorten(label, 120)}`, starts: true, site: callSite() };
  }

  #prepare(startable: Startable, options: StartOptions, action: Action, limit: number): Prepared {
    const { inherited, realModel, folders, rootDir, timeline, meter, usageFiles, gatewayUrl } = this.#parts;
    const { confinement, coverageDir } = this.#parts;
    if (timeline.ended)
      throw new RunError(
        'start-failed',
        `${action.title} came after the test had ended. Is an await missing?`,
      );

    const login = startable.takesLogin ? this.#parts.login : undefined;
    const refusal = login && meter.goDirect();
    if (refusal) throw new RunError('token-budget-exceeded', refusal);

    const base = isolatedEnvironment(folders, inherited);
    const cwd = path.resolve(folders.projectDir, options.cwd ?? '.');
    const own = { ...startable.env, ...options.env };
    const given = startable.command();
    const command = resolveCommand(given, cwd, own['PATH'] ?? base['PATH'] ?? '');

    const tree = this.#parts.tree.branch();
    const account = meter.open(() => void tree.end());
    const key = this.#parts.issueKey(account);
    const usageFile = usageFiles.open();
    // No program outside a sandbox runs what one inside could write.
    const cache = confinement.isSealed ? 'fleetwright-sealed' : 'fleetwright';
    const cacheDir = path.join(rootDir, 'node_modules', '.cache', cache);
    const extensions = servedIn(timeline);
    const connection = startable.connect({
      ...folders,
      url: gatewayUrl,
      key,
      cwd,
      cacheDir,
      extensions,
      ...realModel,
    });
    account.keyIsStored = JSON.stringify(connection.files ?? {}).includes(key);
    const env = withoutUndefined({
      ...base,
      ...agentHomes(own['HOME'] ?? folders.homeDir),
      ...unless(
        own,
        confinement.network?.variablesFor(() => account.program ?? '', login?.hosts),
      ),
      E2E_USAGE_FILE: usageFile,
      ...modelVariables(applyConnection(connection, folders.homeDir), login),
      NODE_V8_COVERAGE: coverageDir,
      ...own,
      [MARKER]: tree.marker,
    });
    Object.assign(env, coverageVariables(env, folders.tempDir));
    Object.assign(env, startable.lastVariables?.(env, cwd));
    const write = [JSON.stringify(connection).includes(cacheDir) && cacheDir, coverageDir].flatMap(
      (dir) => dir || [],
    );
    const entrance = confinement.entrance({ folders, cwd, files: filesOf(given, command), write });

    const record = timeline.addProgram({
      name: startable.name ?? path.basename(given.file),
      commandLine: timeline.secrets.mask(describe(startable)),
      method: action.method,
      site: action.site,
      startedAt: performance.now(),
      stdout: new Capture(limit, timeline.secrets),
      stderr: new Capture(limit, timeline.secrets),
    });
    action.program = record;
    account.program = record.name;
    startable.onStart?.(record, cwd, () => tree.end());

    const settle = (): Settlement => {
      noteCrash(record, (signal) => tree.hasSent(signal));
      const { report, malformed } = usageFiles.read(usageFile);
      const { tokens, overrun } = meter.close(account, report);
      const faults: Settlement['faults'] = [];
      if (overrun) faults.push({ code: 'token-budget-exceeded', message: overrun });
      if (malformed) faults.push({ code: 'usage-file-malformed', message: malformed });
      return { tokens, faults };
    };
    return {
      start: { command, entrance, cwd, env, tree, record, places: placesOf(folders, gatewayUrl) },
      settle,
      key,
      account,
    };
  }
}

function servedIn({ servedMcp }: Timeline): Extensions {
  const extensions: Extensions = {};
  for (const [name, { address }] of servedMcp) {
    if ('url' in address) (extensions.mcpUrls ??= {})[name] = address.url;
    else (extensions.mcpServers ??= {})[name] = address;
  }
  return extensions;
}

/** Tools read a proxy's variable in either case, so the test's own takes the place of both. */
function unless(own: object, variables: Record<string, string> = {}): Record<string, string> {
  const taken = new Set(Object.keys(own).map((name) => name.toUpperCase()));
  return Object.fromEntries(Object.entries(variables).filter(([name]) => !taken.has(name.toUpperCase())));
}

/** A login takes the place of every variable that leads to the gateway. */
function modelVariables(connected: Record<string, string>, login?: DirectAccess): Record<string, string> {
  if (!login) return connected;
  const kept = Object.entries(connected).filter(([name]) => login.keeps.includes(name));
  return { ...Object.fromEntries(kept), ...login.env };
}

function describe(startable: Startable): string {
  if (startable.label) return startable.label;
  const { file, args } = startable.command();
  return commandLine(path.basename(file), args);
}
