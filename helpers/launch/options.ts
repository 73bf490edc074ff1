import type { ColorScheme } from '../screen/style.js';
import { is, kind, type Shape, TIME_LIMIT } from '../text/check.js';

/** What every start of a program takes. */
export interface StartOptions {
  /** Added to the isolated environment. `undefined` takes a variable out. */
  env?: Record<string, string | undefined>;
  /** Relative to the project, which is the default. */
  cwd?: string;
}

/** For a program that the test talks to over pipes. */
export interface SpawnOptions extends StartOptions {
  /** Counted from the start. By default only the test's own timeout ends the program. */
  timeoutMs?: number;
  /** The same as `timeoutMs`. */
  timeout?: number;
}

/** For a program that runs to its end, with pipes. */
export interface RunOptions extends SpawnOptions {
  /** Sent to standard input, which is then closed. */
  input?: string;
}

/** For a program in a terminal. */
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

const ENV_VALUE = is.optional(
  kind('a string', (value) => ['string', 'number', 'boolean'].includes(typeof value)),
);

export const ARGUMENTS = kind("an array of strings, such as ['-p', 'hello']", (value) =>
  is.listOf(is.string).accepts(value),
);

export const START_OPTIONS: Shape<StartOptions> = { env: is.recordOf(ENV_VALUE), cwd: is.string };

const SPAWN_OPTIONS: Shape<SpawnOptions> = { ...START_OPTIONS, ...TIME_LIMIT };

export const RUN_OPTIONS: Shape<RunOptions> = { ...SPAWN_OPTIONS, input: is.content };

export const LAUNCH_OPTIONS: Shape<LaunchOptions> = {
  ...START_OPTIONS,
  cols: is.integer,
  rows: is.integer,
  scrollback: is.whole(0),
  colorScheme: is.oneOf('dark', 'light'),
  enterDelayMs: kind('milliseconds', (value) => Number.isFinite(value) && Number(value) >= 0),
  keysBeforeEnter: is.listOf(is.text),
};

/** The options of each way to start a program. */
export const WAYS = { run: RUN_OPTIONS, spawn: SPAWN_OPTIONS, launch: LAUNCH_OPTIONS };
export type Way = keyof typeof WAYS;
