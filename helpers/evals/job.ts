// What the command `eval` and the Playwright run that it starts tell each other.
import { recordingFile } from '../model/recordings/place.js';
import type { EvalOptions } from './plan.js';

export interface EvalJob {
  /** Free of links. */
  dir: string;
  /** The names of the cases to run, by agent. */
  due: Record<string, string[]>;
  options: EvalOptions;
  /** The hosts that programs may reach. */
  hosts: string[];
  sandbox: boolean;
  resultsDir: string;
  /** The command that records again. */
  command: string;
}

/** Starts the line that is printed when a run has ended. */
export const PROGRESS = 'fleetwright eval: ';

export const resultFile = (resultsDir: string, agent: string, name: string): string =>
  recordingFile(resultsDir, [name], agent);
