import { FileError } from '../files/file-error.js';
import { isObject, mapStrings, messageOf } from '../text/json.js';
import type { Pattern } from '../text/pattern.js';
import type { Located } from './findings.js';
import { parseBlock } from './syntax.js';

/** What `{{name}}` stands for: a text, or the first group of a RegExp in the first tool result that has it. */
export type Values = Record<string, Pattern>;

const PLACEHOLDER = /{{\s*([^{}\s][^{}\n]*?)\s*}}/g;

/** `/…/flags` as a RegExp without `g`, which changes nothing here, and `undefined` for any other text. */
export function toRegExp(text: string): RegExp | undefined {
  const found = /^\/(.+)\/([gimsu]*)$/s.exec(text);
  return found?.[1] ? new RegExp(found[1], found[2]?.replace('g', '')) : undefined;
}

export function valuesIn({ file, values }: { file: string; values: Located[] }): Values {
  return Object.fromEntries<Pattern>(
    values.flatMap((block) => {
      // As a number, 1.10 would be searched for as 1.1.
      const given = parseBlock(file, block, 'failsafe');
      try {
        if (!isObject(given)) throw new Error('it must be lines such as `id: /id (\\w+)/`');
        return Object.entries(given).map(([name, value]): [string, Pattern] => {
          if (typeof value !== 'string') throw new Error(`"${name}" needs a text; put it in quotes`);
          if (/^\/.*\\.*\/[a-z]+$/is.test(value) && !toRegExp(value))
            throw new Error(`"${name}" has flags other than g, i, m, s and u`);
          return [name, toRegExp(value) ?? value];
        });
      } catch (error) {
        throw new FileError(file, block.line, `the values block is wrong: ${messageOf(error)}.`);
      }
    }),
  );
}

/** The names in `{{…}}` that `fill` would leave as they are, those within the values that it uses included. */
export function unknownNames(text: string, values: Values): string[] {
  return [...text.matchAll(PLACEHOLDER)].flatMap(([, name = '']) => {
    if (!Object.hasOwn(values, name)) return [name];
    const value = values[name];
    return typeof value === 'string' ? unknownNames(value, { ...values, [name]: '' }) : [];
  });
}

/** Fills in each `{{name}}` that `values` has. Throws when no tool result holds one. */
export function fill<T>(template: T, values: Values, toolResults: string[]): T {
  return mapStrings(template, (text) =>
    text.replace(PLACEHOLDER, (whole, name: string) => {
      const value = Object.hasOwn(values, name) ? values[name] : undefined;
      if (value === undefined) return whole;
      if (typeof value === 'string') return fill(value, { ...values, [name]: /(?!)/ }, toolResults);
      // A copy has no position left from an earlier search.
      const found = toolResults.map((result) => new RegExp(value).exec(result)).find(Boolean);
      if (!found) throw new Error(`{{${name}}} has no value: no tool result matches ${String(value)}`);
      return found[1] ?? found[0];
    }),
  );
}
