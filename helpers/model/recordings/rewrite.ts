import { INPUT_FIELDS } from '../../protocols/answers/reader.js';
import { Digits, numberOf } from '../../text/exact-json.js';
import { isObject, parseJson } from '../../text/json.js';

/** Gives the new text for an old one. `field` is set inside a tool's input, to the name that the value has there. */
type Change = (text: string, field?: string) => string;

const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?$/i;
/** In valid JSON: a string, with the colon that makes it a name; or a number. */
const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|-?\d[\d.eE+-]*/g;

/** Arguments are JSON inside a string. They are changed value by value, so that escapes and spacing stay right. */
function inText(text: string, change: Change, field?: string): string {
  if (!/^\s*[[{]/.test(text) || parseJson(text) === undefined) return change(text, field);
  let name = '';
  return text.replace(TOKEN, (token, quoted?: string, colon: string = '') => {
    const old = quoted ? (JSON.parse(quoted) as string) : token;
    if (colon) name = old;
    const now = inText(old, change, colon ? '' : name);
    if (now === old) return token;
    return !quoted && NUMBER.test(now) ? now : JSON.stringify(now) + colon;
  });
}

/** A copy of a JSON value with `change` applied to each string, and in a tool's input to names and numbers too. */
export function rewrite<T>(value: T, change: Change, field?: string): T {
  if (typeof value === 'string') return inText(value, change, field) as T;
  if (typeof value === 'number' || value instanceof Digits) {
    if (field === undefined) return value;
    const now = change(value instanceof Digits ? value.text : String(value), field);
    return (NUMBER.test(now) ? numberOf(now) : now) as T;
  }
  if (Array.isArray(value)) return value.map((item: unknown) => rewrite(item, change, field)) as T;
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => {
      if (field !== undefined) return [change(name, ''), rewrite(item, change, name)];
      const isInput = INPUT_FIELDS.includes(name) && typeof item === 'object';
      return [name, rewrite(item, change, isInput ? '' : undefined)];
    }),
  ) as T;
}
