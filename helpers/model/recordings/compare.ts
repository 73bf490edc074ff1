import { shorten } from '../../text/pattern.js';
import type { Step } from './format.js';

/** Ids that a tool makes up. A model may repeat one in a later call, so replay carries the new one over. */
const RANDOM_ID =
  /(?<![0-9a-z])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\d*[a-f])[0-9a-f]{6,}|\d{8,})(?![0-9a-z])/gi;

/** What differs between two runs of the same test: dates, times, durations, process ids and ids. */
const VOLATILE = [
  /\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z| ?[+-]\d\d:?\d\d)?)?/g,
  /\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\w*,? +)?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\w* +\d\d?\b/g,
  /\b\d\d?:\d\d(?::\d\d(?:\.\d+)?)?\b/g,
  /\b\d+(?:\.\d+)? ?(?:ms|s|secs?|seconds?)\b/g,
  /\b(?:pid|pgid|chunk id|duration_ms|token count)\W{1,3}\w+/gi,
  RANDOM_ID,
];

const textOf = (step: Step | undefined): string => {
  if (!step || 'model' in step) return '';
  return 'user' in step ? step.user : step.toolResult;
};

const kindOf = (step: Step | undefined): string => Object.keys(step ?? { end: true })[0] ?? '';

export class StepComparer {
  readonly #ignored: RegExp[];

  constructor(ignore: RegExp[] = []) {
    this.#ignored = [
      ...ignore.map((pattern) => new RegExp(pattern, `${pattern.flags.replace('g', '')}g`)),
      ...VOLATILE,
    ];
  }

  /** How many of the steps `now` are as recorded, from the start. The model's own steps always are. */
  agreement(recorded: Step[], now: Step[]): number {
    const differs = now.findIndex(
      (step, index) =>
        kindOf(step) !== kindOf(recorded[index]) || this.#stable(step) !== this.#stable(recorded[index]),
    );
    return differs === -1 ? now.length : differs;
  }

  /** Both sides of a difference, from just before the first character in which they differ. */
  difference(recorded: Step | undefined, now: Step | undefined): [string, string][] {
    const [before, after] = [this.#stable(recorded), this.#stable(now)];
    let same = 0;
    while (same < before.length && before[same] === after[same]) same++;
    const from = Math.max(0, same - 60);
    const show = (step: Step | undefined, text: string): string => {
      if (!step) return 'nothing more';
      return 'model' in step
        ? 'an answer of the model'
        : `${kindOf(step)} ${JSON.stringify((from > 0 ? '…' : '') + shorten(text.slice(from), 240))}`;
    };
    return [
      ['recorded', show(recorded, before)],
      ['now', now ? show(now, after) : 'a request for an answer'],
    ];
  }

  #stable(step: Step | undefined): string {
    return this.#ignored.reduce(
      (text, pattern) => text.replace(pattern, '*'),
      textOf(step).replaceAll('\r\n', '\n'),
    );
  }
}

/** Each recorded id with the one that stands in its place now. */
export function changedIds(recorded: Step[], now: Step[]): [string, string][] {
  return now.flatMap((step, index) => {
    const [before, after] = [recorded[index], step].map((one) => textOf(one).match(RANDOM_ID) ?? []);
    if (!before || before.length !== after?.length) return [];
    return before.map((id, at): [string, string] => [id, after[at] ?? id]);
  });
}
