import type { Frame, Position } from './frame.js';
import { colorHex, DEFAULT_COLORS, describeStyle, type Style } from './style.js';

/** Neighbouring cells that are drawn alike. */
export interface StyledSpan {
  text: string;
  col: number;
  /** In columns. */
  width: number;
  style: Style;
  fg: string;
  /** Missing where it is the screen's own. */
  bg: string | undefined;
  highlighted: boolean;
  isCursor: boolean;
}

/** Characters that every monospace font gives one column. Any other is drawn alone, in a box of its own width. */
const NARROW = /^[ -~\u00a0-\u00ff\u2500-\u259f]+$/;

/** A row as spans, for a picture. Blank cells at its end are left out. */
export function spansOf(frame: Frame, row: number, highlight: Position[] = []): StyledSpan[] {
  const { colorScheme, cursor } = frame.state;
  const defaults = DEFAULT_COLORS[colorScheme];
  const lit = new Set(highlight.filter((at) => at.row === row).map((at) => at.col));
  const spans: StyledSpan[] = [];
  let lastLook = '';

  for (const { text, col, width, style } of frame.cells(row)) {
    const [own, behind] = [colorHex(style.fg) ?? defaults.fg, colorHex(style.bg)];
    const [fg, bg] = style.inverse ? [behind ?? defaults.bg, own] : [own, behind];
    const highlighted = lit.has(col);
    const isCursor = cursor.visible && cursor.row === row && cursor.col === col;
    const look = NARROW.test(text) ? [describeStyle(style), highlighted, isCursor].join() : '';
    const last = spans.at(-1);
    if (last && look && look === lastLook)
      Object.assign(last, { text: last.text + text, width: last.width + width });
    else spans.push({ text, col, width, style, fg, bg, highlighted, isCursor });
    lastLook = look;
  }

  const last = spans.at(-1);
  if (last && !last.bg && !last.highlighted && !last.isCursor) {
    const text = last.text.replace(/ +$/, '');
    Object.assign(last, { text, width: last.width - (last.text.length - text.length) });
  }
  return spans.filter((span) => span.text);
}

/** The CSS for all of a span's style but its colours, which HTML and SVG spell differently. */
export function fontCss({ bold, dim, italic, underline, strikethrough }: Style): string {
  const lines = [underline && 'underline', strikethrough && 'line-through'].filter(Boolean).join(' ');
  return [
    bold && 'font-weight:bold;',
    dim && 'opacity:.6;',
    italic && 'font-style:italic;',
    lines && `text-decoration:${lines};`,
  ]
    .filter(Boolean)
    .join('');
}

export const FONT = "14px 'DejaVu Sans Mono', Menlo, Consolas, monospace";
export const CELL = { width: 8.43, height: 17 };
