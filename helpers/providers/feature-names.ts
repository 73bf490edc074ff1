import { levenshtein } from '../libraries/lazy.js';

const FEATURES = [
  ...['skills', 'edit', 'mcp', 'subagents', 'askUser', 'permissions', 'plan', 'resume', 'attach', 'images'],
  ...['compact', 'hooks', 'commandHooks', 'retries', 'streaming', 'files'],
];

/** Ours, and those that users have made up for the `lacks` of their providers. */
export const knownFeatures = new Set(FEATURES);

/** The feature of ours that this name misses by a letter. */
export function misspeltFeature(name: string): string | undefined {
  if (FEATURES.includes(name)) return undefined;
  return FEATURES.find((feature) => levenshtein.distance(feature.toLowerCase(), name.toLowerCase()) <= 1);
}
