// JSON whose numbers keep their digits. `JSON.parse` rounds above 2^53, and turns `1.0` into `1`.
import type { Node } from 'jsonc-parser';
import { jsonc } from '../libraries/lazy.js';
import { isObject, parseJson } from './json.js';

/** A number that JavaScript would spell in another way than its JSON did. */
export class Digits {
  constructor(readonly text: string) {}
}

/** The number with this spelling. */
export function numberOf(text: string): number | Digits {
  return String(Number(text)) === text ? Number(text) : new Digits(text);
}

/** Any number but a short whole one. It also finds what only looks like one, inside a string. */
const ODD_NUMBER = /(?:^|[:,[])\s*((?:-0|-?\d+[.eE]|-?\d{16})[\d.eE+-]*)\s*(?=[,\]}]|$)/g;

function losesDigits(text: string): boolean {
  for (const [, number = ''] of text.matchAll(ODD_NUMBER))
    if (numberOf(number) instanceof Digits) return true;
  return false;
}

/** Like `parseJson`, with `Digits` for each number that needs them. */
export function parseExact(text: string): unknown {
  return withDigits(parseJson(text), text);
}

/** The same, for one who already has the `value` that `parseJson` gives for this text. */
export function withDigits(value: unknown, text: string): unknown {
  if (value === undefined || !losesDigits(text)) return value;
  const valueOf = (node: Node | undefined): unknown => {
    const { type, offset = 0, length = 0, children = [] } = node ?? {};
    if (type === 'number') return numberOf(text.slice(offset, offset + length));
    if (type === 'array') return children.map(valueOf);
    if (type !== 'object') return node?.value;
    return Object.fromEntries(
      children.map((field) => (field.children ?? []).map(valueOf) as [string, unknown]),
    );
  };
  return valueOf(jsonc.parseTree(text));
}

/** Like `JSON.stringify`, for a value that may hold `Digits`. */
export function stringifyExact(value: unknown): string {
  if (value instanceof Digits) return value.text;
  if (Array.isArray(value)) return `[${value.map(stringifyExact).join(',')}]`;
  if (!isObject(value)) return JSON.stringify(value ?? null);
  const fields = Object.entries(value).filter(([, item]) => item !== undefined);
  return `{${fields.map(([name, item]) => `${JSON.stringify(name)}:${stringifyExact(item)}`).join(',')}}`;
}
