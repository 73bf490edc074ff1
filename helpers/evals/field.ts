// An eval file's data, in which each value knows its line.
import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import jsonc, { type ParseError } from 'jsonc-parser';
import type * as Yaml from 'yaml';
import { is, kind, type Kind } from '../text/check.js';
import { asObject, messageOf } from '../text/json.js';
import { shorten } from '../text/pattern.js';
import { readRegularFile } from '../files/regular-file.js';
import { decode, utf16Of } from '../files/text.js';
import { CaseError } from '../files/located.js';

const require = createRequire(import.meta.url);

type Path = (string | number)[];

interface Source {
  file: string;
  text: string;
  offsetOf(at: Path): number | undefined;
}

const PROSE = kind('a text', (value) => typeof value === 'string' && value.trim() !== '');
const LIST = kind('a list', Array.isArray);
const MAP = kind('a set of keys with values', (value) => is.object.accepts(value));

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

/** One value of a file. A key that is missing or empty is a field too, at the line of what should hold it. */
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
    const offsets = this.at.map((_, end) => this.source.offsetOf(this.at.slice(0, end + 1)));
    return lineAt(this.source.text, offsets.findLast((offset) => offset !== undefined) ?? 0);
  }

  get isSet(): boolean {
    return this.value !== undefined;
  }

  get keys(): string[] {
    return Object.keys(this.optional<object>(MAP) ?? {});
  }

  /** The first of these keys that is set. */
  get(key: string, ...others: string[]): Field {
    const own = asObject(this.optional(MAP));
    const found = [key, ...others].find((name) => Object.hasOwn(own, name) && own[name] !== null);
    return new Field(this.source, found && own[found], [...this.at, found ?? key]);
  }

  items(): Field[] {
    const items = this.optional<unknown[]>(LIST) ?? [];
    return items.map((item, index) => new Field(this.source, item, [...this.at, index]));
  }

  required<T>(wanted: Kind): T {
    if (wanted.accepts(this.value)) return this.value as T;
    const key = this.at.at(-1);
    const what = typeof key === 'string' ? `"${key}"` : key === undefined ? 'the file' : `item ${key + 1}`;
    const given = this.isSet ? shorten(JSON.stringify(this.value), 60) : 'missing';
    return this.refuse(`${what} must be ${wanted.wanted}, but it is ${given}.`);
  }

  optional<T>(wanted: Kind): T | undefined {
    return this.isSet ? this.required<T>(wanted) : undefined;
  }

  text(): string {
    return this.required<string>(PROSE).replaceAll('\r\n', '\n');
  }

  /** A misspelt key would leave a check out in silence. */
  allowOnly(known: string[]): void {
    const unknown = this.keys.find((key) => !known.includes(key));
    if (unknown === undefined) return;
    this.get(unknown).refuse(`the key "${unknown}" is unknown here. The keys are: ${known.join(', ')}.`);
  }

  refuse(problem: string): never {
    throw new CaseError(this.file, this.line, problem);
  }
}

export function readText(file: string): string {
  const bytes = readRegularFile(file);
  const text = decode(bytes).replace(/\r\n?/g, '\n');
  if (utf16Of(bytes) || (isUtf8(bytes) && !bytes.includes(0))) return text;
  const offset = Math.max(text.indexOf('\uFFFD'), 0);
  throw new CaseError(file, lineAt(text, offset), 'the file is not UTF-8. Save it in that encoding.');
}

function fromJson(file: string, text: string): Field {
  const errors: ParseError[] = [];
  const tree = jsonc.parseTree(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (error || !tree) {
    const cause = error ? jsonc.printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&') : 'no value';
    throw new CaseError(file, lineAt(text, error?.offset ?? 0), `not valid JSON: ${cause.toLowerCase()}.`);
  }
  const offsetOf = (at: Path): number | undefined => jsonc.findNodeAtLocation(tree, at)?.offset;
  return new Field({ file, text, offsetOf }, jsonc.getNodeValue(tree));
}

function fromYaml(file: string, text: string): Field {
  const yaml = require('yaml') as typeof Yaml;
  const document = yaml.parseDocument(text, { logLevel: 'error', merge: true, prettyErrors: false });
  const invalid = (offset: number, cause: string): Error =>
    new CaseError(file, lineAt(text, offset), `not valid YAML: ${cause}.`);
  const [error] = document.errors;
  if (error) throw invalid(error.pos[0], error.message);
  const offsetOf = (at: Path): number | undefined => {
    const node = document.getIn(at, true);
    return yaml.isNode(node) ? node.range?.[0] : undefined;
  };
  try {
    return new Field({ file, text, offsetOf }, document.toJS());
  } catch (cause) {
    throw invalid(0, messageOf(cause));
  }
}

/** A JSON or a YAML file. JSON may have comments and trailing commas. */
export function readData(file: string): Field {
  return (/\.json$/i.test(file) ? fromJson : fromYaml)(file, readText(file));
}

/** A Markdown file, with or without front matter. */
export function readMarkdown(file: string): { fields: Field; body: string } {
  const text = readText(file);
  const opening = /^\s*---[ \t]*\n/.exec(text)?.[0];
  if (!opening) return { fields: fromYaml(file, ''), body: text.trim() };
  const [, frontMatter, body = ''] = /^([^]*?)^---[ \t]*$([^]*)/m.exec(text.slice(opening.length)) ?? [];
  if (frontMatter === undefined) throw new CaseError(file, 1, 'the front matter has no closing ---.');
  return { fields: fromYaml(file, opening.replace(/[^\n]/g, '') + frontMatter), body: body.trim() };
}
