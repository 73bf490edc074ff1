import { type Line, onTrim, type Xterm } from './xterm.js';

/** The lines that have scrolled off the normal screen. Each has a number, counted from the program's start. */
export class History {
  readonly #xterm: Xterm;
  /** The number of the oldest line that is kept. */
  #first = 0;
  /** The lines before this one were cleared by the program, and not lost for want of room. */
  #cleared = 0;
  /** A line stays the same object from look to look, so its text is worked out once. */
  #known: { first: number; lines: Line[] } = { first: 0, lines: [] };

  /** Each handler returns false, which lets xterm go on to handle the sequence itself. */
  constructor(xterm: Xterm) {
    this.#xterm = xterm;
    onTrim(xterm, (count) => (this.#first += count));
    // Lines are wrapped anew, and some may come back onto the screen.
    xterm.onResize(() => (this.#known.lines = []));
    xterm.parser.registerCsiHandler({ final: 'J' }, ([part]) => {
      if (part === 3 && xterm.buffer.active.type === 'normal') this.#cleared = this.end;
      return false;
    });
    xterm.parser.registerEscHandler({ final: 'c' }, () => {
      this.#first = this.#cleared = this.end;
      return false;
    });
  }

  /** The number of the normal screen's top line. */
  get end(): number {
    return this.#first + this.#xterm.buffer.normal.baseY;
  }

  /** Whether the scrollback was too small to keep all the lines from number `from` on. */
  hasLostLines(from = 0): boolean {
    return this.#first > Math.max(from, this.#cleared);
  }

  /** The kept lines before number `end`. They must be read before more output comes. */
  lines(end: number): Line[] {
    const { normal } = this.#xterm.buffer;
    const lines = this.#known.lines.slice(this.#first - this.#known.first);
    for (let index = lines.length; index < normal.baseY; index++) {
      const line = normal.getLine(index);
      if (line) lines.push(line);
    }
    this.#known = { first: this.#first, lines };
    return lines.slice(0, Math.max(0, end - this.#first));
  }
}
