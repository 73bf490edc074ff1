// What the command `eval` and the Playwright run that it starts tell each other.
import type { EvalOptions } from './plan.js';
import type { EvalResult } from './result.js';

export interface EvalJob {
  /** Free of links. */
  dir: string;
  /** The names of the cases to run, by agent. */
  due: Record<string, string[]>;
  options: EvalOptions;
  /** The hosts that programs may reach. */
  hosts: string[];
  sandbox: boolean;
  /** The command that records again. */
  command: string;
}

/** A line about a run that has ended, or the result of a case. */
export type EvalNews = { progress: string } | { result: EvalResult };
