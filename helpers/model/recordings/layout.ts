import { Digits, stringifyExact } from '../../text/exact-json.js';
import { isObject } from '../../text/json.js';

/** What a reader passes over takes few lines: each value this many levels below such a field is on one. */
const LEVELS: Record<string, number> = {
  choice: 0,
  usage: 0,
  asked: 0,
  priced: 0,
  wire: 2,
  installed: 1,
  repeated: 2,
  take: 0,
};

/** JSON for a diff: a line for each field of an answer, and one for each event of its wire. */
export function layOut(value: unknown, indent = '', levels = Infinity, isInput = false): string {
  const isList = Array.isArray(value);
  if (levels === 0 || value instanceof Digits || !(isList || isObject(value))) return stringifyExact(value);
  const lines = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(([name, item]) => {
      const own = !isInput && levels === Infinity && Object.hasOwn(LEVELS, name) ? LEVELS[name] : undefined;
      const text = layOut(item, `${indent}  `, own ?? levels - 1, isInput || name === 'input');
      return `${indent}  ${isList ? '' : `${JSON.stringify(name)}: `}${text}`;
    });
  const [open, close] = isList ? '[]' : '{}';
  return lines.length > 0 ? `${open}\n${lines.join(',\n')}\n${indent}${close}` : `${open}${close}`;
}
