// What the command `check` and the Playwright run that it starts tell each other.
import type { Terms } from './promises/terms.js';
import type { Verdict } from './result.js';

/** A plugin whose turn is to come, by its name. */
export interface Due {
  plugin: string;
  terms: Terms;
}

/** What the command asks of the Playwright run that it starts. */
export interface CheckJob {
  dir: string;
  /** By agent. */
  due: Record<string, Due[]>;
  sandbox: boolean;
}

/** What it hears back: that a plugin's turn has come, and then its verdict. */
export interface CheckNews {
  agent: string;
  plugin: string;
  verdict?: Verdict;
}
