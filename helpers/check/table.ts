import { alignColumns, note, paragraphs, plain } from '../text/columns.js';
import { shorten } from '../text/pattern.js';
import type { CheckReport } from './result.js';

const WORDS = { passed: 'ok', failed: 'FAILED', skipped: 'skipped' };
const KINDS = ['install', 'skill', 'command', 'subagent', 'hook', 'mcp'];

function table({ checks, addedTokens }: CheckReport): string[] {
  const agents = [...new Set(checks.map(({ agent }) => agent))];
  const label = ({ kind, name }: CheckReport['checks'][number]): string =>
    `${kind.padEnd(8)}  ${plain(name).replaceAll('\n', ' ')}`;
  const parts = new Set(checks.toSorted((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind)).map(label));
  const cell = (part: string, agent: string): string => {
    const status = checks.find((check) => check.agent === agent && label(check) === part)?.status;
    return status ? WORDS[status] : '-';
  };
  const lines = [
    ['', ...agents],
    ...[...parts].map((part) => [shorten(part, 56), ...agents.map((agent) => cell(part, agent))]),
    [
      'tokens added to a request',
      ...agents.map((agent) => addedTokens[agent]?.toLocaleString('en-US') ?? '-'),
    ],
  ];
  return alignColumns(lines);
}

/** One paragraph for each reason, with all that it applies to. */
function reasons({ checks }: CheckReport, status: 'failed' | 'skipped'): string[] {
  const chosen = checks.filter((check) => check.status === status);
  return [...new Set(chosen.map(({ reason }) => reason))].map((reason) => {
    const same = chosen.filter((check) => check.reason === reason);
    const [first, ...others] = new Set(same.map(({ kind, name }) => `${kind} ${name}`));
    const agents = [...new Set(same.map(({ agent }) => agent))].join(', ');
    const heading = `${WORDS[status]} ${first}${others.length > 0 ? ` and ${others.length} more` : ''} on ${agents}`;
    return note(heading, reason);
  });
}

export function describeReport(report: CheckReport): string {
  const count = (status: string): number => report.checks.filter((check) => check.status === status).length;
  const totals = `${count('passed')} passed, ${count('failed')} failed, ${count('skipped')} skipped`;
  return paragraphs(table(report), reasons(report, 'skipped'), reasons(report, 'failed'), [totals]);
}
