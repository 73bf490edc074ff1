import type { PartKind } from '../providers/plugins.js';
import { CODES, type Finding } from './finding.js';

/** One part or promise of a plugin on one agent. With no finding, it has passed. */
export interface Row {
  kind: 'install' | PartKind | 'promise';
  name: string;
  /** Errors, or the one reason why it is not judged. */
  findings: Finding[];
}

/** What was found about one plugin on one agent. */
export interface Verdict {
  rows: Row[];
  warnings: Finding[];
  hints: Finding[];
  /** What `ignore` has accepted. */
  ignored: (Finding & { reason: string })[];
  /** The entries of fleetwright.yaml that have had a use. Missing where the check was cut short. */
  used?: string[];
  /** What the plugin adds to every request, by the gateway's estimate. */
  addedTokens?: number;
}

/** For a plugin of which only one thing is to be said. */
export const onlyRow = (name: string, finding: Finding): Verdict => ({
  rows: [{ kind: 'install', name, findings: [finding] }],
  warnings: [],
  hints: [],
  ignored: [],
});

export type Status = 'passed' | 'failed' | 'skipped';

export const statusOf = ({ findings: [first] }: Row): Status =>
  !first ? 'passed' : CODES[first.code] === 'error' ? 'failed' : 'skipped';

/** All that the command has found. The table, the findings and the JSON are views of it. */
export interface Results {
  agents: Record<string, Verdict>;
  /** A signal stopped the command. What it had not finished is skipped. */
  interrupted: boolean;
}

/** `warned` is a pass that `--strict` does not take. */
export function standingOf(
  { agents }: Results,
  isStrict: boolean,
): 'passed' | 'failed' | 'warned' | 'unchecked' {
  const verdicts = Object.values(agents);
  const statuses = verdicts.flatMap(({ rows }) => rows.map(statusOf));
  if (statuses.includes('failed')) return 'failed';
  if (!statuses.includes('passed')) return 'unchecked';
  return isStrict && verdicts.some(({ warnings }) => warnings.length > 0) ? 'warned' : 'passed';
}
