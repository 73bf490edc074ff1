// How the texts of a recording are held against those of a run, and turned into those of the run.
import { everywhere } from '../../text/pattern.js';
import type { Answer, Step } from './format.js';
import { areIds, ASIDES, IDS, TIMES, UNCOMPARED, USER_NUMBER, WORD } from './noise.js';
import { Placeholders, type Places } from '../../workspace/placeholders.js';
import { rewrite } from './rewrite.js';

/** Each recorded id with the one that stands in its place now. */
export type Ids = Map<string, string>;

/** What each version of the format does in its own way. */
export interface Rules {
  /** Steps of this run, with placeholders. */
  hide(steps: Step[], places: Places): Step[];
  /** A recorded answer with the paths and ids of this run. */
  fill(answer: Answer, places: Places, ids: Ids): Answer;
  /** A text with `*` for its noise. */
  stable(text: string): string;
  /** Where each `stable` text has its first real difference, if anywhere. Adds the ids that have changed. */
  compare(recorded: string, now: string, ids: Ids, isFromGit: boolean): [number, number] | undefined;
}

/** A shorter id, such as the shell `1`, is also an ordinary number. It counts only where it is called an id. */
const UNMISTAKABLE = 3;
const SHORT_HASH = 7;
const CALLED_AN_ID = /(?:id|shell)\W{0,4}$/i;
const LEAD = 12;

/** The model may shorten a git hash, so the start of one counts too. */
function carrier(ids: Ids): (text: string, field?: string) => string {
  const hashes = new Map(
    [...ids]
      .filter(([old]) => /^[0-9a-f]{8,}$/.test(old))
      .map((pair) => [pair[0].slice(0, SHORT_HASH), pair]),
  );
  return (text, field = '') =>
    text.replace(WORD, (word, at: number) => {
      const now = ids.get(word);
      if (now === undefined) {
        const [long, longNow] = hashes.get(word.slice(0, SHORT_HASH)) ?? [];
        return long?.startsWith(word) && longNow ? longNow.slice(0, word.length) : word;
      }
      const lead = word === text ? field : text.slice(Math.max(0, at - LEAD), at);
      return word.length >= UNMISTAKABLE || CALLED_AN_ID.test(lead) ? now : word;
    });
}

/** The rules of the version that is written. */
export class CurrentRules implements Rules {
  readonly #ignored: RegExp[];
  /** Every request brings the whole conversation again. */
  readonly #read = new Map<string, { stable: string; found: string[][] }>();

  constructor(ignore: RegExp[] | undefined) {
    this.#ignored = (ignore ?? []).map((one) => everywhere(one));
  }

  hide(steps: Step[], places: Places): Step[] {
    return rewrite(steps, new Placeholders(places).hide);
  }

  fill({ usage, ...answer }: Answer, places: Places, ids: Ids): Answer {
    const [{ fill }, carry] = [new Placeholders(places), carrier(ids)];
    const user = String(process.getuid?.() ?? 0);
    const renew = (text: string, field?: string): string =>
      fill(ids.size > 0 ? carry(text, field) : text).replace(USER_NUMBER, user);
    return { ...rewrite(answer, renew), usage };
  }

  stable(text: string): string {
    return this.#reading(text).stable;
  }

  compare(recorded: string, now: string, ids: Ids, isFromGit: boolean): [number, number] | undefined {
    const partAt = this.#compare(recorded, now, ids, isFromGit);
    if (!partAt) return undefined;
    // An id that is all letters on one side shows as an id only in some places. Once known, it counts in all.
    const olds = new Map(
      [...ids].filter(([, id]) => id.length >= UNMISTAKABLE).map(([old, id]) => [id, old]),
    );
    const asRecorded = now.replace(WORD, (word) => olds.get(word) ?? word);
    return this.#compare(recorded, asRecorded, ids, isFromGit) && partAt;
  }

  #compare(recorded: string, now: string, ids: Ids, isFromGit: boolean): [number, number] | undefined {
    if (recorded === now) return undefined;
    const [before, after] = [this.#reading(recorded), this.#reading(now)];
    for (const [kind, olds] of before.found.entries()) {
      const news = after.found[kind] ?? [];
      for (const [at, old] of olds.length === news.length ? olds.entries() : []) {
        if (old !== news[at]) ids.set(old, news[at] ?? old);
        // A short id may be given out again.
        else if (old.length < UNMISTAKABLE) ids.delete(old);
      }
    }
    if (before.stable === after.stable) return undefined;

    const [olds = [], news = []] = [before, after].map(({ stable }) => stable.split(/([0-9a-z]+)/i));
    const at: [number, number] = [0, 0];
    for (let index = 0; index < Math.max(olds.length, news.length); index++) {
      const [old = '', word = ''] = [olds[index], news[index]];
      if (old !== word) {
        const isKnown = old.length >= UNMISTAKABLE && ids.get(old) === word;
        const lead = before.stable.slice(Math.max(0, at[0] - LEAD), at[0]);
        if (!isKnown && !areIds(old, word, lead, isFromGit)) return at;
        ids.set(old, word);
      }
      at[0] += old.length;
      at[1] += word.length;
    }
    return undefined;
  }

  /** `found` has the ids that each pattern took out. */
  #reading(text: string): { stable: string; found: string[][] } {
    const known = this.#read.get(text);
    if (known) return known;
    let stable = text.replaceAll('\r\n', '\n').replace(ASIDES, '');
    // In a question to the judge, each line of evidence has a mark before it.
    if (text.includes(UNCOMPARED)) stable = stable.replace(/^\| /gm, '');
    const take = (pattern: RegExp): string[] => {
      const matches = stable.match(pattern) ?? [];
      stable = stable.replace(pattern, '*');
      return matches;
    };
    const isId = (word: string): boolean => word.length > UNMISTAKABLE + 1 && /\d/.test(word);
    const own = this.#ignored.map((pattern) => (take(pattern).join(' ').match(WORD) ?? []).filter(isId));
    const found = [...own, ...IDS.map(take)];
    [...TIMES, USER_NUMBER].forEach(take);
    this.#read.set(text, { stable, found });
    return { stable, found };
  }
}
