// The one way in which arguments are checked. Playwright does not type-check specs, so every public entry does it.
import { inspect } from 'node:util';
import { isPlainObject } from './json.js';
import { nearestNames, shorten } from './pattern.js';

/** What a value may be. */
export interface Kind {
  /** Completes "must be …". */
  wanted: string;
  accepts(value: unknown): boolean;
}

/** The kind of each field of `T`. The compiler sees to it that no option is left out. */
export type Shape<T> = { [Field in keyof Required<T>]: Kind };

/** Takes what may be deliberate, and so is no error. */
export interface Doubter {
  addDoubt(message: string): void;
}

export function kind(wanted: string, accepts: (value: unknown) => boolean): Kind {
  return { wanted, accepts };
}

const isRegExp = (value: unknown): boolean => Object.prototype.toString.call(value) === '[object RegExp]';

/** Unlike a plain object, `process.env` is one too. */
const isDictionary = (value: unknown): value is object =>
  Object.prototype.toString.call(value) === '[object Object]';

export const is = {
  anything: kind('anything', () => true),
  string: kind('a string', (value) => typeof value === 'string'),
  /** An empty string is found in every text, and names nothing. */
  text: kind('a string with something in it', (value) => typeof value === 'string' && value !== ''),
  content: kind('a string or bytes', (value) => typeof value === 'string' || ArrayBuffer.isView(value)),
  boolean: kind('true or false', (value) => typeof value === 'boolean'),
  function: kind('a function', (value) => typeof value === 'function'),
  object: kind('an object', isPlainObject),
  regExp: kind('a RegExp', isRegExp),
  pattern: kind('a string or a RegExp', (value) => typeof value === 'string' || isRegExp(value)),
  /** A pattern that is searched for. `new RegExp(undefined)` is as empty as `''`. */
  needle: kind(
    'a string with something in it or a RegExp',
    (value) =>
      (typeof value === 'string' && value !== '') || (isRegExp(value) && (value as RegExp).source !== '(?:)'),
  ),
  /** A string that is compared whole, or a RegExp that is searched for. */
  expectation: kind('a string or a RegExp', (value): boolean => value === '' || is.needle.accepts(value)),
  integer: kind('a whole number', Number.isInteger),
  timeout: kind(
    'milliseconds, with 0 or Infinity for no limit',
    (value) => typeof value === 'number' && value >= 0,
  ),

  whole: (least: number, most = Infinity): Kind =>
    kind(
      `a whole number from ${least}${most === Infinity ? '' : ` to ${most}`}`,
      (value) => Number.isInteger(value) && Number(value) >= least && Number(value) <= most,
    ),
  oneOf: (...values: unknown[]): Kind =>
    kind(`one of ${values.map((value) => inspect(value)).join(', ')}`, (value) => values.includes(value)),
  either: (...kinds: Kind[]): Kind =>
    kind(kinds.map(({ wanted }) => wanted).join(', or '), (value) => kinds.some((one) => one.accepts(value))),
  listOf: (item: Kind): Kind =>
    kind(
      `a list in which each item is ${item.wanted}`,
      (value) => Array.isArray(value) && [...(value as unknown[])].every((one) => item.accepts(one)),
    ),
  recordOf: (item: Kind): Kind =>
    kind(
      `an object in which each value is ${item.wanted}`,
      (value) => isDictionary(value) && Object.values(value).every((one) => item.accepts(one)),
    ),
  instance: (type: { [Symbol.hasInstance](value: unknown): boolean }, wanted: string): Kind =>
    kind(wanted, (value) => value instanceof type),
  optional: (given: Kind): Kind => kind(given.wanted, (value) => value === undefined || given.accepts(value)),
};

/** A wrong value, for a message. It may be a secret in the wrong place, so only a short string is quoted. */
export function describeValue(value: unknown): string {
  if (value instanceof Promise) return 'a promise (is an await missing?)';
  if (typeof value === 'function') return 'a function';
  if (
    typeof value === 'object' &&
    value &&
    !isPlainObject(value) &&
    !Array.isArray(value) &&
    !isRegExp(value)
  )
    return `an instance of ${value.constructor.name}`;
  const hide = (item: unknown): unknown =>
    typeof item === 'string' && item.length > 11 ? `${item.slice(0, 3)}…` : item;
  const shown = Array.isArray(value)
    ? value.map(hide)
    : isPlainObject(value)
      ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, hide(item)]))
      : hide(value);
  return shorten(inspect(shown, { depth: 0, breakLength: Infinity, maxArrayLength: 10 }), 200);
}

/** `what` starts the message, as in `The text of type()`. */
export function check(what: string, value: unknown, wanted: Kind): void {
  if (!wanted.accepts(value)) {
    throw new TypeError(`${what} must be ${wanted.wanted}, but it is ${describeValue(value)}.`);
  }
}

const DICTIONARY = kind('an object', isDictionary);

/** Options may be left out or `undefined`. One of the wrong kind throws, and an unknown one is a doubt. */
export function checkOptions(
  caller: string,
  given: unknown,
  shape: Record<string, Kind>,
  doubter: Doubter,
): void {
  if (given === undefined) return;
  check(`The options of ${caller}`, given, DICTIONARY);
  for (const [name, value] of Object.entries(given as object)) {
    if (value === undefined) continue;
    const wanted = Object.hasOwn(shape, name) ? shape[name] : undefined;
    if (wanted) check(`The option ${name} of ${caller}`, value, wanted);
    else
      doubter.addDoubt(
        `The option "${name}" of ${caller} is unknown, and is ignored${suggestion(name, shape)}`,
      );
  }
}

/**
 * For an object that says what must hold. An unknown field would let anything pass, and so would having none that
 * is set. Returns the fields that are set.
 */
export function checkFields<Field extends string>(
  caller: string,
  given: unknown,
  shape: Record<Field, Kind>,
  { mayBeEmpty = false } = {},
): Field[] {
  const names = Object.keys(shape).join(', ');
  const what = `The argument of ${caller}`;
  check(what, given, kind(`an object with some of { ${names} }`, isPlainObject));
  const entries = Object.entries(given as object) as [Field, unknown][];
  for (const [name, value] of entries) {
    if (!Object.hasOwn(shape, name)) {
      throw new TypeError(
        `${caller} has no field "${name}"${suggestion(name, shape)} It takes some of { ${names} }.`,
      );
    }
    if (value !== undefined) check(`"${name}" in ${caller}`, value, shape[name]);
  }
  const set = entries.filter(([, value]) => value !== undefined).map(([name]) => name);
  if (set.length > 0 || mayBeEmpty) return set;
  throw new TypeError(`${what} must set some of { ${names} }, but it is ${describeValue(given)}.`);
}

/** For a method that returns a promise: a failed check rejects, and the promise of `work` is handed on as it is. */
export function rejecting<T>(work: () => Promise<T>): Promise<T> {
  try {
    return work();
  } catch (error) {
    return Promise.reject(error instanceof Error ? error : new Error(String(error)));
  }
}

function suggestion(name: string, shape: object): string {
  const [nearest] = nearestNames(name, Object.keys(shape), 1);
  return nearest ? `; did you mean "${nearest}"?` : '.';
}

/** The options of a call that only waits. */
export const WAIT_OPTIONS = { timeout: is.timeout };

/** A time limit under both of its names. */
export const TIME_LIMIT = { timeoutMs: is.timeout, timeout: is.timeout };
