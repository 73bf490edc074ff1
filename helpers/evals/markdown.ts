import { parseYaml } from '../files/data.js';
import type { Field } from '../files/field.js';
import { FileError } from '../files/file-error.js';
import { splitFrontMatter } from '../files/front-matter.js';
import { readSource } from '../files/text.js';

/** A prompt, a grader or a mock of `claude plugin eval`. Empty lines may come before its front matter. */
export function readMarkdown(file: string): { field: Field; body: string } {
  const {
    head = '',
    body,
    isUnclosed,
  } = splitFrontMatter(readSource(file).replace(/^(\s*)(---.*\n)/, '$2$1'));
  if (isUnclosed) throw new FileError(file, 1, 'the front matter has no closing ---.');
  return { field: parseYaml(file, head), body: body.trim() };
}
