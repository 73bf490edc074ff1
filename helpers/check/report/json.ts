// What `fleetwright check --json` prints.
import type { Code, Finding } from '../finding.js';
import { type Results, type Row, type Status, statusOf } from '../result.js';

type Place = Pick<Finding, 'file' | 'line' | 'fix'>;

type Remark = { agent: string; code: Code; message: string } & Place;

interface CheckReport {
  version: 1;
  /** `reason` is empty for one that has passed. */
  checks: ({
    agent: string;
    kind: Row['kind'];
    name: string;
    status: Status;
    reason: string;
    code?: Code;
  } & Place)[];
  warnings: Remark[];
  hints: Remark[];
  ignored: (Remark & { reason: string })[];
  addedTokens: Record<string, number>;
  interrupted?: true;
}

/** What has happened, with the words of the CLI. */
const wordsOf = ({ message, cliSaid }: Finding): string => [message, cliSaid].filter(Boolean).join('\n');

const placeOf = ({ code, file, line, fix }: Finding): Place & { code: Code } => ({ code, file, line, fix });

const remark = (agent: string, one: Finding): Remark => ({ agent, message: wordsOf(one), ...placeOf(one) });

export function toJson({ agents, interrupted }: Results): CheckReport {
  const all = Object.entries(agents);
  return {
    version: 1,
    checks: all.flatMap(([agent, { rows }]) =>
      rows.map((row) => {
        const { kind, name, findings } = row;
        const reason = findings.map(wordsOf).join('\n');
        return { agent, kind, name, status: statusOf(row), reason, ...(findings[0] && placeOf(findings[0])) };
      }),
    ),
    warnings: all.flatMap(([agent, { warnings }]) => warnings.map((one) => remark(agent, one))),
    hints: all.flatMap(([agent, { hints }]) => hints.map((one) => remark(agent, one))),
    ignored: all.flatMap(([agent, { ignored }]) =>
      ignored.map((one) => ({ ...remark(agent, one), reason: one.reason })),
    ),
    addedTokens: Object.fromEntries(
      all.flatMap(([agent, { addedTokens }]) => (addedTokens === undefined ? [] : [[agent, addedTokens]])),
    ),
    ...(interrupted && { interrupted }),
  };
}
