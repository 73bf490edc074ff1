import type { PartKind } from '../providers/plugins.js';
import { CODES, type Finding } from './finding.js';

/** One part of a plugin on one agent. With no finding, it has passed. */
export interface Row {
  kind: 'install' | PartKind;
  name: string;
  /** Errors, or the one reason why it is not judged. */
  findings: Finding[];
}

/** What was found about one plugin on one agent. */
export interface Verdict {
  rows: Row[];
  warnings: Finding[];
  /** What the plugin adds to every request, by the gateway's estimate. */
  addedTokens?: number;
}

export type Status = 'passed' | 'failed' | 'skipped';

export const statusOf = ({ findings: [first] }: Row): Status =>
  !first ? 'passed' : CODES[first.code] === 'error' ? 'failed' : 'skipped';

/** All that the command has found. The table, the findings and the JSON are views of it. */
export interface Results {
  agents: Record<string, Verdict>;
  /** A signal stopped the command. What it had not finished is skipped. */
  interrupted: boolean;
}

/** What the command asks of the Playwright run that it starts. */
export interface CheckJob {
  dir: string;
  /** The names of the plugins, by agent. */
  due: Record<string, string[]>;
  sandbox: boolean;
}

/** What it hears back: that a plugin's turn has come, and then its verdict. */
export interface CheckNews {
  agent: string;
  plugin: string;
  verdict?: Verdict;
}
