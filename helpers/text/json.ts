// Readers for JSON from outside: each gives the asked type, or its empty value.

/** A JSON object, whose fields may be anything. */
export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** An object as a literal or JSON makes it, and no instance of a class. */
export function isPlainObject(value: unknown): value is JsonObject {
  if (!isObject(value)) return false;
  // A runner's sandbox has an Object.prototype of its own.
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function asObjects(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

export function asString(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function asNumber(value: unknown): number {
  return typeof value === 'number' ? value : 0;
}

/** A copy with only these fields. */
export function pick<T extends object, Field extends keyof T>(from: T, ...fields: Field[]): Pick<T, Field> {
  return Object.fromEntries(
    Object.entries(from).filter(([field]) => fields.includes(field as Field)),
  ) as Pick<T, Field>;
}

/** A copy without the fields that are `undefined`. */
export function withoutUndefined<T>(from: Record<string, T | undefined>): Record<string, T> {
  return Object.fromEntries(
    Object.entries(from).filter((entry): entry is [string, T] => entry[1] !== undefined),
  );
}

/** The parsed text, or `undefined` when it is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A copy of a JSON value with `change` applied to every string in it. */
export function mapStrings<T>(value: T, change: (text: string) => string): T {
  if (typeof value === 'string') return change(value) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => mapStrings(item, change)) as T;
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)])) as T;
}

/** The strings in a JSON value; with `field`, only those under that name. What is in `seen` is passed over. */
export function stringsIn(value: unknown, field?: string, seen?: WeakSet<object>): string[] {
  const found: string[] = [];
  const visit = (item: unknown, name?: string): void => {
    if (typeof item === 'string' && (field === undefined || name === field)) found.push(item);
    if (typeof item !== 'object' || !item || seen?.has(item)) return;
    seen?.add(item);
    if (Array.isArray(item)) for (const inner of item) visit(inner);
    else for (const [key, inner] of Object.entries(item)) visit(inner, key);
  };
  visit(value);
  return found;
}

/** Each once, in the place of its first. Two are the same if their keys are as JSON. */
export function distinct<Item>(all: Item[], keyOf: (item: Item) => unknown = (item) => item): Item[] {
  return [...new Map(all.map((item) => [JSON.stringify(keyOf(item)), item])).values()];
}

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  // Node gives one with no message when a host has several addresses, as `localhost` has on macOS, and none answers.
  if (error instanceof AggregateError && !error.message) return error.errors.map(messageOf).join(', ');
  return error instanceof Error ? error.message : String(error);
}

export function mapValues<From, To>(
  record: Record<string, From>,
  change: (value: From) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}
