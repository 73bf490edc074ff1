import type { Secrets } from '../text/secrets.js';
import { type ColorScheme, type Style, styleOf } from './style.js';
import type { Line } from './xterm.js';

/** Of a screen, in cells. */
export interface Size {
  cols: number;
  rows: number;
}

/** A place on the screen, counted from 0. Rows in the scrollback are negative. */
export interface Position {
  row: number;
  col: number;
}

/** One character as a person sees it. A wide one takes two columns. */
export interface Cell extends Position {
  text: string;
  width: number;
  /** Where `text` starts in its row's text. */
  offset: number;
  style: Style;
}

interface FrameState {
  lines: Line[];
  /** The row of `lines[0]`: 0, or negative when the scrollback is included. */
  firstRow: number;
  /** How many lines have scrolled above row 0 since the start, which lets a row be followed as it moves. */
  scrolled: number;
  /** The same count for the normal screen, also while the alternate one is shown. */
  history: number;
  /** Changes when the screen is cleared or swapped, after which all on it is new. Negative on the alternate one. */
  page: number;
  /** What `history` was when the page began. */
  pageTop: number;
  cols: number;
  cursor: Position & { visible: boolean };
  /** Not masked. */
  realTitle: string;
  colorScheme: ColorScheme;
}

const textOfLine = new WeakMap<Line, string>();

/** The screen at one moment. Later output does not change it, and all its text is masked unless it is named real. */
export class Frame {
  #realRows: string[] | undefined;
  #rows: string[] = [];
  #secretsKnown = -1;

  constructor(
    readonly state: FrameState,
    private readonly secrets: Secrets,
  ) {}

  /** The text of each line, with the trailing spaces that the program wrote. */
  get rows(): string[] {
    if (this.#secretsKnown !== this.secrets.size) {
      this.#secretsKnown = this.secrets.size;
      this.#rows = this.secrets.maskPieces(this.realRows, '\n');
    }
    return this.#rows;
  }

  /** For matching only. Each is as long as its masked row. */
  get realRows(): string[] {
    return (this.#realRows ??= this.state.lines.map((line) => {
      let text = textOfLine.get(line);
      if (text === undefined) textOfLine.set(line, (text = line.translateToString(true, 0, this.state.cols)));
      return text;
    }));
  }

  get title(): string {
    return this.secrets.mask(this.state.realTitle);
  }

  /** The lines trimmed on the right, without the empty ones at the bottom. */
  text(): string {
    return this.rows
      .map((row) => row.trimEnd())
      .join('\n')
      .trimEnd();
  }

  /** Whether nothing has been drawn since `earlier`. A line that has not changed is shared between frames. */
  looksLike(earlier: Frame): boolean {
    const [now, then] = [this.state, earlier.state];
    const sameCursor = now.cursor.row === then.cursor.row && now.cursor.col === then.cursor.col;
    return sameCursor && now.lines.every((line, index) => line === then.lines[index]);
  }

  /** The columns of the cursor and of the inverse cells, by which some programs draw one of their own. */
  caretColumns(): string {
    const drawn = this.state.lines.flatMap((_, index) =>
      this.cells(index).filter(({ style }) => style.inverse),
    );
    return [this.state.cursor, ...drawn].map(({ col }) => col).join();
  }

  /** Every cell of `lines[index]`, the empty ones as spaces. */
  cells(index: number, readStyle = styleOf): Cell[] {
    const line = this.state.lines[index];
    const masked = this.rows[index] ?? '';
    const cells: Cell[] = [];
    for (let col = 0, offset = 0; line && col < this.state.cols;) {
      const cell = line.getCell(col);
      if (!cell) break;
      const length = cell.getChars().length || 1;
      const width = cell.getWidth() || 1;
      const text = masked.slice(offset, offset + length) || ' ';
      cells.push({ row: index + this.state.firstRow, col, text, width, offset, style: readStyle(cell) });
      offset += length;
      col += width;
    }
    return cells;
  }
}
