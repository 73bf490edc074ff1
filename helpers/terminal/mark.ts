import type { Pattern } from '../text/pattern.js';
import type { Frame } from '../screen/frame.js';
import { type Match, search } from '../screen/search.js';

/** A moment in a terminal. Give it as `after`, and only text that has appeared since will match. */
export class Mark {
  readonly #frame: Frame;

  /** @internal */
  constructor(frame: Frame) {
    this.#frame = frame;
  }

  /**
   * Drops the matches that were there at the mark: those still in their place, however far it has scrolled,
   * and those on a line that a full-screen program has repainted further up.
   *
   * @internal
   */
  keepNew(matches: Match[], pattern: Pattern): Match[] {
    const then = this.#frame.state;
    if (matches[0]?.frame.state.page !== then.page) return matches;

    const lineNumber = ({ frame: { state }, start }: Match): number =>
      state.scrolled + state.firstRow + start.line;
    const lineText = ({ frame, start }: Match): string | undefined => frame.rows[start.line]?.trim();
    const fresh = new Set(matches.filter((match) => lineNumber(match) >= then.scrolled));
    const drop = (isOld: (match: Match) => boolean): boolean => {
      const found = [...fresh].find(isOld);
      return found !== undefined && fresh.delete(found);
    };

    const moved = search(this.#frame, pattern).filter(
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
}
