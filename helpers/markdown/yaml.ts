import { createRequire } from 'node:module';
import type * as Yaml from 'yaml';
import { CaseError, type Located } from '../files/located.js';

const require = createRequire(import.meta.url);

/** The YAML in a fenced block. A mistake is reported at its line in the case. Under `failsafe`, all is text. */
export function parseBlock(
  file: string,
  { text, line }: Located,
  schema: 'core' | 'failsafe' = 'core',
): unknown {
  const document = (require('yaml') as typeof Yaml).parseDocument(text, { logLevel: 'silent', schema });
  const [error] = document.errors;
  if (!error) return document.toJS();
  throw new CaseError(
    file,
    line + (error.linePos?.[0].line ?? 0),
    `the block is not valid YAML: ${error.message.split(' at line')[0]}.`,
  );
}
