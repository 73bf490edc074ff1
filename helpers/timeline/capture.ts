import type { Secrets } from '../text/secrets.js';

/** A piece of output or input, and when it came. */
export interface Chunk {
  /** Milliseconds on the `performance.now()` clock. */
  time: number;
  text: string;
}

/** Chunks that arrive this close together are stored as one, while that one is short. */
const JOIN_MS = 2;
const JOIN_LENGTH = 1024;

/** A stream of text that keeps its first and its last `limit` characters and counts what lay between. */
export class Capture {
  /** Gets all that is appended from now on, too. */
  copy: Capture | undefined;
  readonly #head: Chunk[] = [];
  readonly #tail: Chunk[] = [];
  #headLength = 0;
  #tailLength = 0;
  #dropped = 0;

  constructor(
    private readonly limit: number,
    private readonly secrets: Secrets,
  ) {}

  append(text: string): void {
    if (!text) return;
    this.copy?.append(text);
    const inHead = this.#headLength < this.limit;
    const chunks = inHead ? this.#head : this.#tail;
    const time = performance.now();
    const last = chunks.at(-1);
    if (last && time - last.time < JOIN_MS && last.text.length < JOIN_LENGTH) last.text += text;
    else chunks.push({ time, text });

    if (inHead) this.#headLength += text.length;
    else this.#tailLength += text.length;
    while (this.#tail[0] && this.#tailLength - this.#tail[0].text.length >= this.limit) {
      const { length } = this.#tail[0].text;
      this.#tail.shift();
      this.#tailLength -= length;
      this.#dropped += length;
    }
  }

  /** Whether anything was dropped. */
  get hasGap(): boolean {
    return this.#dropped > 0;
  }

  /** How many characters have come. */
  get length(): number {
    return this.#headLength + this.#dropped + this.#tailLength;
  }

  /** What has come after the first `start` characters, masked, and whether all of that was kept. */
  from(start: number): { text: string; isWhole: boolean } {
    const text = this.text();
    const isWhole = !this.hasGap || this.length - start <= this.#tailLength;
    return {
      text: text.slice(isWhole ? text.length - (this.length - start) : Math.min(start, this.#headLength)),
      isWhole,
    };
  }

  /** What was kept, not masked. It is for matching, and must not be shown. */
  realText(): string {
    return this.#kept()
      .map((chunk) => chunk.text)
      .join('');
  }

  /** What was kept, masked, with a note in place of what was not. */
  chunks(): Chunk[] {
    const chunks = this.#kept();
    const texts = this.secrets.maskPieces(chunks.map((chunk) => chunk.text));
    return chunks.map(({ time }, index) => ({ time, text: texts[index] ?? '' }));
  }

  /** Everything kept, or only what arrived from the moment `since`. */
  text(since = 0): string {
    return this.chunks()
      .filter((chunk) => chunk.time >= since)
      .map((chunk) => chunk.text)
      .join('');
  }

  #kept(): Chunk[] {
    const note = `\n[fleetwright: ${this.#dropped} characters dropped here; the head and the tail are kept]\n`;
    const gap = this.hasGap ? [{ time: this.#tail[0]?.time ?? 0, text: note }] : [];
    return [...this.#head, ...gap, ...this.#tail];
  }
}
