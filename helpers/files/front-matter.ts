import { asObject, type JsonObject } from '../text/json.js';
import { parseYaml } from './data.js';
import type { FileError } from './file-error.js';

/**
 * Takes a Markdown text apart. `head` is the front matter, after an empty line in the place of its opening, so that
 * its lines are those of the file. Hugo and others put TOML between `+++`.
 */
export function splitFrontMatter(text: string): { head?: string; body: string; isUnclosed: boolean } {
  const [all, , head] = /^(---|\+\+\+)[ \t]*(\r?\n[^]*?)^\1[ \t]*$/my.exec(text) ?? [];
  return { head, body: text.slice(all?.length), isUnclosed: !all && /^---[ \t]*\r?\n/.test(text) };
}

/** A skill, a command or a sub-agent, read as leniently as any CLI does. */
export interface Document {
  fields: JsonObject;
  body: string;
  /** Why its front matter cannot be read. */
  fault?: string;
}

function fieldsIn(head: string): Pick<Document, 'fields' | 'fault'> {
  try {
    return { fields: asObject(parseYaml('', head).value) };
  } catch (error) {
    const { problem, line } = error as FileError;
    return { fields: {}, fault: `its front matter is ${problem.slice(0, -1)} at line ${line}` };
  }
}

export function parseDocument(text: string): Document {
  const { head = '', body, isUnclosed } = splitFrontMatter(text.replaceAll('\r\n', '\n'));
  if (isUnclosed) return { fields: {}, body: '', fault: 'its front matter has no closing ---' };
  const { fields, fault } = fieldsIn(head);
  if (!fault) return { fields, body };
  // Some CLIs put up with a colon in a value without quotes.
  const quote = (_: string, key: string, value: string): string => `${key}: ${JSON.stringify(value)}`;
  const quoted = fieldsIn(head.replace(/^([\w-]+): +(\p{L}.*: .*)$/gmu, quote));
  // Where that is not all, the lines that are sound by themselves still tell its name.
  const lines = quoted.fault ? head.match(/^[\w-]+:.*/gm)?.map((line) => fieldsIn(line).fields) : [];
  return { fields: Object.assign(quoted.fields, ...(lines ?? [])) as JsonObject, body, fault };
}
