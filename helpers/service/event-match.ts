import { inspect } from 'node:util';
import { check, is, kind } from '../text/check.js';
import { asObject, isObject, type JsonObject } from '../text/json.js';

/** A message's JSON object, with a `type`. Any other message is `{ type, data }`. */
export type ServiceEvent = JsonObject & { type: string };

/** A type, some of an event's fields, or a function. */
export type EventMatch = string | JsonObject | ((event: ServiceEvent) => boolean);

/** JSON holds nothing else, so a match with anything else in it can never hold. */
function isComparable(value: unknown): boolean {
  if (Array.isArray(value)) return value.every(isComparable);
  if (is.object.accepts(value)) return Object.values(value as object).every(isComparable);
  return (
    value === null || value instanceof RegExp || !['object', 'function', 'symbol'].includes(typeof value)
  );
}

export const EVENT_MATCH = kind(
  "an event's type, an object with some of its fields, such as { type: /^tool/ }, or a function that is not async",
  (value) => {
    if (typeof value === 'function') return value.constructor.name !== 'AsyncFunction';
    return is.text.accepts(value) || (is.object.accepts(value) && isComparable(value));
  },
);

/** An object holds when the fields that it names do, and a list when it is the same item by item. */
function holds(value: unknown, wanted: unknown, whole = false): boolean {
  if (wanted instanceof RegExp) return typeof value === 'string' && value.search(wanted) !== -1;
  if (Array.isArray(wanted)) {
    const sameLength = Array.isArray(value) && value.length === wanted.length;
    return sameLength && wanted.every((item, index) => holds(value[index], item, true));
  }
  if (!isObject(wanted)) return value === wanted;
  const fields = Object.keys(whole ? { ...asObject(value), ...wanted } : wanted);
  if (fields.length === 0) return isObject(value);
  return fields.every((field) => holds(asObject(value)[field], wanted[field], whole));
}

export function isEvent(event: ServiceEvent, match: EventMatch): boolean {
  if (typeof match !== 'function') return holds(event, typeof match === 'string' ? { type: match } : match);
  const answer: unknown = match(event);
  check(
    "The answer of an event's function",
    answer,
    kind('true or false', () => !(answer instanceof Promise)),
  );
  return !!answer;
}

export const describeEventMatch = (match: EventMatch | EventMatch[]): string =>
  inspect(match, { breakLength: Infinity, depth: 5 });
