import path from 'node:path';
import { shorten, squeeze } from '../text/pattern.js';
import { describeDollars } from '../tokens/prices.js';
import type { Figures, GradedRun } from './result.js';

export const oneLine = (text: string, length: number): string => shorten(squeeze(text), length);

export const linkOutOf = (subject: string): string => `a link that leads outside ${path.basename(subject)}`;

/** The score, the tokens and the cost. A difference has signs. */
export function describeFigures(
  { score, tokens, cost }: Figures,
  isDifference = false,
): [string, string, string] {
  const sign = (value: number): string => (value < 0 ? '-' : isDifference && value > 0 ? '+' : '');
  return [
    sign(score) + Math.abs(score).toFixed(2),
    sign(Math.round(tokens)) + Math.abs(Math.round(tokens)).toLocaleString('en-US'),
    cost === null ? 'no price' : sign(cost) + describeDollars(Math.abs(cost)),
  ];
}

export function figuresLine(figures: Figures, isDifference = false): string {
  const [score, tokens, cost] = describeFigures(figures, isDifference);
  return `score ${score}, ${tokens} tokens and ${cost} a run`;
}

/** One line for each grader that a run has failed. */
export function missesOf({ graders, endedBy }: GradedRun): string[] {
  const misses = graders.filter(({ passed }) => !passed);
  return [
    ...misses.map(
      ({ name, scored, decides, reason }) => `${name}${scored || decides ? '' : ' (not scored)'}: ${reason}`,
    ),
    ...(endedBy === 'max_turns' && misses.length > 0 ? ['the agent was stopped at its limit of turns'] : []),
  ];
}
