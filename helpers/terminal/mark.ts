import type { Frame } from '../screen/frame.js';
import type { Screen } from '../screen/screen.js';
import { type Match, search, type SearchOptions } from '../screen/search.js';
import type { Pattern } from '../text/pattern.js';

/** A moment in a terminal. Give it as `after`, and only text that has appeared since will match. */
export class Mark {
  readonly #screen: Screen;
  readonly #frame: Frame;

  /** How often the screen had been cleared. @internal */
  readonly clears: number;
  /** How many characters the program had written. @internal */
  readonly written: number;

  /** @internal */
  constructor(screen: Screen, written: number) {
    this.clears = screen.clears.mark();
    this.written = written;
    this.#screen = screen;
    this.#frame = screen.frame();
  }

  /** Throws unless the mark is of this screen. @internal */
  of(screen: Screen): this {
    if (screen !== this.#screen) throw new TypeError('The mark in { after } is of another terminal.');
    return this;
  }

  /** How many lines had gone into the scrollback. @internal */
  get history(): number {
    return this.#frame.state.history;
  }

  /**
   * Drops the matches that were there at the mark: those still in their place, however far it has scrolled,
   * and those on a line that a full-screen program has repainted further up.
   *
   * @internal
   */
  keepNew(matches: Match[], pattern: Pattern, { shownOnly }: SearchOptions): Match[] {
    const [then, now] = [this.#frame.state, matches[0]?.frame.state];
    if (!now) return matches;
    const olds = search(this.#frame, pattern, { shownOnly });
    if (now.page === then.page) return dropOld(matches, olds, then.scrolled);
    if (now.page < 0) return matches;

    // All on a new page is new, but the scrollback above it may be from before.
    const isAbove = (match: Match): boolean => lineNumber(match) < Math.min(now.pageTop, now.scrolled);
    const above = dropOld(matches.filter(isAbove), then.page < 0 ? [] : olds, then.history);
    return [...above, ...matches.filter((match) => !isAbove(match))];
  }
}

/** `top` is the number of the line that was at the top of the screen which held `olds`. */
function dropOld(matches: Match[], olds: Match[], top: number): Match[] {
  const fresh = new Set(matches.filter((match) => lineNumber(match) >= top));
  const drop = (isOld: (match: Match) => boolean): boolean => {
    for (const match of fresh) if (isOld(match)) return fresh.delete(match);
    return false;
  };

  const moved = olds.filter(
    (old) =>
      !drop(
        (now) =>
          lineNumber(now) === lineNumber(old) && now.start.from === old.start.from && now.text === old.text,
      ),
  );
  for (const old of moved)
    drop((now) => lineNumber(now) < lineNumber(old) && lineText(now) === lineText(old));
  return [...fresh];
}

function lineNumber({ frame: { state }, start }: Match): number {
  return state.scrolled + state.firstRow + start.line;
}

function lineText({ frame, start }: Match): string | undefined {
  return frame.rows[start.line]?.trim();
}
