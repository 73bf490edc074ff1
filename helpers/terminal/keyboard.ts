import { LINE_LIMIT } from '../spawn/tty-settings.js';
import { Signal, waitUntil } from '../wait/wait.js';

/** How long a key that gets no answer is left alone, so that the program reads it by itself. */
const KEY_GAP_MS = 50;
/** The same for a key that reads like the start of a sequence. Node's readline waits 500 ms for the rest. */
const ESCAPE_GAP_MS = 600;
// eslint-disable-next-line no-control-regex
const OPEN_SEQUENCE = /\x1b[[O]?$/;

/** Output in this many bursts, with no input between, shows a program that draws by itself, as a spinner does. */
const ANIMATION = { bursts: 3, apartMs: 10, lastsMs: 1000 };
/** What a program that was drawing prints this soon after an Escape need not be an answer. */
const DRAWING_GAP_MS = 100;

/** What ends or discards a line in line mode: Enter, Control+C, Control+D, Control+U, Control+Z and Control+\. */
// eslint-disable-next-line no-control-regex
const LINE_END = /[\r\n\x03\x04\x15\x1a\x1c]/;

interface KeyboardParts {
  write(input: string): void;
  isInLineMode(): boolean;
  hasEnded(): boolean;
  /** Fires when `hasEnded` may have changed. */
  ending: Signal;
  addDoubt(message: string): void;
}

interface Input {
  /** A key stands apart from the input before and after it. Text may run together with other text. */
  isKey: boolean;
  /** Called when its turn has come, since the program may have changed its modes by then. */
  encode(): string;
}

/** Sends input in order, and at a person's pace where a program would otherwise take two keys for one. */
export class Keyboard {
  readonly #parts: KeyboardParts;
  readonly #answered = new Signal();
  /** The last input, while the next one may have to wait for it. */
  #last: { at: number; isKey: boolean; gapMs: number; leastMs: number; answered: boolean } | undefined;
  /** Counted since the last input. */
  #bursts = { count: 0, lastAt: -Infinity };
  #animatedUntil = 0;
  #queue: Promise<unknown> | undefined;
  #lineBytes = 0;

  constructor(parts: KeyboardParts) {
    this.#parts = parts;
  }

  noteOutput(): void {
    const now = performance.now();
    if (now - this.#bursts.lastAt >= ANIMATION.apartMs) {
      this.#bursts = { count: this.#bursts.count + 1, lastAt: now };
      if (this.#bursts.count >= ANIMATION.bursts) this.#animatedUntil = now + ANIMATION.lastsMs;
    }
    if (!this.#last || this.#last.answered) return;
    this.#last.answered = true;
    this.#answered.emit();
  }

  /** Input whose program ends while it waits for its turn is dropped, as if it had been typed ahead. */
  send(input: Input): Promise<void> | undefined {
    if (!this.#queue && this.#pauseBefore(input) <= 0) return void this.#write(input);
    const sent = this.#sendAfter(this.#queue, input);
    const queue = sent
      .catch(() => undefined)
      .then(() => {
        if (this.#queue === queue) this.#queue = undefined;
      });
    this.#queue = queue;
    return sent;
  }

  async #sendAfter(earlier: Promise<unknown> | undefined, input: Input): Promise<void> {
    await earlier;
    while (!this.#parts.hasEnded()) {
      const timeout = this.#pauseBefore(input);
      if (timeout <= 0) return this.#write(input);
      const answered = this.#last?.answered;
      await waitUntil({
        holds: () => this.#last?.answered !== answered || this.#parts.hasEnded(),
        wakeOn: [this.#answered, this.#parts.ending],
        timeout,
      });
    }
  }

  #pauseBefore({ isKey }: Input): number {
    const last = this.#last;
    if (!last || !(isKey || last.isKey)) return 0;
    return last.at + (last.answered ? last.leastMs : last.gapMs) - performance.now();
  }

  #write(input: Input): void {
    const text = input.encode();
    if (!text) return;
    this.#checkLines(text);
    this.#parts.write(text);

    const at = performance.now();
    const isEscape = OPEN_SEQUENCE.test(text.slice(-2));
    const gapMs = isEscape ? ESCAPE_GAP_MS : KEY_GAP_MS;
    // One frame can arrive in several pieces.
    const isDrawing = at < this.#animatedUntil || at - this.#bursts.lastAt < KEY_GAP_MS;
    const leastMs = isEscape && isDrawing ? DRAWING_GAP_MS : 0;
    this.#last = { at, isKey: input.isKey, gapMs, leastMs, answered: false };
    this.#bursts.count = 0;
  }

  #checkLines(text: string): void {
    const lines = text.split(LINE_END).map((line) => Buffer.byteLength(line));
    const longest = lines.reduce((a, b) => Math.max(a, b));
    const continued = this.#lineBytes + (lines[0] ?? 0);
    const isTooLong = Math.max(longest, continued) > LINE_LIMIT;
    if (isTooLong && this.#parts.isInLineMode()) {
      const message =
        `The program reads whole lines, and a terminal drops all but the first ${LINE_LIMIT} bytes of a line. ` +
        'Send shorter lines, or wait until the program has started to read keys.';
      if (longest > LINE_LIMIT) throw new Error(`A line of ${longest} bytes was not sent. ${message}`);
      // What was sent before may have been erased, or read in another mode.
      this.#parts.addDoubt(`A line has grown to ${continued} bytes. ${message}`);
    }
    this.#lineBytes = isTooLong ? 0 : lines.length > 1 ? (lines.at(-1) ?? 0) : continued;
  }
}
