import { isObject } from './json.js';

const DEEPEST = 100;

/** `next`, with each part that equals the one at its place in `before` replaced by that. Equal values give `before`. */
export function share<T>(next: T, before: unknown, depth = 0): T {
  // Of two equal strings the earlier is returned, which frees the other.
  if (next === before) return before as T;
  if (depth > DEEPEST) return next;
  if (Array.isArray(next) && Array.isArray(before)) {
    const items = next.map((item: unknown, index) => share(item, before[index], depth + 1));
    const same = items.length === before.length && items.every((item, index) => item === before[index]);
    return (same ? before : items) as T;
  }
  if (!isObject(next) || !isObject(before)) return next;
  const keys = Object.keys(next);
  const earlierKeys = Object.keys(before);
  const values = keys.map((key) => share(next[key], before[key], depth + 1));
  const same =
    keys.length === earlierKeys.length &&
    keys.every((key, index) => key === earlierKeys[index] && values[index] === before[key]);
  return (same ? before : Object.fromEntries(keys.map((key, index) => [key, values[index]]))) as T;
}
