// The report of `fleetwright eval`, for the console and for the summary of a job.
import { alignColumns, paragraphs } from '../text/columns.js';
import { codeBlock, markdownTable, markdownText } from '../text/markdown.js';
import { shorten } from '../text/pattern.js';
import { note, plain } from '../text/printable.js';
import { describeRate, rateOf } from '../text/rate.js';
import type { Comparison, EvalReport, EvalResult, Figures } from './result.js';
import { describeFigures } from './wording.js';

const STATUSES = ['valid', 'passed', 'failed', 'error', 'broken', 'skipped'] as const;

const label = (name: string): string => shorten(plain(name).replaceAll('\n', ' '), 60);
const scoreOf = (figures: Figures | undefined): string => (figures ? describeFigures(figures)[0] : '-');

function rowOf(result: EvalResult): string[] {
  const { name, status, with: own, without, difference } = result;
  const rate = own?.mean
    ? `${own.passed}/${own.passed + own.failed} ${describeRate(rateOf(own.passed, own.passed + own.failed))}`
    : '-';
  const differences = difference ? describeFigures(difference, true) : ['-', '-', '-'];
  const word = ['failed', 'error', 'broken'].includes(status) ? status.toUpperCase() : status;
  return [`  ${label(name)}`, word, rate, scoreOf(own?.mean), scoreOf(without?.mean), ...differences];
}

/** One block of rows for each agent. */
function caseRows(cases: EvalResult[]): string[][][] {
  return [...new Set(cases.map(({ agent }) => agent))].map((agent) => [
    [agent ?? '', '', 'runs passed', 'with', 'without', 'Δ score', 'Δ tokens', 'Δ cost'],
    ...cases.filter((one) => one.agent === agent).map(rowOf),
  ]);
}

function agentRows(agents: Record<string, Comparison>): string[][] {
  const rows = Object.entries(agents).flatMap(([agent, comparison]) => [
    [agent, 'with', ...describeFigures(comparison.with)],
    ['', 'without', ...describeFigures(comparison.without)],
    ['', 'difference', ...describeFigures(comparison.difference, true)],
  ]);
  return rows.length > 0 ? [['', '', 'score', 'tokens a run', 'cost a run'], ...rows] : [];
}

export const caseTable = (cases: EvalResult[]): string[] => alignColumns(caseRows(cases).flat());

export const agentTable = (agents: Record<string, Comparison>): string[] => alignColumns(agentRows(agents));

/** One paragraph for each thing that there is to say, with the cases and the agents that it holds for. */
function notes(cases: EvalResult[]): string[] {
  const all = cases.flatMap((result) => [
    ...result.skipped.map(({ name, reason }) => ({ result, what: `skipped ${name} of`, reason })),
    ...(result.reason ? [{ result, what: result.status, reason: result.reason }] : []),
  ]);
  const groups = new Map<string, typeof all>();
  for (const one of all) {
    // A file that was not read has nothing but its name in the report.
    const key = JSON.stringify([one.what, one.reason, one.result.kind ? '' : one.result.name]);
    groups.set(key, [...(groups.get(key) ?? []), one]);
  }
  return [...groups.values()].flatMap((same) =>
    same.slice(0, 1).map(({ what, reason, result }) => {
      const others = new Set(same.map((one) => one.result.name)).size - 1;
      const agents = [...new Set(same.flatMap((one) => one.result.agent ?? []))].join(', ');
      const more = others > 0 ? ` and ${others} more` : '';
      const where = agents && result.status !== 'broken' ? ` on ${agents}` : '';
      return note(`${what} ${label(result.name)}${more}${where}`, reason);
    }),
  );
}

function totals({ mode, cases }: EvalReport): string {
  return STATUSES.flatMap((status) => {
    const same = cases.filter((one) => one.status === status);
    // A file is valid or broken once, on however many agents.
    const count = mode === 'mock' ? new Set(same.map(({ name }) => name)).size : same.length;
    return count > 0 ? `${count} ${status}` : [];
  }).join(', ');
}

export function describeEvals(report: EvalReport): string {
  const { mode, cases, agents } = report;
  return paragraphs(mode === 'mock' ? [] : caseTable(cases), agentTable(agents), notes(cases), [
    totals(report),
  ]);
}

/** For the summary of a job. */
export function evalsInMarkdown(report: EvalReport, title: string): string {
  const { mode, cases, agents } = report;
  const said = notes(cases);
  return paragraphs(
    [`### ${markdownText(title)}`],
    [
      `${totals(report)}${mode === 'mock' ? '. There is no score: E2E_LLM is mock, so only the files were read.' : ''}`,
    ],
    ...[...caseRows(cases), agentRows(agents)].map(markdownTable),
    said.length > 0 ? [codeBlock(said.join('\n'))] : [],
  );
}
