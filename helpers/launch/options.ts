import type { Exit } from '../process/exit.js';
import type { ColorScheme } from '../screen/style.js';
import type { Tokens } from '../tokens/meter.js';

/** What every start of a program takes. */
export interface StartOptions {
  /** Added to the isolated environment. `undefined` takes a variable out. */
  env?: Record<string, string | undefined>;
  /** Relative to the project, which is the default. */
  cwd?: string;
}

/** For a program that runs to its end, with pipes. */
export interface RunOptions extends StartOptions {
  /** By default only the test's own timeout ends a run. */
  timeoutMs?: number;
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

/** How a run ended. A non-zero exit is a result, not an error. */
export interface RunResult extends Exit {
  stdout: string;
  stderr: string;
  /** The workspace's project folder. */
  testDir: string;
  /** What this run alone spent. */
  tokens: Tokens;
}
