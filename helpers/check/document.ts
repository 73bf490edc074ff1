// A skill, a command or a sub-agent as its file gives it.
import { createRequire } from 'node:module';
import * as TOML from 'smol-toml';
import type * as Yaml from 'yaml';
import { textIn } from '../files/paths.js';
import { asObject, asString, type JsonObject, messageOf } from '../text/json.js';

const require = createRequire(import.meta.url);

export interface PartDocument {
  fields: JsonObject;
  /** Words of its body that no CLI changes, by which it is known in a request. Empty for a body with none. */
  sample: string;
  /** Why its front matter cannot be read. */
  fault?: string;
  /** The only fault is a colon in a value without quotes, which some CLIs put up with. */
  isSloppy?: boolean;
}

const SAMPLE_CHARACTERS = 80;
/** A CLI may cut a long text short. */
const OPENING_CHARACTERS = 500;

function sampleOf(body: string): string {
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

function fieldsIn(frontMatter: string): Pick<PartDocument, 'fields' | 'fault'> {
  try {
    return { fields: asObject((require('yaml') as typeof Yaml).parse(frontMatter, { logLevel: 'error' })) };
  } catch (error) {
    return {
      fields: {},
      fault: `its front matter is not valid YAML: ${messageOf(error).split('\n', 1).join().replace(/:$/, '')}`,
    };
  }
}

export function readDocument(file: string): PartDocument {
  const text = textIn(file);
  if (file.endsWith('.toml')) {
    try {
      const fields = TOML.parse(text);
      return { fields, sample: sampleOf(asString(fields['prompt'])) };
    } catch (error) {
      return {
        fields: {},
        sample: '',
        fault: `it is not valid TOML: ${messageOf(error).split('\n', 1).join()}`,
      };
    }
  }
  if (!text.startsWith('---')) return { fields: {}, sample: sampleOf(text) };
  // The first line stays, empty, so that a fault's line is that of the file.
  const [, frontMatter, body = ''] = /^--- *(\n[^]*?)^--- *$([^]*)/m.exec(text) ?? [];
  if (frontMatter === undefined)
    return { fields: {}, sample: '', fault: 'its front matter has no closing ---' };
  const strict = fieldsIn(frontMatter);
  if (!strict.fault) return { ...strict, sample: sampleOf(body) };
  const quoted = fieldsIn(
    frontMatter.replace(
      /^([\w-]+): +(\p{L}.*: .*)$/gmu,
      (_, key: string, value: string) => `${key}: ${JSON.stringify(value)}`,
    ),
  );
  return { fields: quoted.fields, sample: sampleOf(body), fault: strict.fault, isSloppy: !quoted.fault };
}
