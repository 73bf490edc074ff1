import { isObject } from './json.js';

const DEEPEST = 100;

/** `next`, with each part that equals the one at its place in `before` replaced by that. Equal values give `before`. */
export function share<T>(next: T, before: unknown, depth = 0): T {
  // Of two equal strings the earlier is returned, which frees the other.
  if (isEqual(next, before, depth)) return before as T;
  if (depth > DEEPEST) return next;
  if (Array.isArray(next) && Array.isArray(before))
    return next.map((item: unknown, index) => share(item, before[index], depth + 1)) as T;
  if (!isObject(next) || !isObject(before)) return next;
  return Object.fromEntries(
    Object.keys(next).map((key) => [key, share(next[key], before[key], depth + 1)]),
  ) as T;
}

/** It runs over every message of every request, so it leaves little garbage, unlike the one in node:util. */
function isEqual(a: unknown, b: unknown, depth: number): boolean {
  if (a === b) return true;
  if (depth > DEEPEST) return false;
  if (Array.isArray(a) && Array.isArray(b)) {
    if (a.length !== b.length) return false;
    for (let index = 0; index < a.length; index++) if (!isEqual(a[index], b[index], depth + 1)) return false;
    return true;
  }
  if (!isObject(a) || !isObject(b)) return false;
  const keys = Object.keys(b);
  let index = 0;
  for (const key in a) if (key !== keys[index++] || !isEqual(a[key], b[key], depth + 1)) return false;
  return index === keys.length;
}
