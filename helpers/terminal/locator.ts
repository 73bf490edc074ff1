import type { Cell, Position } from '../screen/frame.js';
import type { MouseButton } from '../screen/mouse.js';
import { type Match, type Region, search } from '../screen/search.js';
import { check, is } from '../text/check.js';
import { type Pattern, quote } from '../text/pattern.js';
import { checkRegion, checkRegionOnScreen, describeRegion } from './arguments.js';
import type { Mark } from './mark.js';
import type { Terminal } from './terminal.js';

/** Where text is looked for; by default on the whole screen. */
export interface FindOptions {
  /** Search the lines that have scrolled off the top as well. */
  scrollback?: boolean;
  /** Only text that appeared after this `terminal.mark()`. */
  after?: Mark;
}

interface Query {
  pattern: Pattern;
  scrollback?: boolean;
  marks?: Mark[];
  region?: Region;
  index?: number;
}

/** Text on a terminal's screen. It holds no result: every use searches the screen as it is then. */
export class TerminalLocator {
  readonly #terminal: Terminal;
  readonly #query: Query;

  /** @internal */
  constructor(terminal: Terminal, query: Query) {
    check('Text to look for', query.pattern, is.needle);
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

  /** @internal */
  get searchesScrollback(): boolean {
    return !!this.#query.scrollback;
  }

  /** Whether lines that it would search have fallen out of the scrollback. @internal */
  get missesLines(): boolean {
    const { scrollback, region, marks = [] } = this.#query;
    const { history, size } = this.#terminal.screen;
    if (!scrollback) return false;
    const top = region?.top ?? -Infinity;
    const firstInRegion = history.end + (top < 0 ? size.rows + top : top);
    return history.hasLostLines(Math.max(firstInRegion, ...marks.map((mark) => mark.history)));
  }

  /** This locator with further options, whose kinds have been checked. @internal */
  with({ scrollback = this.#query.scrollback, after }: FindOptions): TerminalLocator {
    if (!after && scrollback === this.#query.scrollback) return this;
    const marks = [...(this.#query.marks ?? []), ...(after ? [after.of(this.#terminal.screen)] : [])];
    return new TerminalLocator(this.#terminal, { ...this.#query, scrollback, marks });
  }

  /** Left until the locator is used, since the terminal may be resized before that. @internal */
  checkUsableOn(terminal: Terminal): void {
    if (terminal !== this.#terminal)
      throw new TypeError(`The locator ${String(this)} is of another terminal.`);
    const { region, scrollback } = this.#query;
    if (region) checkRegionOnScreen(region, terminal.screen.size, scrollback);
  }

  /** @internal */
  equals(other: TerminalLocator): boolean {
    return other.#terminal === this.#terminal && String(other) === String(this);
  }

  first(): TerminalLocator {
    return this.nth(0);
  }

  last(): TerminalLocator {
    return this.nth(-1);
  }

  /** One of the matches, counted from 0 at the top, or from -1 at the bottom. */
  nth(index: number): TerminalLocator {
    check('The index of nth()', index, is.integer);
    return new TerminalLocator(this.#terminal, { ...this.#query, index });
  }

  /** Searches only this rectangle. */
  within(region: Region): TerminalLocator {
    checkRegion('within()', region);
    return new TerminalLocator(this.#terminal, {
      ...this.#query,
      region: { ...this.#query.region, ...region },
    });
  }

  /** Searches only this row, counted from 0 at the top, or from -1 at the bottom. */
  onLine(row: number): TerminalLocator {
    check('The row of onLine()', row, is.integer);
    return this.within({ top: row, bottom: row });
  }

  /** How many matches there are now. To wait for a number, use `toHaveMatches`. */
  count(): number {
    return this.#checkedMatches().length;
  }

  /** The text of the first match now. */
  text(): string | undefined {
    return this.#checkedMatches()[0]?.text;
  }

  /** Where the first match starts now. */
  position(): Position | undefined {
    return this.#checkedMatches()[0]?.position();
  }

  /** The cells of the first match now, each with its place and style. */
  cells(): Cell[] {
    return this.#checkedMatches()[0]?.cells() ?? [];
  }

  /** Waits for the text to appear, and throws with the screen when it does not. */
  waitFor(options: { timeout?: number } = {}): Promise<void> {
    return this.#terminal.waitFor(this, options);
  }

  /** Waits for exactly one match, and clicks its first cell. */
  click(options: { button?: MouseButton; timeout?: number } = {}): Promise<void> {
    return this.#terminal.click(this, options);
  }

  /** @internal */
  matches({ shownOnly = false } = {}): Match[] {
    const { pattern, region, index, marks = [], scrollback } = this.#query;
    const { screen } = this.#terminal;
    const found = search(scrollback ? screen.fullFrame() : screen.frame(), pattern, { region, shownOnly });
    const fresh = marks.reduce((kept, mark) => mark.keepNew(kept, pattern, { shownOnly }), found);
    return index === undefined ? fresh : [fresh.at(index)].filter((match) => !!match);
  }

  toString(): string {
    const { pattern, region, index, marks, scrollback } = this.#query;
    const options = [scrollback && 'scrollback: true', marks?.length && 'after: mark']
      .filter(Boolean)
      .join(', ');
    const calls = [
      `getByText(${quote(pattern)}${options && `, { ${options} }`})`,
      region && `within(${describeRegion(region)})`,
      index !== undefined && `nth(${index})`,
    ];
    return this.#terminal.timeline.secrets.mask(calls.filter(Boolean).join('.'));
  }

  #checkedMatches(): Match[] {
    this.checkUsableOn(this.#terminal);
    return this.matches();
  }
}

export const LOCATOR = is.instance(TerminalLocator, 'a locator');
