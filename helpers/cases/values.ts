import { isObject, mapStrings, messageOf } from '../text/json.js';
import type { Pattern } from '../text/pattern.js';
import { type Case, CaseError } from './parse.js';
import { parseBlock } from './yaml.js';

/** What `{{name}}` stands for: a text, or the first group of a RegExp in the first tool result that has it. */
export type Values = Record<string, Pattern>;

/** `/…/flags` as a RegExp, and `undefined` for any other text. */
export function toRegExp(text: string): RegExp | undefined {
  const found = /^\/(.+)\/([imsu]*)$/s.exec(text);
  return found?.[1] ? new RegExp(found[1], found[2]) : undefined;
}

export function valuesIn({ file, values }: Case): Values {
  return Object.fromEntries<Pattern>(
    values.flatMap((block) => {
      const given = parseBlock(file, block);
      try {
        if (!isObject(given)) throw new Error('it must be lines such as `id: /id (\\w+)/`');
        return Object.entries(given).map(([name, value]): [string, Pattern] => [
          name,
          toRegExp(String(value)) ?? String(value),
        ]);
      } catch (error) {
        throw new CaseError(file, block.line, `the values block is wrong: ${messageOf(error)}.`);
      }
    }),
  );
}

/** Fills in each `{{name}}` that `values` has. Throws when no tool result holds one. */
export function fill<T>(template: T, values: Values, toolResults: string[]): T {
  return mapStrings(template, (text) =>
    text.replace(/{{\s*([\w-]+)\s*}}/g, (whole, name: string) => {
      const value = Object.hasOwn(values, name) ? values[name] : undefined;
      if (value === undefined) return whole;
      if (typeof value === 'string') return fill(value, { ...values, [name]: /(?!)/ }, toolResults);
      const found = toolResults.map((result) => value.exec(result)).find(Boolean);
      if (!found) throw new Error(`{{${name}}} has no value: no tool result matches ${String(value)}`);
      return found[1] ?? found[0];
    }),
  );
}
