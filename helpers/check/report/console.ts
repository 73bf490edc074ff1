// What a person reads: a table of parts by agent, then each finding once for all the agents that share it.
import { styleText } from 'node:util';
import { alignColumns, paragraphs } from '../../text/columns.js';
import { codeBlock, markdownTable, markdownText } from '../../text/markdown.js';
import { shorten } from '../../text/pattern.js';
import { plain } from '../../text/printable.js';
import { CODES, type Finding, type Severity } from '../finding.js';
import { type Results, type Row, type Status, statusOf } from '../result.js';
import { type Group, groupsOf, ignoredGroups } from './groups.js';

type Style = 'green' | 'red' | 'yellow' | 'cyan' | 'dim' | 'bold';
type Paint = (style: Style, text: string) => string;

const UNPAINTED: Paint = (_, text) => text;
const CELLS: Record<Status | 'ignored', [Style, string]> = {
  passed: ['green', 'ok'],
  failed: ['red', 'FAILED'],
  skipped: ['dim', 'skipped'],
  ignored: ['yellow', 'ignored'],
};
const SECTIONS: Record<Severity, [Style, string]> = {
  skip: ['dim', 'Skipped'],
  hint: ['cyan', 'Hints'],
  warning: ['yellow', 'Warnings'],
  error: ['red', 'Failed'],
};
const KINDS = ['install', 'skill', 'command', 'subagent', 'context', 'hook', 'code', 'tool', 'mcp', 'lsp'];

const stateOf = (row: Row): keyof typeof CELLS =>
  row.findings[0]?.code === 'ignored' ? 'ignored' : statusOf(row);

function table({ agents }: Results, paint: Paint): string[][] {
  const names = Object.keys(agents);
  const rank = (kind: string): number =>
    KINDS.includes(kind) ? KINDS.indexOf(kind) : KINDS.length + Number(kind === 'promise');
  const all = Object.entries(agents).flatMap(([agent, { rows }]) => rows.map((row) => ({ agent, row })));
  const cells = new Map<string, Record<string, string>>();
  for (const { agent, row } of all.sort((a, b) => rank(a.row.kind) - rank(b.row.kind))) {
    const label = `${row.kind.padEnd(8)}  ${plain(row.name).replaceAll('\n', ' ')}`;
    cells.set(label, { ...cells.get(label), [agent]: paint(...CELLS[stateOf(row)]) });
  }
  return [
    ['', ...names.map((name) => paint('bold', name))],
    ...[...cells].map(([label, row]) => [shorten(label, 72), ...names.map((name) => row[name] ?? '-')]),
    [
      'tokens added to a request',
      ...names.map((name) => agents[name]?.addedTokens?.toLocaleString('en-US') ?? '-'),
    ],
  ];
}

/** What has happened, the CLI's words, and the fix. */
export function linesOf({ message, cliSaid, fix }: Finding, paint = UNPAINTED): string[] {
  const quoted = plain(cliSaid ?? '')
    .split('\n')
    .filter(Boolean)
    .map((text) => paint('dim', `│ ${text}`));
  return [...plain(message).split('\n'), ...quoted, ...(fix ? plain(fix).split('\n') : [])];
}

/** The same, under its place and its code. */
export function describeFinding(
  finding: Finding,
  agents: string[] = [],
  paint = UNPAINTED,
  more = 0,
): string {
  const { file, line, code } = finding;
  const place =
    file && `${plain(file).replaceAll('\n', ' ')}${line ? `:${line}` : ''}${more ? ` and ${more} more` : ''}`;
  const heading = [place && paint('bold', place), paint(SECTIONS[CODES[code]][0], code), agents.join(', ')]
    .filter(Boolean)
    .join('  ');
  return [heading, ...linesOf(finding, paint)].join('\n  ');
}

/** The gravest come last, where a terminal still shows them. */
function sections(results: Results, paint: Paint): { title: string; blocks: string[] }[] {
  const section = ([style, title]: [Style, string], groups: Group[]) => ({
    title: paint(style, `${title}:`),
    blocks: groups.map(({ finding, agents, more }) => describeFinding(finding, agents, paint, more)),
  });
  const bySeverity = Object.entries(SECTIONS).map(([severity, heading]) =>
    section(heading, groupsOf(results, severity as Severity)),
  );
  return [section(['dim', 'Ignored'], ignoredGroups(results)), ...bySeverity].filter(
    ({ blocks }) => blocks.length > 0,
  );
}

function totals({ agents }: Results): string {
  const verdicts = Object.values(agents);
  const states = verdicts.flatMap(({ rows }) => rows.map(stateOf));
  const warnings = verdicts.flatMap((verdict) => verdict.warnings).length;
  const ignored = verdicts.flatMap((verdict) => verdict.ignored).length;
  return [
    ...['passed', 'failed', 'skipped'].map(
      (state) => `${states.filter((one) => one === state).length} ${state}`,
    ),
    ...(warnings > 0 ? [`${warnings} warning${warnings === 1 ? '' : 's'}`] : []),
    ...(ignored > 0 ? [`${ignored} ignored`] : []),
  ].join(', ');
}

export function describeResults(results: Results, hasColours: boolean): string {
  const paint: Paint = hasColours
    ? (style, text) => styleText(style, text, { validateStream: false })
    : UNPAINTED;
  return paragraphs(
    alignColumns(table(results, paint)),
    ...sections(results, paint).flatMap(({ title, blocks }) => [title, ...blocks].map((block) => [block])),
    [totals(results)],
  );
}

/** For the summary of a job. The gravest come first, since a long one is cut. */
export function resultsInMarkdown(results: Results, title: string): string {
  return paragraphs(
    [`### ${markdownText(title)}`],
    [totals(results)],
    markdownTable(table(results, UNPAINTED)),
    ...sections(results, UNPAINTED)
      .reverse()
      .flatMap((one) => [[`**${one.title}**`], [codeBlock(one.blocks.join('\n\n'))]]),
  );
}
