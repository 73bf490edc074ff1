// JSON, YAML and TOML. What does not parse throws a `FileError` at its line.
import path from 'node:path';
import type { ParseError } from 'jsonc-parser';
import { jsonc, toml, yaml } from '../libraries/lazy.js';
import { asObject, isObject, type JsonObject, messageOf } from '../text/json.js';
import { Field, type Source } from './field.js';
import { FileError, lineAt } from './file-error.js';
import { isRegularFile } from './regular-file.js';
import type { Path } from './schema.js';
import { readSource, readText, textIn } from './text.js';

/** Where the longest start of a path stands that `offsetOf` finds. */
export function nearestOffset(at: Path, offsetOf: (at: Path) => number | undefined): number {
  return at.map((_, end) => offsetOf(at.slice(0, end + 1))).findLast((offset) => offset !== undefined) ?? 0;
}

const sourceOf = (file: string, text: string, offsetOf: (at: Path) => number | undefined): Source => ({
  file,
  lineOf: (at) => lineAt(text, nearestOffset(at, offsetOf)),
});

/** It may have comments and trailing commas. */
function parseJsonc(file: string, text: string): Field {
  const errors: ParseError[] = [];
  const tree = jsonc.parseTree(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (error || !tree) {
    const cause = error ? jsonc.printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&') : 'no value';
    throw new FileError(file, lineAt(text, error?.offset ?? 0), `not valid JSON: ${cause.toLowerCase()}.`);
  }
  const source = sourceOf(file, text, (at) => jsonc.findNodeAtLocation(tree, at)?.offset);
  // The parser's own objects have no prototype.
  return new Field(source, structuredClone(jsonc.getNodeValue(tree)));
}

/** Under the schema `failsafe`, every value is text. */
export function parseYaml(file: string, text: string, schema: 'core' | 'failsafe' = 'core'): Field {
  const document = yaml.parseDocument(text, { logLevel: 'error', merge: true, prettyErrors: false, schema });
  const invalid = (offset: number, cause: string): Error =>
    new FileError(file, lineAt(text, offset), `not valid YAML: ${cause}.`);
  const [error] = document.errors;
  if (error) throw invalid(error.pos[0], error.message);
  const source = sourceOf(file, text, (at) => {
    const node = document.getIn(at, true);
    return yaml.isNode(node) ? node.range?.[0] : undefined;
  });
  source.keyLineOf = (at) => {
    const holder = document.getIn(at.slice(0, -1), true);
    const keys = yaml.isMap(holder) ? holder.items.map(({ key }) => key).filter(yaml.isScalar) : [];
    const range = keys.find(({ value }) => String(value) === at.at(-1))?.range;
    return range ? lineAt(text, range[0]) : undefined;
  };
  try {
    return new Field(source, document.toJS());
  } catch (cause) {
    throw invalid(0, messageOf(cause));
  }
}

/** Its parser tells the line of a mistake, but not those of the values. */
function parseToml(file: string, text: string): Field {
  try {
    return new Field({ file, lineOf: () => 1 }, toml.parse(text));
  } catch (error) {
    const line = error instanceof toml.TomlError ? error.line : 1;
    throw new FileError(file, line, `not valid TOML: ${messageOf(error).split('\n', 1).join()}.`);
  }
}

const PARSERS: Record<string, typeof parseToml> = {
  '.toml': parseToml,
  '.yaml': parseYaml,
  '.yml': parseYaml,
};

/** By the file's name, and as JSON where that does not tell. */
export function parseData(file: string, text: string): Field {
  return (PARSERS[path.extname(file).toLowerCase()] ?? parseJsonc)(file, text);
}

export const readData = (file: string): Field => parseData(file, readSource(file));

/** The settings of another program. One that is missing or broken has none, and that program will say so. */
export function settingsIn(file: string): JsonObject {
  try {
    return asObject(parseData(file, textIn(file)).value);
  } catch {
    return {};
  }
}

/** A manifest, which must be plain JSON. `undefined` where there is no such file. A broken one throws. */
export function jsonIn(file: string): JsonObject | undefined {
  if (!isRegularFile(file)) return undefined;
  let value: unknown;
  try {
    value = JSON.parse(readText(file));
  } catch (error) {
    throw new Error(`${file} is not valid JSON: ${messageOf(error)}`, { cause: error });
  }
  if (isObject(value)) return value;
  throw new Error(`${file} must hold a JSON object.`);
}
