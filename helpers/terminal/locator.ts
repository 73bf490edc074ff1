import { type Pattern, quote } from '../text/pattern.js';
import type { Cell, Position } from '../screen/frame.js';
import type { Mark } from './mark.js';
import { checkPattern, type Match, type Region, search } from '../screen/search.js';
import type { Terminal } from './terminal.js';

/** Where text is looked for; by default on the whole screen. */
export interface FindOptions {
  /** Search the lines that have scrolled off the top as well. */
  scrollback?: boolean;
  /** Only text that appeared after this `terminal.mark()`. */
  after?: Mark;
}

interface Query extends FindOptions {
  pattern: Pattern;
  region?: Region;
  index?: number;
}

/** Text on a terminal's screen. It holds no result: every use searches the screen as it is then. */
export class TerminalLocator {
  readonly #terminal: Terminal;
  readonly #query: Query;

  /** @internal */
  constructor(terminal: Terminal, query: Query) {
    checkPattern(query.pattern);
    this.#terminal = terminal;
    this.#query = query;
  }

  /** @internal */
  get terminal(): Terminal {
    return this.#terminal;
  }

  /** @internal */
  get pattern(): Pattern {
    return this.#query.pattern;
  }

  first(): TerminalLocator {
    return this.nth(0);
  }

  last(): TerminalLocator {
    return this.nth(-1);
  }

  /** One of the matches, counted from 0 at the top, or from -1 at the bottom. */
  nth(index: number): TerminalLocator {
    if (!Number.isInteger(index)) throw new TypeError(`nth() takes a whole number, not ${index}.`);
    return new TerminalLocator(this.#terminal, { ...this.#query, index });
  }

  /** Searches only this rectangle. */
  within(region: Region): TerminalLocator {
    return new TerminalLocator(this.#terminal, {
      ...this.#query,
      region: { ...this.#query.region, ...region },
    });
  }

  /** Searches only this row, counted from 0 at the top, or from -1 at the bottom. */
  onLine(row: number): TerminalLocator {
    return this.within({ top: row, bottom: row });
  }

  /** How many matches there are now. To wait for a number, use `toHaveMatches`. */
  count(): number {
    return this.matches().length;
  }

  /** The text of the first match now. */
  text(): string | undefined {
    return this.matches()[0]?.text;
  }

  /** Where the first match starts now. */
  position(): Position | undefined {
    return this.matches()[0]?.position();
  }

  /** The cells of the first match now, each with its place and style. */
  cells(): Cell[] {
    return this.matches()[0]?.cells() ?? [];
  }

  /** Waits for the text to appear, and throws with the screen when it does not. */
  async waitFor(options: { timeout?: number } = {}): Promise<void> {
    await this.#terminal.waitFor(this, options);
  }

  /** Waits for exactly one match, and clicks its first cell. */
  async click(options: { timeout?: number } = {}): Promise<void> {
    await this.#terminal.click(this, options);
  }

  /** @internal */
  matches(): Match[] {
    const { pattern, region, index, after, scrollback } = this.#query;
    const { screen } = this.#terminal;
    const found = search(scrollback ? screen.fullFrame() : screen.frame(), pattern, region);
    const fresh = after ? after.keepNew(found, pattern) : found;
    return index === undefined ? fresh : [fresh.at(index)].filter((match) => !!match);
  }

  toString(): string {
    const { pattern, region, index, after, scrollback } = this.#query;
    const options = [scrollback && 'scrollback: true', after && 'after: mark'].filter(Boolean).join(', ');
    return [
      `getByText(${quote(pattern)}${options && `, { ${options} }`})`,
      region && `within(${JSON.stringify(region).replaceAll('"', '')})`,
      index !== undefined && `nth(${index})`,
    ]
      .filter(Boolean)
      .join('.');
  }
}
