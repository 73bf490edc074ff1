import type { Frame } from './frame.js';

/** One erasing of the whole screen. */
interface Clear {
  /** On the `performance.now()` clock. */
  time: number;
  /** What it erased. */
  frame: Frame;
}

/** Counts how often a screen is cleared, and keeps the first time after each mark. */
export class Clears {
  count = 0;
  readonly #firsts = new Map<number, Clear>();
  #isMarked = true;

  /** Gives the count so far. */
  mark(): number {
    this.#isMarked = true;
    return this.count;
  }

  note(capture: () => Frame): void {
    if (this.#isMarked) this.#firsts.set(this.count, { time: performance.now(), frame: capture() });
    this.#isMarked = false;
    this.count++;
  }

  firstAfter(mark: number): Clear | undefined {
    return this.#firsts.get(mark);
  }
}
