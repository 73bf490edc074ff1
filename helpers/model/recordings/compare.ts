// Holds a conversation against a recorded one.
import { stringifyExact } from '../../text/exact-json.js';
import { shorten } from '../../text/pattern.js';
import { type Answer, answerIn, type Step } from './format.js';
import { levelled } from './listings.js';
import type { Ids, Rules } from './rules.js';

/** How far a conversation is as recorded. */
interface Comparison {
  /** How many of its steps are, from the start. The model's own steps always are. */
  agreed: number;
  /** Where the texts of the next step part. */
  partAt: [number, number];
  ids: Ids;
  /** For choosing among recordings that all agree: how much of the model's steps is the same. */
  sameAnswers: number;
  /** Likewise: how many of the other steps are the same even in their noise. */
  sameTexts: number;
}

const textOf = (step: Step | undefined): string => {
  if (!step || 'model' in step) return '';
  return 'user' in step ? step.user : step.toolResult;
};

const kindOf = (step: Step | undefined): string => Object.keys(step ?? { end: true })[0] ?? '';

/** Clients change some of these before they send an answer back, so each counts by itself. */
const TRAITS: ((answer: Answer) => string)[] = [
  ({ text = '' }) => text.trim(),
  ({ calls = [] }) => calls.map(({ id }) => id).join(),
  ({ calls = [] }) => stringifyExact(calls.map((call) => call.input ?? call.arguments)),
];

/** `known` are the ids that have changed in the test's other conversations. */
export function compare(recorded: Step[], now: Step[], rules: Rules, known?: Ids): Comparison {
  const result: Comparison = { agreed: 0, partAt: [0, 0], ids: new Map(known), sameAnswers: 0, sameTexts: 0 };
  let isFromGit = false;
  let open: NonNullable<Answer['calls']> = [];
  for (const step of now) {
    const old = recorded[result.agreed];
    if (kindOf(step) !== kindOf(old)) break;
    const [before, after] = [answerIn(old), answerIn(step)];
    if (before && after) {
      result.sameAnswers += TRAITS.filter((trait) => trait(before) === trait(after)).length;
      isFromGit = /\bgit (?:log|rev-parse|rev-list|reflog|branch)\b/.test(stringifyExact(before.calls));
      open = [...(before.calls ?? [])];
    } else {
      const partAt = rules.compare(textOf(old), textOf(step), result.ids, isFromGit);
      // The results stand in the order of their calls.
      const call = 'toolResult' in step ? open.shift() : undefined;
      if (partAt) {
        const [one, other] = call
          ? [old, step].map((some) => levelled(rules.stable(textOf(some)), call))
          : [];
        if (!one || !other || rules.compare(one, other, result.ids, isFromGit)) return { ...result, partAt };
      }
      if (textOf(old) === textOf(step)) result.sameTexts++;
    }
    result.agreed++;
  }
  return result;
}

/** A step for an error message, from just before `at`. */
export function showStep(step: Step | undefined, rules: Rules, at = 0): string {
  if (!step) return 'nothing more';
  if ('model' in step) return 'an answer of the model';
  const from = Math.max(0, at - 60);
  const text = shorten(rules.stable(textOf(step)).slice(from), 240);
  return `${kindOf(step)} ${JSON.stringify((from > 0 ? '…' : '') + text)}`;
}

/** Those of the candidates that score highest. Of the scores of one, an earlier outweighs all later ones. */
export function best<T>(candidates: T[], scoresOf: (candidate: T) => number[]): T[] {
  const order = (a: number[], b: number[]): number =>
    a.map((score, at) => score - (b[at] ?? 0)).find(Boolean) ?? 0;
  const scores = candidates.map(scoresOf);
  const top = scores.reduce((a, b) => (order(a, b) >= 0 ? a : b), scores[0] ?? []);
  return candidates.filter((_, index) => order(scores[index] ?? [], top) === 0);
}
