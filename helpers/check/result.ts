import type { PartKind } from '../providers/plugins.js';

/** What was found about one part of a plugin on one agent. */
export interface PartCheck {
  kind: 'install' | PartKind;
  name: string;
  status: 'passed' | 'failed' | 'skipped';
  /** Empty for one that passed. */
  reason: string;
}

export type PartStatus = Pick<PartCheck, 'status' | 'reason'>;

export interface AgentResult {
  checks: PartCheck[];
  /** What the plugin adds to every request, by the gateway's estimate. */
  addedTokens?: number;
}

/** What the command asks of the Playwright run that it starts. */
export interface CheckJob {
  dir: string;
  agents: string[];
  sandbox: boolean;
}

/** What it hears back. */
export interface CheckNews {
  agent: string;
  result: AgentResult;
}

/** What `fleetwright check --json` prints. */
export interface CheckReport {
  version: 1;
  checks: (PartCheck & { agent: string })[];
  addedTokens: Record<string, number>;
  /** A signal stopped the command. What it had not finished is skipped. */
  interrupted?: true;
}

export const PASSED: PartStatus = { status: 'passed', reason: '' };
export const failed = (reason: string): PartStatus => ({ status: 'failed', reason });
export const skipped = (reason: string): PartStatus => ({ status: 'skipped', reason });
