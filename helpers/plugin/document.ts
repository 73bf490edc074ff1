// A skill, a command or a sub-agent as its file gives it.
import { readData } from '../files/data.js';
import { FileError } from '../files/file-error.js';
import { type Document, parseDocument } from '../files/front-matter.js';
import { readText } from '../files/text.js';
import { asObject, asString } from '../text/json.js';

interface PartDocument extends Document {
  /** Words of its body that no CLI changes, by which it is known in a request. Empty for a body with none. */
  sample: string;
}

const SAMPLE_CHARACTERS = 80;
/** A CLI may cut a long text short. */
const OPENING_CHARACTERS = 500;

export function sampleOf(body: string): string {
  const fixed = body.replace(/```[^]*?```|<!--[^]*?-->|!`[^`]*`|[!@]?\{+[^}]*\}+|[$@][\w./[\]-]+/g, '\n');
  const runs =
    fixed
      .trimStart()
      .slice(0, OPENING_CHARACTERS)
      .match(/[\p{L}\p{N}][\p{L}\p{N}, ]*[\p{L}\p{N}]/gu) ?? [];
  return runs
    .reduce((longest, run) => (run.length > longest.length ? run : longest), '')
    .slice(0, SAMPLE_CHARACTERS);
}

function readToml(file: string): Document {
  try {
    const fields = asObject(readData(file).value);
    return { fields, body: asString(fields['prompt']) };
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    return { fields: {}, body: '', fault: `it is ${error.problem.slice(0, -1)}` };
  }
}

export function readDocument(file: string): PartDocument {
  const document = file.endsWith('.toml') ? readToml(file) : parseDocument(readText(file));
  return { ...document, sample: sampleOf(document.body) };
}
