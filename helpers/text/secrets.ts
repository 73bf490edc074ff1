import { mapStrings } from './json.js';
import { escapeRegExp } from './pattern.js';
import { FILLER, spellingsOf } from './spellings.js';

/** A piece of a secret this long is masked even without the rest, which may be cut off or not there yet. */
const FRAGMENT = 12;
/** Every such piece holds one of the secret's aligned blocks of this length, so only blocks are searched. */
const BLOCK = 6;
export const SHORTEST_SECRET = 4;

/** Replaces secrets with as many `*`, so that columns and offsets stay where they were. */
export class Secrets {
  readonly #values = new Set<string>();
  readonly #blocks = new Map<string, { secret: string; offset: number }[]>();
  #anyBlock: RegExp | undefined;

  constructor(values: string[] = []) {
    for (const value of values) this.add(value);
  }

  get size(): number {
    return this.#values.size;
  }

  add(value: string): void {
    if (typeof value !== 'string' || value.length < SHORTEST_SECRET) {
      throw new Error(
        `A secret must be a string of at least ${SHORTEST_SECRET} characters: a shorter one would mask ordinary text.`,
      );
    }
    for (const secret of spellingsOf(value)) {
      if (this.#values.has(secret)) continue;
      this.#values.add(secret);
      const length = Math.min(BLOCK, secret.length);
      for (let offset = 0; offset + length <= secret.length; offset += length) {
        const block = secret.slice(offset, offset + length);
        this.#blocks.set(block, [...(this.#blocks.get(block) ?? []), { secret, offset }]);
      }
    }
    const longestFirst = [...this.#blocks.keys()].sort((a, b) => b.length - a.length);
    this.#anyBlock = new RegExp(longestFirst.map(escapeRegExp).join('|'), 'g');
  }

  mask(text: string): string {
    if (!this.#anyBlock) return text;
    const masked = this.#maskRuns(text);
    const joined = text.replace(FILLER, '');
    if (joined.length === text.length) return masked;
    const maskedJoined = this.#maskRuns(joined);
    if (maskedJoined === joined) return masked;

    let result = '';
    let taken = 0;
    const copyUpTo = (end: number): void => {
      const length = end - result.length;
      result += maskedJoined.slice(taken, taken + length);
      taken += length;
    };
    for (const filler of text.matchAll(FILLER)) {
      copyUpTo(filler.index);
      result += filler[0];
    }
    copyUpTo(text.length);
    return this.#maskRuns(result);
  }

  /** Masks every string in a JSON value. */
  maskAll<T>(value: T): T {
    return this.#anyBlock ? mapStrings(value, (text) => this.mask(text)) : value;
  }

  /** Masks an error in place, with its causes, and returns it. */
  maskError(error: unknown): unknown {
    if (!(error instanceof Error) || !this.#anyBlock) return error;
    for (const field of ['message', 'stack'] as const) {
      const text = error[field] ?? '';
      if (this.mask(text) !== text)
        Object.defineProperty(error, field, { value: this.mask(text), writable: true });
    }
    if (error.cause !== error) this.maskError(error.cause);
    return error;
  }

  /** Masks pieces of one stream, also where a secret runs from one into the next. */
  maskPieces(pieces: string[], separator = ''): string[] {
    if (!this.#anyBlock) return pieces;
    const masked = this.mask(pieces.join(separator));
    let start = 0;
    return pieces.map((piece) => {
      const from = start;
      start += piece.length + separator.length;
      return masked.slice(from, from + piece.length);
    });
  }

  #maskRuns(text: string): string {
    const search = this.#anyBlock;
    if (!search) return text;
    const runs: [number, number][] = [];
    search.lastIndex = 0;
    for (let hit = search.exec(text); hit; hit = search.exec(text)) {
      search.lastIndex = hit.index + 1;
      for (let length = SHORTEST_SECRET; length <= hit[0].length; length++) {
        for (const { secret, offset } of this.#blocks.get(hit[0].slice(0, length)) ?? []) {
          const origin = hit.index - offset;
          let [from, to] = [offset, offset];
          while (from > 0 && secret[from - 1] === text[origin + from - 1]) from--;
          while (to < secret.length && secret[to] === text[origin + to]) to++;
          if (to - from >= Math.min(FRAGMENT, secret.length)) runs.push([origin + from, origin + to]);
        }
      }
    }
    let result = '';
    for (const [from, to] of runs.sort((a, b) => a[0] - b[0])) {
      result += text.slice(result.length, Math.max(from, result.length));
      result += '*'.repeat(Math.max(0, to - result.length));
    }
    return result + text.slice(result.length);
  }
}
