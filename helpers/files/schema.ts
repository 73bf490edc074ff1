// The shapes of data that people write. A schema's message completes "must be …". Build a schema inside a function,
// since the library is loaded on first use.
import type { GenericSchema, InferOutput, ObjectEntries, ObjectSchema } from 'valibot';
import { v } from '../libraries/lazy.js';
import { isObject, type JsonObject } from '../text/json.js';
import { isSlipFor, nearestNames } from '../text/pattern.js';

export type Schema<Output = unknown> = GenericSchema<unknown, Output>;

/** Keys and indexes that lead to a value. */
export type Path = (string | number)[];

/** The first place at which a value has not the wanted shape. */
export interface Mismatch {
  at: Path;
  /** Goes after the name of that place. */
  problem: string;
  /** The key itself is wrong, and not what it holds. */
  isKey: boolean;
  given: unknown;
}

const WANTED: Record<string, string> = {
  string: 'a string',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  function: 'a function',
  instance: 'a RegExp',
};

export const oneOf = <const Name extends string>(...names: Name[]): Schema<Name> =>
  v.picklist(names, `one of ${names.join(', ')}`);

export const prose = (): Schema<string> => v.pipe(v.string('a text'), v.regex(/\S/, 'a text'));

export function whole(least: number, most = Infinity): Schema<number> {
  const wanted = `a whole number from ${least}${most === Infinity ? '' : ` to ${most}`}`;
  return v.pipe(v.number(wanted), v.integer(wanted), v.minValue(least, wanted), v.maxValue(most, wanted));
}

/** The library's own objects take a list too. */
export const anyObject = (): Schema<JsonObject> => v.custom<JsonObject>(isObject, 'an object');

export const recordOf = <Item>(item: Schema<Item>): Schema<Record<string, Item>> =>
  v.pipe(anyObject(), v.record(v.string(), item));

/** Picks the keys that look like a misspelling of one of these. A plural is another word. */
export const typosOf =
  (...known: string[]) =>
  (key: string): boolean =>
    known.some((name) => isSlipFor(key, name) && key.replace(/s$/, '') !== name.replace(/s$/, ''));

/** An object with these keys. `refuses` picks among the others, by default all. */
export function fields<Entries extends ObjectEntries>(
  entries: Entries,
  refuses: (key: string) => boolean = () => true,
): Schema<InferOutput<ObjectSchema<Entries, undefined>>> {
  const known = Object.keys(entries);
  const isAllowed = v.check(
    (key: string) => known.includes(key) || !refuses(key),
    ({ input }) => `is unknown here; did you mean "${nearestNames(input, known, 1).join()}"?`,
  );
  return v.pipe(
    anyObject(),
    v.record(v.pipe(v.string(), isAllowed), v.unknown()),
    // A missing key then gets the message of its own schema.
    v.transform((given) => Object.fromEntries(known.map((key) => [key, given[key]]))),
    v.object<ObjectEntries>(entries),
  ) as Schema<InferOutput<ObjectSchema<Entries, undefined>>>;
}

/** The value as the schema reads it. `refuse` throws in the words of the caller. */
export function parseWith<Output>(
  schema: Schema<Output>,
  value: unknown,
  refuse: (mismatch: Mismatch) => never,
): Output {
  const result = v.safeParse(schema, value, {
    abortEarly: true,
    message: ({ type, expected }) => WANTED[type] ?? String(expected),
  });
  if (result.success) return result.output;
  const [{ path = [], message, input }] = result.issues;
  const isKey = path.at(-1)?.origin === 'key';
  const at = path.map(({ key }) => key as string | number);
  return refuse({ at, isKey, given: input, problem: isKey ? message : `must be ${message}` });
}
