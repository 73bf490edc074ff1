import path from 'node:path';
import { spellingsOf } from './suite-names.js';

/** A shorter value is a placeholder such as `dummy`, and masking it would garble ordinary output. */
const SHORTEST_KEY = 8;
const WHOLE_NUMBER = /^(\d+|\d{1,3}(_\d{3})+|\d{1,3}(,\d{3})+)$/;
const DOLLARS = /^\$?(\d+(?:\.\d*)?|\.\d+)$/;
const SWITCH_VALUES = new Map([
  ['1', true],
  ['true', true],
  ['0', false],
  ['false', false],
]);

/** Reads environment variables by their general names. A bad value throws, under the name that it was set by. */
export class Variables {
  constructor(private readonly env: NodeJS.ProcessEnv) {}

  /** The name by which a variable is set, or its general one when it is not. */
  spelling(name: string): string {
    return spellingsOf(name).find((spelling) => this.env[spelling]?.trim()) ?? name;
  }

  /** An empty value is unset. */
  text(name: string): string | undefined {
    return this.env[this.spelling(name)]?.trim() || undefined;
  }

  path(name: string): string | undefined {
    const value = this.text(name);
    return value && path.resolve(value);
  }

  isOn(name: string): boolean {
    return (
      SWITCH_VALUES.get(this.text(name)?.toLowerCase() ?? '0') ?? this.#refuse(name, '1, true, 0 or false')
    );
  }

  count(name: string): number | undefined {
    const given = this.text(name);
    if (given === undefined) return undefined;
    const value = Number(given.replace(/[_,]/g, ''));
    if (WHOLE_NUMBER.test(given) && Number.isSafeInteger(value)) return value;
    return this.#refuse(name, 'a whole number, such as 50000, 50_000 or 50,000');
  }

  dollars(name: string): number | undefined {
    const given = this.text(name);
    if (given === undefined) return undefined;
    return Number(DOLLARS.exec(given)?.[1] ?? this.#refuse(name, 'an amount in dollars, such as 5 or 0.50'));
  }

  oneOf<Value extends string>(name: string, values: readonly Value[]): Value | undefined {
    const given = this.text(name)?.toLowerCase();
    if (given === undefined) return undefined;
    return values.find((known) => known === given) ?? this.#refuse(name, `one of ${values.join(', ')}`);
  }

  /** `url` is the variable's value, completed where it may leave parts out. */
  address(name: string, url: string): string {
    if (/^https?:\/\//i.test(url) && URL.canParse(url)) return url.replace(/\/+$/, '');
    return this.#refuse(name, 'a URL such as http://localhost:8080');
  }

  /** Those of the variables that are set. */
  pick(names: Iterable<string>): Record<string, string> {
    return Object.fromEntries(
      [...names].flatMap((name) => (this.text(name) ? [[name, this.text(name) ?? '']] : [])),
    );
  }

  /** The values of the variables that hold a real key. */
  keys(names: Iterable<string>): string[] {
    return Object.values(this.pick(names)).filter((key) => key.length >= SHORTEST_KEY);
  }

  #refuse(name: string, wanted: string): never {
    const spelling = this.spelling(name);
    throw new Error(`${spelling} is "${this.env[spelling]}". Set it to ${wanted}, or leave it empty.`);
  }
}

/** `feature-no-hang` as it is spelled inside a variable's name: `FEATURE_NO_HANG`. */
export function variablePart(name: string): string {
  return name
    .toUpperCase()
    .replace(/[^\p{L}\p{N}]+/gu, '_')
    .replace(/^_|_$/g, '');
}
