import { escapeRegExp, type Pattern } from '../text/pattern.js';
import type { Frame } from '../screen/frame.js';
import { TerminalLocator } from './locator.js';
import { bounds, type Region, search } from '../screen/search.js';
import { describeStyle } from '../screen/style.js';

/** What a screen snapshot holds. */
export interface SnapshotOptions {
  /** What changes from run to run, such as a clock or a spinner: text, a locator or a region. */
  mask?: (Pattern | TerminalLocator | Region)[];
  /** Also store colours and attributes. */
  colors?: boolean;
}

const VERSION = 1;
const HEADER = /^# fleetwright screen v(\d+)\b/;
const MASKED = '<masked>';

/** A cell as it is stored: its own text, a placeholder, or nothing where a placeholder covers it. */
interface Slot {
  text: string;
  style: string;
  replaced: boolean;
}

/**
 * A screen as the text of a snapshot file. `places` maps the texts that differ for every test, such as the
 * workspace's path, to their placeholders.
 */
export function renderSnapshot(
  frame: Frame,
  places: Record<string, string>,
  options: SnapshotOptions,
): string {
  const { lines, cols } = frame.state;
  const cells = lines.map((_, row) => frame.cells(row));
  const slots = cells.map((row) =>
    row.map((cell): Slot => ({ text: cell.text, style: describeStyle(cell.style), replaced: false })),
  );
  /** Rows that go on in the next one in the file, since where they wrap depends on what was replaced. */
  const joined = new Set<number>();

  const replace = (found: { row: number; col: number }[], placeholder: string): void => {
    const covered = found.flatMap(
      ({ row, col }) => slots[row]?.[cells[row]?.findIndex((cell) => cell.col === col) ?? -1] ?? [],
    );
    const [first, last] = [found[0], found.at(-1)];
    if (!first || !last || covered.every((slot) => slot.replaced)) return;
    for (const [index, slot] of covered.entries()) {
      Object.assign(slot, { text: index === 0 ? placeholder : '', style: '', replaced: true });
    }
    for (let row = first.row; lines[row + 1]?.isWrapped; row++) joined.add(row);
  };

  const longestFirst = Object.entries(places).sort(([a], [b]) => b.length - a.length);
  for (const [text, placeholder] of longestFirst) {
    for (const match of search(frame, new RegExp(escapeRegExp(text)))) replace(match.cells(), placeholder);
  }
  for (const mask of options.mask ?? []) {
    if (mask instanceof TerminalLocator) for (const match of mask.matches()) replace(match.cells(), MASKED);
    else if (typeof mask === 'string' || mask instanceof RegExp) {
      for (const match of search(frame, mask)) replace(match.cells(), MASKED);
    } else for (const row of cellsIn(frame, mask)) replace(row, MASKED);
  }

  const rows: Slot[][] = [];
  for (const [index, row] of slots.entries()) {
    // The cell that a wide character left empty at the end of a row is no part of the line.
    const own = joined.has(index)
      ? row.filter((_, at) => (cells[index]?.[at]?.offset ?? 0) < (frame.rows[index]?.length ?? 0))
      : row;
    if (joined.has(index - 1)) rows.at(-1)?.push(...own);
    else rows.push(own);
  }
  const screen = rows.map(rowText).join('\n').trimEnd();
  const styles = options.colors ? ['# styles', ...rows.flatMap(styleLines)] : [];
  return `${[`# fleetwright screen v${VERSION} ${cols}x${lines.length}`, screen, ...styles].join('\n')}\n`;
}

/** The padding after a placeholder depends on the length of what it replaced, so it is cut to two spaces. */
function rowText(row: Slot[]): string {
  const split = row.findIndex((slot) => slot.replaced);
  const textOf = (part: Slot[]): string => part.map((slot) => slot.text).join('');
  if (split === -1) return textOf(row).trimEnd();
  return (textOf(row.slice(0, split)) + textOf(row.slice(split)).replace(/ {2,}/g, '  ')).trimEnd();
}

function styleLines(row: Slot[], index: number): string[] {
  const runs: Slot[] = [];
  for (const slot of row) {
    const last = runs.at(-1);
    if (last?.style === slot.style) last.text += slot.text;
    else runs.push({ ...slot });
  }
  return runs
    .filter((run) => run.style)
    .map((run) => `${index}: ${JSON.stringify(run.text.trim())} ${run.style}`);
}

function cellsIn(frame: Frame, region: Region): { row: number; col: number }[][] {
  const { top, bottom, left, right } = bounds(frame, region);
  return frame.state.lines
    .map((_, row) => (row < top || row > bottom ? [] : frame.cells(row)))
    .map((row) => row.filter(({ col }) => col >= left && col <= right));
}

/** A stored snapshot as `renderSnapshot` would have written it, whatever git or an editor has done to its line ends. */
export function parseSnapshot(stored: string, file: string): string {
  const text = stored.replace(/^\uFEFF/, '').replace(/[ \t]*\r?\n/g, '\n');
  const version = Number(HEADER.exec(text)?.[1] ?? VERSION);
  if (version > VERSION) {
    throw new Error(
      `${file} is a screen snapshot of version ${version}, and this fleetwright reads ${VERSION}. Upgrade it.`,
    );
  }
  return text;
}

export function sameSnapshot(a: string, b: string): boolean {
  return a.trimEnd() === b.trimEnd();
}
