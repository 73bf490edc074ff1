// What a person reads: a table of parts by agent, then each finding once for all the agents that share it.
import { styleText } from 'node:util';
import { alignColumns, paragraphs, plain } from '../../text/columns.js';
import { shorten } from '../../text/pattern.js';
import { CODES, type Finding, type Severity } from '../finding.js';
import { type Results, type Status, statusOf } from '../result.js';

type Style = 'green' | 'red' | 'yellow' | 'dim' | 'bold';
type Paint = (style: Style, text: string) => string;

const CELLS: Record<Status, [Style, string]> = {
  passed: ['green', 'ok'],
  failed: ['red', 'FAILED'],
  skipped: ['dim', 'skipped'],
};
const SECTIONS: [Severity, Style, string][] = [
  ['skip', 'dim', 'Skipped'],
  ['warning', 'yellow', 'Warnings'],
  ['error', 'red', 'Failed'],
];
const KINDS = ['install', 'skill', 'command', 'subagent', 'context', 'hook', 'code', 'tool', 'mcp', 'lsp'];

function table({ agents }: Results, paint: Paint): string[] {
  const names = Object.keys(agents);
  const rank = (kind: string): number => (KINDS.includes(kind) ? KINDS.indexOf(kind) : KINDS.length);
  const all = Object.entries(agents).flatMap(([agent, { rows }]) => rows.map((row) => ({ agent, row })));
  const cells = new Map<string, Record<string, string>>();
  for (const { agent, row } of all.sort((a, b) => rank(a.row.kind) - rank(b.row.kind))) {
    const label = `${row.kind.padEnd(8)}  ${plain(row.name).replaceAll('\n', ' ')}`;
    cells.set(label, { ...cells.get(label), [agent]: paint(...CELLS[statusOf(row)]) });
  }
  return alignColumns([
    ['', ...names.map((name) => paint('bold', name))],
    ...[...cells].map(([label, row]) => [shorten(label, 72), ...names.map((name) => row[name] ?? '-')]),
    [
      'tokens added to a request',
      ...names.map((name) => agents[name]?.addedTokens?.toLocaleString('en-US') ?? '-'),
    ],
  ]);
}

/** The place and the code, what has happened, the CLI's words, and the fix. */
export function describeFinding(
  finding: Finding,
  agents: string[] = [],
  paint: Paint = (_, text) => text,
  more = 0,
): string {
  const { file, line, code, message, cliSaid, fix } = finding;
  const [, style = 'dim'] = SECTIONS.find(([severity]) => severity === CODES[code]) ?? [];
  const place =
    file && `${plain(file).replaceAll('\n', ' ')}${line ? `:${line}` : ''}${more ? ` and ${more} more` : ''}`;
  const heading = [place && paint('bold', place), paint(style, code), agents.join(', ')]
    .filter(Boolean)
    .join('  ');
  const quoted = plain(cliSaid ?? '')
    .split('\n')
    .filter(Boolean)
    .map((text) => paint('dim', `│ ${text}`));
  return [heading, ...plain(message).split('\n'), ...quoted, ...(fix ? plain(fix).split('\n') : [])].join(
    '\n  ',
  );
}

function section(
  { agents }: Results,
  [severity, style, title]: (typeof SECTIONS)[number],
  paint: Paint,
): string[][] {
  const groups = new Map<string, { first: Finding; agents: Set<string>; places: Set<string> }>();
  for (const [agent, { rows, warnings }] of Object.entries(agents)) {
    for (const finding of [...rows.flatMap(({ findings }) => findings), ...warnings]) {
      const { code, message, file, line, cliSaid } = finding;
      if (CODES[code] !== severity) continue;
      // One reason to skip may hold for many files. The words that a message does not tell apart are the CLI's own.
      const key = JSON.stringify([
        code,
        message,
        severity !== 'skip' && file,
        /^(cli-|ignored-|install-)/.test(code) && cliSaid,
      ]);
      const group = groups.get(key) ?? { first: finding, agents: new Set(), places: new Set() };
      groups.set(key, group);
      group.agents.add(agent);
      group.places.add(`${file}:${line}`);
    }
  }
  const blocks = [...groups.values()].map((group) => [
    describeFinding(group.first, [...group.agents], paint, group.places.size - 1),
  ]);
  return blocks.length > 0 ? [[paint(style, `${title}:`)], ...blocks] : [];
}

export function describeResults(results: Results, hasColours: boolean): string {
  const paint: Paint = (style, text) =>
    hasColours ? styleText(style, text, { validateStream: false }) : text;
  const verdicts = Object.values(results.agents);
  const statuses = verdicts.flatMap(({ rows }) => rows.map(statusOf));
  const warnings = verdicts.flatMap((verdict) => verdict.warnings).length;
  const totals = [
    ...(['passed', 'failed', 'skipped'] as const).map(
      (status) => `${statuses.filter((one) => one === status).length} ${status}`,
    ),
    ...(warnings > 0 ? [`${warnings} warning${warnings === 1 ? '' : 's'}`] : []),
  ];
  return paragraphs(table(results, paint), ...SECTIONS.flatMap((one) => section(results, one, paint)), [
    totals.join(', '),
  ]);
}
