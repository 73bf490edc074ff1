import { escapeRegExp, everywhere, type Pattern, remoteness } from '../text/pattern.js';
import type { Cell, Frame, Position } from './frame.js';

/** A rectangle of the screen. Each side is included, counts from 0, and from the far edge when negative. */
export interface Region {
  top?: number;
  bottom?: number;
  left?: number;
  right?: number;
}

export interface SearchOptions {
  region?: Region;
  /** Leaves out what only the real text of a secret matches. */
  shownOnly?: boolean;
}

/** The part of one row that is searched. */
interface Piece {
  /** Index into the frame's lines. */
  line: number;
  /** Where the piece starts in that row's text. */
  from: number;
  text: string;
  /** What is shown in its place, when `text` is not masked. */
  shown?: string;
  /** The next piece goes on from this one, because the line soft-wrapped. */
  wraps: boolean;
}

/** Pieces as one text, with where each starts in it. */
interface Haystack {
  pieces: Piece[];
  starts: number[];
  text: string;
}

/** Found text, masked. Its cells are worked out only when asked for. */
export class Match {
  constructor(
    readonly text: string,
    readonly frame: Frame,
    private readonly spans: { line: number; from: number; to: number }[],
  ) {}

  /** The index in the frame's lines of where it starts, and the offset in that row's text. */
  get start(): { line: number; from: number } {
    return this.spans[0] ?? { line: 0, from: 0 };
  }

  /** Whether it starts before `other` does, and ends no later than that. */
  isBefore(other: Match): boolean {
    const [start, end, next] = [this.start, this.spans.at(-1) ?? { line: 0, to: 0 }, other.start];
    if (start.line === next.line && start.from === next.from) return false;
    return end.line < next.line || (end.line === next.line && end.to <= next.from);
  }

  cells(): Cell[] {
    return this.spans.flatMap(({ line, from, to }) =>
      this.frame.cells(line).filter((cell) => cell.offset < to && cell.offset + cell.text.length > from),
    );
  }

  position(): Position {
    const { row, col } = this.cells()[0] ?? { row: this.start.line + this.frame.state.firstRow, col: 0 };
    return { row, col };
  }
}

/** Every match of `pattern` in the masked or the real text, top to bottom. `^` and `$` are the ends of a line. */
export function search(frame: Frame, pattern: Pattern, { region, shownOnly }: SearchOptions = {}): Match[] {
  const needle = toNeedle(pattern);
  const searchIn = (haystack: Haystack): Match[] => {
    // Trailing spaces are padding to `/done$/`, and the very thing that `'> '` looks for.
    if (typeof pattern === 'string' && !pattern.includes('\n')) return find(frame, haystack, needle);
    const trimmed = join(haystack.pieces.map(withoutPadding));
    const found = find(frame, trimmed, needle);
    return found.length === 0 && trimmed.text !== haystack.text ? find(frame, haystack, needle) : found;
  };

  const haystack = region ? join(piecesOf(frame, region)) : wholeOf(frame);
  const shown = searchIn(haystack);
  const { rows, realRows } = frame;
  if (shownOnly || rows === realRows || rows.every((row, index) => row === realRows[index])) return shown;
  return merge(shown, searchIn(join(haystack.pieces.map((piece) => unmasked(frame, piece)))));
}

/** A wait first looks at the frame that ended the wait before it. Kept by the rows, which a new secret changes. */
let latest: { rows: string[]; haystack: Haystack } | undefined;

function wholeOf(frame: Frame): Haystack {
  const { rows, state } = frame;
  // The scrollback is too large to hold on to.
  if (state.firstRow < 0) return join(piecesOf(frame));
  if (latest?.rows !== rows) latest = { rows, haystack: join(piecesOf(frame)) };
  return latest.haystack;
}

function withoutPadding(piece: Piece): Piece {
  const text = piece.wraps ? piece.text : piece.text.trimEnd();
  return text.length === piece.text.length ? piece : { ...piece, text };
}

function unmasked(frame: Frame, piece: Piece): Piece {
  const { line, from, text } = piece;
  if (frame.rows[line] === frame.realRows[line]) return piece;
  return {
    ...piece,
    text: (frame.realRows[line] ?? '').slice(from, from + text.length).padEnd(text.length),
    shown: text,
  };
}

/** One place on the screen counts once: a match in the real text is left out where one in the masked text is. */
function merge(shown: Match[], real: Match[]): Match[] {
  const all: Match[] = [];
  let next = 0;
  for (const match of real) {
    for (let other = shown[next]; other?.isBefore(match); other = shown[++next]) all.push(other);
    const other = shown[next];
    if (!other || match.isBefore(other)) all.push(match);
  }
  return all.concat(shown.slice(next));
}

/** The line that comes closest to holding `pattern`, when one is close at all. */
export function nearestLine(frame: Frame, pattern: Pattern): { row: number; text: string } | undefined {
  const scored = frame.rows.map((text, row) => ({
    row,
    text: text.trim(),
    score: remoteness(text, pattern),
  }));
  // Of two that are as near, the one with less else on it.
  const best = scored.reduce((a, b) => ((b.score - a.score || b.text.length - a.text.length) < 0 ? b : a));
  return best.score <= 0.5 && best.text ? best : undefined;
}

/** Plain text stays text, since compiling an expression for it takes longer than the search. */
function toNeedle(pattern: Pattern): Pattern {
  if (typeof pattern !== 'string') return everywhere(pattern, 'm');
  if (/^[ -~]+$/.test(pattern)) return pattern;
  const text = pattern.replaceAll('\u00a0', ' ').replaceAll('\r\n', '\n');
  const spellings = new Set([text, text.normalize('NFC'), text.normalize('NFD')]);
  return new RegExp([...spellings].map(escapeRegExp).join('|'), 'g');
}

/** A region's sides as columns and as indexes into the frame's lines. */
export function bounds(frame: Frame, region: Region): Required<Region> {
  const { lines, firstRow, cols } = frame.state;
  const height = lines.length + firstRow;
  const edge = (value: number, size: number): number => (value < 0 ? size + value : value);
  return {
    top: region.top === undefined ? 0 : Math.max(0, edge(region.top, height) - firstRow),
    bottom: Math.min(lines.length - 1, edge(region.bottom ?? -1, height) - firstRow),
    left: edge(region.left ?? 0, cols),
    right: edge(region.right ?? -1, cols),
  };
}

function piecesOf(frame: Frame, region: Region = {}): Piece[] {
  const { lines, firstRow, cols, cursor } = frame.state;
  const { top, bottom, left, right } = bounds(frame, region);
  const { rows } = frame;
  const pieces: Piece[] = [];
  for (let line = top; line <= bottom; line++) {
    let text = rows[line] ?? '';
    if (left > 0 || right < cols - 1) {
      const cells = frame
        .cells(line)
        .filter((cell) => cell.col >= left && cell.col + cell.width - 1 <= right);
      text = cells.map((cell) => cell.text).join('');
      pieces.push({ line, from: cells[0]?.offset ?? 0, text, wraps: false });
      continue;
    }
    // A program may step over the space after its prompt instead of writing it.
    if (
      line + firstRow === cursor.row &&
      cursor.col > 0 &&
      !lines[line]?.getCell(cursor.col - 1)?.getChars()
    ) {
      const before = lines[line]?.translateToString(false, 0, cursor.col) ?? '';
      text = text.padEnd(before.length);
    }
    pieces.push({ line, from: 0, text, wraps: line < bottom && (lines[line + 1]?.isWrapped ?? false) });
  }
  while (pieces.length > 1 && pieces.at(-1)?.text === '') pieces.pop();
  return pieces;
}

function join(pieces: Piece[]): Haystack {
  let text = '';
  const starts = pieces.map((piece, index) => {
    const start = text.length;
    text += piece.wraps || index === pieces.length - 1 ? piece.text : `${piece.text}\n`;
    return start;
  });
  return { pieces, starts, text: text.replaceAll('\u00a0', ' ') };
}

/** Where each occurrence starts and ends. */
function occurrences(text: string, needle: Pattern): [number, number][] {
  if (typeof needle !== 'string')
    return Array.from(text.matchAll(needle), ({ 0: matched, index }) => [index, index + matched.length]);
  const found: [number, number][] = [];
  for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + needle.length))
    found.push([at, at + needle.length]);
  return found;
}

function find(frame: Frame, { pieces, starts, text: haystack }: Haystack, needle: Pattern): Match[] {
  const places = occurrences(haystack, needle);
  if (places.length === 0) return [];
  const shown = pieces.some((piece) => piece.shown !== undefined)
    ? pieces
        .map(({ text, shown = text, wraps }) => shown.slice(0, text.length) + (wraps ? '' : '\n'))
        .join('')
    : haystack;

  const found: Match[] = [];
  let first = 0;
  for (const [start, end] of places) {
    const text = shown.slice(start, end).replaceAll('\u00a0', ' ');
    while ((starts[first + 1] ?? Infinity) <= start) first++;
    const spans = [];
    for (let index = first; index === first || (starts[index] ?? Infinity) < end; index++) {
      const [piece, origin] = [pieces[index], starts[index] ?? 0];
      if (!piece) break;
      const from = piece.from + Math.max(0, start - origin);
      spans.push({ line: piece.line, from, to: piece.from + Math.min(piece.text.length, end - origin) });
    }
    found.push(new Match(text, frame, spans));
  }
  return found;
}
