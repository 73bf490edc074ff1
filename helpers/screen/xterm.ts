// The one file that knows xterm's private members. Its version is pinned for them.
import type * as Headless from '@xterm/headless';
import { graphemes, xterm as headless } from '../libraries/lazy.js';
import type { Size } from './frame.js';

export type Xterm = Headless.Terminal;
export type Line = Headless.IBufferLine;

interface InnerLine {
  isWrapped: boolean;
  _data: Uint32Array;
  _combined: Record<number, string>;
  clone(): InnerLine;
}

interface LineView {
  _line: InnerLine;
  constructor: new (line: InnerLine) => Line;
}

interface Core {
  writeSync(text: string): void;
  buffers: { normal: { lines: { onTrim(listener: (count: number) => void): Headless.IDisposable } } };
  buffer: {
    scrollTop: number;
    scrollBottom: number;
    ybase: number;
    lines: { get(index: number): InnerLine | undefined };
  };
  _inputHandler: { _curAttrData: { isAttributeDefault(): boolean } };
  coreService: { isCursorHidden: boolean };
  coreMouseService: { activeEncoding: string };
}

const coreOf = (xterm: Xterm): Core => (xterm as unknown as { _core: Core })._core;

function loadGraphemes(): typeof graphemes.UnicodeGraphemesAddon {
  // The addon reads its table from the start of a Buffer's memory, which is wrong for a pooled Buffer.
  const { poolSize } = Buffer;
  Buffer.poolSize = 0;
  try {
    return graphemes.UnicodeGraphemesAddon;
  } finally {
    Buffer.poolSize = poolSize;
  }
}

/** An emulator that gives emoji sequences and combining marks the cells that current terminals give them. */
export function createXterm(size: Size, scrollback: number): Xterm {
  const { Terminal } = headless;
  const xterm = new Terminal({
    ...size,
    scrollback,
    allowProposedApi: true,
    logLevel: 'off',
    windowOptions: { getWinSizeChars: true, getWinSizePixels: true, getCellSizePixels: true },
  });
  xterm.loadAddon(new (loadGraphemes())());
  return xterm;
}

/** Parses `text` before returning, where xterm's own `write` sets a timer. None of our handlers is asynchronous. */
export function writeNow(xterm: Xterm, text: string): void {
  coreOf(xterm).writeSync(text);
}

/**
 * Copies of the screen's lines, which later output does not change. One of the `earlier` copies is reused for a line
 * that has stayed in its row, or has moved up by `scrolled` rows.
 */
export function freezeLines(xterm: Xterm, earlier: Line[], scrolled: number): Line[] {
  const { lines, ybase } = coreOf(xterm).buffer;
  const copies = earlier as unknown as LineView[];
  const frozen: Line[] = [];
  for (let row = 0, { rows } = xterm; row < rows; row++) {
    const line = lines.get(ybase + row);
    if (!line) continue;
    const same = sameLine(line, copies[row + scrolled])
      ? earlier[row + scrolled]
      : scrolled !== 0 && sameLine(line, copies[row]) && earlier[row];
    frozen.push(same || new (viewClassOf(xterm))(line.clone()));
  }
  return frozen;
}

const viewClassOf = (xterm: Xterm): LineView['constructor'] =>
  (xterm.buffer.active.getLine(0) as unknown as LineView).constructor;

function sameLine(a: InnerLine, copy: LineView | undefined): boolean {
  if (!copy) return false;
  const b = copy._line;
  const cells = a._data;
  const copied = b._data;
  if (a.isWrapped !== b.isWrapped || cells.length !== copied.length) return false;
  for (let index = 0; index < cells.length; index++) if (cells[index] !== copied[index]) return false;
  for (const column in b._combined) if (a._combined[column] !== b._combined[column]) return false;
  return true;
}

/** Calls `listener` when lines fall off the top of the scrollback. */
export function onTrim(xterm: Xterm, listener: (count: number) => void): void {
  const { buffers } = coreOf(xterm);
  let subscription = buffers.normal.lines.onTrim(listener);
  // A full reset replaces the buffer.
  xterm.buffer.onBufferChange(() => {
    subscription.dispose();
    subscription = buffers.normal.lines.onTrim(listener);
  });
}

export function isCursorHidden(xterm: Xterm): boolean {
  return coreOf(xterm).coreService.isCursorHidden;
}

export function hasScrollRegion(xterm: Xterm): boolean {
  const { scrollTop, scrollBottom } = coreOf(xterm).buffer;
  return scrollTop > 0 || scrollBottom < xterm.rows - 1;
}

/** Whether the next character would have a colour or a style. */
export function hasStyle(xterm: Xterm): boolean {
  return !coreOf(xterm)._inputHandler._curAttrData.isAttributeDefault();
}

export function usesSgrMouse(xterm: Xterm): boolean {
  return coreOf(xterm).coreMouseService.activeEncoding.startsWith('SGR');
}

/** xterm's public `isUnderline` is also true of a hyperlink, which it underlines of its own accord. */
export function wasUnderlined(cell: Headless.IBufferCell): boolean {
  return (cell as unknown as { getUnderlineStyle(): number }).getUnderlineStyle() !== 0;
}

/** All of a buffer's text, with soft-wrapped rows joined. */
export function unwrappedText(buffer: Headless.IBuffer): string {
  let text = '';
  for (let index = 0; index < buffer.length; index++) {
    const line = buffer.getLine(index);
    text += (index === 0 || line?.isWrapped ? '' : '\n') + (line?.translateToString(true) ?? '');
  }
  return text.trimEnd();
}
