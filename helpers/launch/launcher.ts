import path from 'node:path';
import type { Access } from '../model/access.js';
import { shorten } from '../text/pattern.js';
import { type Command, commandLine, resolveCommand } from '../process/command.js';
import type { Exit } from '../process/exit.js';
import { KEEP_OPEN, type PipedProcess, type Start, startPiped } from '../spawn/piped.js';
import { MARKER } from '../process/process-table.js';
import { RunError, type RunErrorCode } from '../process/run-error.js';
import type { ProcessTree } from '../process/tree.js';
import { applyConnection, type Connection, type Endpoint } from '../providers/connection.js';
import type { Settings } from '../settings/settings.js';
import type { ColorScheme } from '../screen/style.js';
import { Terminal, type TerminalOptions, TRANSCRIPT_LIMIT } from '../terminal/terminal.js';
import { Capture } from '../timeline/capture.js';
import type { Action, Timeline } from '../timeline/timeline.js';
import type { Meter, Tokens } from '../tokens/meter.js';
import { USAGE_FILE_VARIABLE, type UsageFiles } from '../tokens/usage-files.js';
import { waitUntil } from '../wait/wait.js';
import { isolatedEnvironment } from '../workspace/environment.js';
import { type Folders, placesOf } from '../workspace/folders.js';

export interface StartOptions {
  /** Added to the isolated environment. `undefined` takes a variable out. */
  env?: Record<string, string | undefined>;
  /** Relative to the project, which is the default. */
  cwd?: string;
}

export interface RunOptions extends StartOptions {
  /** By default only the test's own timeout ends a run. */
  timeoutMs?: number;
  /** Sent to standard input, which is then closed. */
  input?: string;
}

export interface LaunchOptions extends StartOptions {
  /** 100 by default. */
  cols?: number;
  /** 30 by default. */
  rows?: number;
  /** Lines kept above the screen; 5,000 by default. */
  scrollback?: number;
  /** What a program is told when it asks for the colours; `dark` by default. */
  colorScheme?: ColorScheme;
  /** How long `submit` waits between the text's echo and Enter; 150 by default. */
  enterDelayMs?: number;
  /** Keys that `submit` presses after that wait, awaiting a redraw for each. For a paste guard that ends late. */
  keysBeforeEnter?: string[];
}

/** How a run ended. A non-zero exit is a result, not an error. */
export interface RunResult extends Exit {
  stdout: string;
  stderr: string;
  /** The workspace's project folder. */
  testDir: string;
  /** What this run alone spent. */
  tokens: Tokens;
}

/** A program to start, and how it is pointed at the gateway. */
export interface Subject {
  /** For messages; by default the name of the command's file. */
  name?: string;
  /** For titles; by default the command line. */
  label?: string;
  command(): Command;
  connect(endpoint: Endpoint): Connection;
}

export interface LauncherContext {
  settings: Settings;
  folders: Folders;
  /** Where the config file is. */
  rootDir: string;
  timeline: Timeline;
  tree: ProcessTree;
  meter: Meter;
  usageFiles: UsageFiles;
  access: Access;
  gatewayUrl: string;
  /** Ends the test as skipped, in the runner's own way. */
  skip: (reason: string) => void;
}

/** What an ended program spent, and what is wrong with that. */
interface Settlement {
  tokens: Tokens;
  faults: { code: RunErrorCode; message: string }[];
}

/** Characters kept from each end of a run's stdout, and of its stderr. */
const OUTPUT_LIMIT = 16_000_000;

const TERMINAL_DEFAULTS: TerminalOptions = {
  cols: 100,
  rows: 30,
  scrollback: 5000,
  colorScheme: 'dark',
  enterDelayMs: 150,
  keysBeforeEnter: [],
};

/** Starts programs. Runs, terminals and services all come through here, so they are isolated and recorded alike. */
export class Launcher {
  constructor(readonly context: LauncherContext) {}

  run(subject: Subject, options: RunOptions): Promise<RunResult> {
    const { timeline, folders } = this.context;
    return this.#act('Run', subject, async (action) => {
      const { start, settle } = this.#prepare(subject, options, action, OUTPUT_LIMIT);
      const { record, tree } = start;
      const output = (): { stdout: string; stderr: string } => ({
        stdout: record.stdout.text(),
        stderr: record.stderr.text(),
      });

      const { exited, changed } = startPiped(start, options.input);
      const ended = waitUntil({
        holds: () => !!record.exit,
        wakeOn: [changed],
        timeout: options.timeoutMs ?? 0,
      });
      const timedOut = await Promise.race([
        exited.then(() => false),
        ended.then((outcome) => outcome !== 'held'),
      ]);
      if (timedOut) await tree.end();
      const exit = await exited;
      const { tokens, faults } = settle();
      const messages = faults.map(({ message }) => message);

      if (timedOut) {
        const reason = `${shorten(record.commandLine, 200)} timed out after ${options.timeoutMs} ms (timeoutMs) and was killed.`;
        throw new RunError('timeout', timeline.explain(reason, ...messages), output());
      }
      if (faults[0]) throw new RunError(faults[0].code, timeline.explain(...messages), output());
      return { ...exit, ...output(), testDir: folders.projectDir, tokens };
    });
  }

  /** `ready` is part of the launch: its terminal is handed out only afterwards. */
  launch(
    subject: Subject,
    options: LaunchOptions,
    ready?: (terminal: Terminal) => Promise<void>,
  ): Promise<Terminal> {
    const { timeline } = this.context;
    const given = Object.entries(options).filter(([, value]) => value !== undefined);
    const terminalOptions: TerminalOptions = { ...TERMINAL_DEFAULTS, ...Object.fromEntries(given) };
    const env = { TERM: 'xterm-256color', COLORTERM: 'truecolor', ...options.env };

    return this.#act('Launch', subject, async (action) => {
      const { start, settle } = this.#prepare(subject, { ...options, env }, action, TRANSCRIPT_LIMIT);
      const terminal = new Terminal(start, terminalOptions, timeline);
      const stopListening = timeline.changed.on(() => {
        if (!terminal.exit) return;
        stopListening();
        for (const { message } of settle().faults) timeline.addProblem(message);
      });
      await ready?.(terminal);
      return terminal;
    });
  }

  /** Starts a program that is meant to keep running. `ready` is part of the start, and gets its key to the gateway. */
  serve<T>(
    subject: Subject,
    options: StartOptions,
    ready: (start: Start, piped: PipedProcess, key: string) => Promise<T>,
  ): Promise<T> {
    const { timeline } = this.context;
    return this.#act('Start', subject, async (action) => {
      const { start, settle, key } = this.#prepare(subject, options, action, TRANSCRIPT_LIMIT);
      // Some servers take the end of their input as the order to stop.
      const piped = startPiped(start, KEEP_OPEN);
      if (!piped.pid) await piped.exited;
      void piped.exited.then(() => {
        for (const { message } of settle().faults) timeline.addProblem(message);
      });
      return ready(start, piped, key);
    });
  }

  async #act<T>(verb: string, subject: Subject, body: (action: Action) => Promise<T>): Promise<T> {
    const { timeline } = this.context;
    const label = timeline.secrets.mask(subject.label ?? describe(subject));
    const action: Action = { title: `${verb} ${shorten(label, 120)}`, starts: true };
    return timeline.act(action, () => body(action));
  }

  #prepare(
    subject: Subject,
    options: StartOptions,
    action: Action,
    limit: number,
  ): { start: Start; settle: () => Settlement; key: string } {
    const { settings, folders, rootDir, timeline, meter, usageFiles, access, gatewayUrl } = this.context;
    if (timeline.ended)
      throw new RunError(
        'start-failed',
        `${action.title} came after the test had ended. Is an await missing?`,
      );

    const exhausted = access.kind === 'direct' && meter.exhausted();
    if (exhausted) throw new RunError('token-budget-exceeded', exhausted);

    const base = isolatedEnvironment(folders, settings.inherited);
    const cwd = path.resolve(folders.projectDir, options.cwd ?? '.');
    const given = subject.command();
    const command = resolveCommand(given, cwd, options.env?.['PATH'] ?? base['PATH'] ?? '');

    const tree = this.context.tree.branch();
    const account = meter.open(() => void tree.end());
    const usageFile = usageFiles.open();
    const cacheDir = path.join(rootDir, 'node_modules', '.cache', 'fleetwright');
    const connection = subject.connect({
      ...folders,
      url: gatewayUrl,
      key: account.key,
      cwd,
      cacheDir,
      vendor: settings.cloud.vendor,
    });
    const all = {
      ...base,
      [USAGE_FILE_VARIABLE]: usageFile,
      ...modelVariables(applyConnection(connection, folders.homeDir), access),
      ...options.env,
      [MARKER]: tree.marker,
    };
    const env = Object.fromEntries(
      Object.entries(all).filter((entry): entry is [string, string] => entry[1] !== undefined),
    );

    const record = timeline.addProgram({
      name: subject.name ?? path.basename(given.file),
      commandLine: timeline.secrets.mask(describe(subject)),
      startedAt: performance.now(),
      stdout: new Capture(limit, timeline.secrets),
      stderr: new Capture(limit, timeline.secrets),
    });
    action.program = record;
    account.program = record.name;

    const settle = (): Settlement => {
      const { report, malformed } = usageFiles.read(usageFile);
      const { tokens, overrun } = meter.close(account, report);
      const faults: Settlement['faults'] = [];
      if (overrun) faults.push({ code: 'token-budget-exceeded', message: overrun });
      if (malformed) faults.push({ code: 'usage-file-malformed', message: malformed });
      return { tokens, faults };
    };
    return {
      start: { command, cwd, env, tree, record, places: placesOf(folders, gatewayUrl) },
      settle,
      key: account.key,
    };
  }
}

/** On a direct row the login takes the place of every variable that leads to the gateway. */
function modelVariables(connected: Record<string, string>, access: Access): Record<string, string> {
  if (access.kind !== 'direct') return connected;
  const kept = Object.entries(connected).filter(([name]) => access.keeps.includes(name));
  return { ...Object.fromEntries(kept), ...access.env };
}

function describe(subject: Subject): string {
  if (subject.label) return subject.label;
  const { file, args } = subject.command();
  return commandLine(path.basename(file), Array.isArray(args) ? args : []);
}
