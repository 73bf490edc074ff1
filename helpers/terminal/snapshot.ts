import type { Frame } from '../screen/frame.js';
import { bounds, type Match, type Region, search } from '../screen/search.js';
import { describeStyle, emulatorStyleOf, styleOf } from '../screen/style.js';
import { is, type Shape } from '../text/check.js';
import { escapeRegExp, type Pattern } from '../text/pattern.js';
import { refuseNewer } from '../files/file-error.js';
import { checkRegion, checkRegionOnScreen } from './arguments.js';
import { TerminalLocator } from './locator.js';
import type { Terminal } from './terminal.js';

/** What a screen snapshot holds. */
export interface SnapshotOptions {
  /** What changes from run to run, such as a clock or a spinner: text, a locator or a region. */
  mask?: (Pattern | TerminalLocator | Region)[];
  /** Also store colours and attributes. */
  colors?: boolean;
}

export const SNAPSHOT_OPTIONS: Shape<SnapshotOptions> = {
  mask: is.listOf(is.either(is.needle, is.instance(TerminalLocator, 'a locator'), is.object)),
  colors: is.boolean,
};

/** Format 2 differs from 1 only in its styles, so a snapshot without colours is still written as 1. */
const NEWEST = 2;
const HEADER = /^# fleetwright screen v(\d+)\b/;
const MASKED = '<masked>';

/** A cell as it is stored: its own text, a placeholder, or nothing where a placeholder covers it. */
interface Slot {
  text: string;
  /** In columns. */
  width: number;
  style: string;
  replaced: boolean;
}

/** For masks whose kinds have been checked. */
export function checkMasks(terminal: Terminal, { mask: masks = [] }: SnapshotOptions): void {
  for (const mask of masks) {
    if (mask instanceof TerminalLocator) mask.checkUsableOn(terminal);
    else if (!isPattern(mask)) {
      checkRegion('a mask of toMatchScreen()', mask);
      checkRegionOnScreen(mask, terminal.screen.size);
    }
  }
}

const isPattern = (mask: Pattern | Region): mask is Pattern => is.pattern.accepts(mask);

/**
 * A screen as the text of a snapshot file. `places` maps the texts that differ for every test, such as the
 * workspace's path, to their placeholders.
 */
export function renderSnapshot(
  frame: Frame,
  places: Record<string, string>,
  options: SnapshotOptions,
  version = options.colors ? NEWEST : 1,
): string {
  const { lines, cols } = frame.state;
  const cells = lines.map((_, row) => frame.cells(row, version === 1 ? emulatorStyleOf : styleOf));
  const slots = cells.map((row) =>
    row.map((cell): Slot => ({
      text: cell.text,
      width: cell.width,
      style: describeStyle(cell.style),
      replaced: false,
    })),
  );
  /** Rows that go on in the next one in the file, since where they wrap depends on what was replaced. */
  const joined = new Set<number>();

  const replace = (found: { row: number; col: number }[], placeholder: string): void => {
    const covered = found.flatMap(
      ({ row, col }) => slots[row]?.[cells[row]?.findIndex((cell) => cell.col === col) ?? -1] ?? [],
    );
    const [first, last] = [found[0], found.at(-1)];
    // The style of a path is the same in every run, while that of what is masked need not be.
    const style = version > 1 && placeholder !== MASKED ? (covered[0]?.style ?? '') : '';
    if (placeholder === MASKED) for (const slot of covered) slot.style = '';
    if (!first || !last || covered.every((slot) => slot.replaced)) return;
    for (const [index, slot] of covered.entries()) {
      const text = index === 0 ? placeholder : '';
      Object.assign(slot, { text, width: text.length, style, replaced: true });
    }
    for (let row = first.row; lines[row + 1]?.isWrapped; row++) joined.add(row);
  };

  // A snapshot is of the masked text, so that is what its masks are matched against.
  const shownOnly = true;
  const find = (pattern: Pattern): Match[] => search(frame, pattern, { shownOnly });
  const longestFirst = Object.entries(places).sort(([a], [b]) => b.length - a.length);
  for (const [text, placeholder] of longestFirst) {
    for (const match of find(new RegExp(escapeRegExp(text)))) replace(match.cells(), placeholder);
  }
  for (const mask of options.mask ?? []) {
    if (mask instanceof TerminalLocator) {
      for (const match of mask.matches({ shownOnly })) replace(match.cells(), MASKED);
    } else if (isPattern(mask)) for (const match of find(mask)) replace(match.cells(), MASKED);
    else for (const row of cellsIn(frame, mask)) replace(row, MASKED);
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
  const styles = options.colors
    ? ['# styles', ...rows.flatMap(version === 1 ? styleLinesV1 : styleLines)]
    : [];
  return `${[`# fleetwright screen v${version} ${cols}x${lines.length}`, screen, ...styles].join('\n')}\n`;
}

/** The padding after a placeholder depends on the length of what it replaced, so it is cut to two spaces. */
function rowText(row: Slot[]): string {
  const split = row.findIndex((slot) => slot.replaced);
  const textOf = (part: Slot[]): string => part.map((slot) => slot.text).join('');
  if (split === -1) return textOf(row).trimEnd();
  return (textOf(row.slice(0, split)) + textOf(row.slice(split)).replace(/ {2,}/g, '  ')).trimEnd();
}

/** Neighbouring slots of one style, each joined into one. */
function styleRuns(row: Slot[]): Slot[] {
  const runs: Slot[] = [];
  for (const slot of row) {
    const last = runs.at(-1);
    if (last?.style !== slot.style) runs.push({ ...slot });
    else Object.assign(last, { text: last.text + slot.text, width: last.width + slot.width });
  }
  return runs;
}

/** `0:2-6 "hello" bold`. Columns are counted as if placeholders were on the screen, with their padding cut. */
function styleLines(row: Slot[], index: number): string[] {
  const split = row.findIndex((slot) => slot.replaced);
  const isPadding = (slot: Slot, at: number): boolean =>
    split !== -1 &&
    at > split &&
    [1, 2].every((back) => row[at - back]?.text === ' ' && row[at - back]?.style === slot.style) &&
    slot.text === ' ';
  let end = 0;
  return styleRuns(row.filter((slot, at) => slot.text && !isPadding(slot, at))).flatMap(
    ({ text, width, style }) => {
      end += width;
      return style ? `${index}:${end - width}-${end - 1} ${JSON.stringify(text)} ${style}` : [];
    },
  );
}

function styleLinesV1(row: Slot[], index: number): string[] {
  return styleRuns(row)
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
export function parseSnapshot(stored: string, file: string): { text: string; version: number } {
  const text = stored.replace(/[ \t]*\r?\n/g, '\n');
  const version = Number(HEADER.exec(text)?.[1] ?? 1);
  refuseNewer(file, 'a screen snapshot', version, NEWEST);
  return { text, version };
}

export function sameSnapshot(a: string, b: string): boolean {
  return a.trimEnd() === b.trimEnd();
}
