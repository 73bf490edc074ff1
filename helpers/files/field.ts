import { asObject, isObject } from '../text/json.js';
import { shorten } from '../text/pattern.js';
import { FileError } from './file-error.js';
import { parseWith, type Path, prose, type Schema } from './schema.js';

/** A parsed file, which can tell where each of its values stands. */
export interface Source {
  file: string;
  /** Of the value, or where that is missing, of what should hold it. */
  lineOf(at: Path): number;
  /** Of the key that the path ends in, where its value may start on a later line. */
  keyLineOf?(at: Path): number | undefined;
}

/** One value of a file. A key that is missing or empty is a field too. */
export class Field {
  readonly value: unknown;

  constructor(
    private readonly source: Source,
    value: unknown,
    private readonly at: Path = [],
  ) {
    this.value = value ?? undefined;
  }

  get file(): string {
    return this.source.file;
  }

  get line(): number {
    return this.source.lineOf(this.at);
  }

  get isSet(): boolean {
    return this.value !== undefined;
  }

  get keys(): string[] {
    return Object.keys(asObject(this.value));
  }

  /** The first of these keys that is set. */
  get(key: string, ...others: string[]): Field {
    const own = isObject(this.value) ? this.value : {};
    const found = [key, ...others].find((name) => Object.hasOwn(own, name) && own[name] !== null);
    return new Field(this.source, found && own[found], [...this.at, found ?? key]);
  }

  items(): Field[] {
    const items: unknown[] = Array.isArray(this.value) ? this.value : [];
    return items.map((item, index) => new Field(this.source, item, [...this.at, index]));
  }

  /** Throws at the line of the first thing that does not fit. */
  parse<Output>(schema: Schema<Output>): Output {
    return parseWith(schema, this.value, ({ at, problem, isKey, given }) => {
      const wrong = new Field(this.source, given, [...this.at, ...at]);
      const key = wrong.at.at(-1);
      if (isKey)
        throw new FileError(
          this.file,
          this.source.keyLineOf?.(wrong.at) ?? wrong.line,
          `the key "${key}" ${problem}`,
        );
      const what = typeof key === 'string' ? `"${key}"` : key === undefined ? 'the file' : `item ${key + 1}`;
      const shown = wrong.isSet ? shorten(JSON.stringify(given), 60) : 'missing';
      return wrong.refuse(`${what} ${problem}, but it is ${shown}.`);
    });
  }

  text(): string {
    return this.parse(prose()).replaceAll('\r\n', '\n');
  }

  refuse(problem: string): never {
    throw new FileError(this.file, this.line, problem);
  }
}
