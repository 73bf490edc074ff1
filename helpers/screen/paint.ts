// Draws a frame on a real terminal. A program's own output never gets there: it holds secrets, and queries that
// the real terminal would answer a second time.
import type { Frame, Size } from './frame.js';
import { spansOf } from './spans.js';
import { type Color, normalizeColor, type Style } from './style.js';

/** What a person sees: a program's screen, and our own lines at the bottom. */
export interface Scene {
  frame: Frame | undefined;
  bar: string[];
}

const ATTRIBUTES = { bold: 1, dim: 2, italic: 3, underline: 4, inverse: 7, strikethrough: 9 };
const NAMED = Array.from({ length: 16 }, (_, index) => normalizeColor(index));

const moveTo = (row: number, col: number): string => `\x1b[${row + 1};${col + 1}H`;

function colorCodes(color: Color, base: 30 | 40): number[] {
  if (color === 'default') return [];
  if (typeof color === 'number') return [base + 8, 5, color];
  const index = NAMED.indexOf(color);
  if (index >= 0) return [index < 8 ? base + index : base + 52 + index];
  return [base + 8, 2, ...Buffer.from(color.slice(1), 'hex')];
}

function pen(style: Style): string {
  const on = Object.entries(ATTRIBUTES).flatMap(([name, code]) => (style[name as keyof Style] ? code : []));
  return `\x1b[${[0, ...on, ...colorCodes(style.fg, 30), ...colorCodes(style.bg, 40)].join(';')}m`;
}

/** The first row to show where not all fit: the bottom of what is drawn, unless that hides the cursor. */
function topRow(frame: Frame, height: number): number {
  const { cursor } = frame.state;
  const last = Math.max(frame.text().split('\n').length - 1, cursor.row);
  return Math.max(0, Math.min(last - height + 1, cursor.visible ? cursor.row : Infinity));
}

/** Near enough for our own lines, which a terminal cuts at its edge. `string-width` would slow every import. */
const widthOf = (text: string): number => text.replace(/[\u2e80-\ud7ff]/g, '  ').length;

function barRows(lines: string[], cols: number): string[] {
  return lines.flatMap((line) => {
    const rows = [''];
    for (const character of line.replace(/\p{Cc}/gu, ' ')) {
      const row = rows.pop() ?? '';
      rows.push(...(widthOf(row + character) > cols ? [row, character] : [row + character]));
    }
    return rows.map((row) => row + ' '.repeat(Math.max(0, cols - widthOf(row))));
  });
}

/** Every row is drawn anew, since a reporter may have written to the same terminal. */
export function paint({ frame, bar }: Scene, { cols, rows }: Size): string {
  const own = barRows(bar, cols).slice(0, rows - 1);
  const height = rows - own.length;
  const top = frame ? topRow(frame, height) : 0;
  let output = '\x1b[?2026h\x1b[?25l';
  for (let row = 0; row < height; row++) {
    output += `${moveTo(row, 0)}\x1b[m\x1b[K`;
    for (const { col, width, text, style } of frame ? spansOf(frame, top + row) : [])
      if (col < cols)
        output += moveTo(row, col) + pen(style) + (width > cols - col ? text.slice(0, cols - col) : text);
  }
  for (const [index, text] of own.entries()) output += `${moveTo(height + index, 0)}\x1b[0;7m${text}`;
  const cursor = frame?.state.cursor;
  if (cursor?.visible) output += `${moveTo(cursor.row - top, cursor.col)}\x1b[?25h`;
  return `${output}\x1b[m\x1b[?2026l`;
}
