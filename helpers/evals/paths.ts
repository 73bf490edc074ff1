// Keeps what an eval file names inside the folder that it tests.
import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../files/paths.js';
import type { Suite } from './case.js';
import type { Field } from '../files/field.js';

/** A path from the project, in its plainest spelling. `undefined` for one that leads out of it. */
export function projectPath(given: string): string | undefined {
  const file = path.posix.normalize(given.replaceAll('\\', '/'));
  return /^(\/|~\/|\.\.(\/|$)|[a-z]:)/i.test(file) ? undefined : file;
}

/** The same for a field, which is refused when it does. */
export const projectPathIn = (field: Field): string =>
  projectPath(field.text()) ?? field.refuse(`${field.text()} is outside the project. Give a path inside it.`);

/** The file or folder that a field names, from the first of `bases` that has it. It may be a link. */
export function pathIn(field: Field, bases: string[], { subject }: Suite): string {
  const given = field.text();
  const candidates = bases.map((base) => path.resolve(base, given.replaceAll('\\', '/')));
  const found = candidates.find((file) => isWithin(subject, file) && fs.existsSync(file));
  if (!isWithin(subject, found ? fs.realpathSync(found) : (candidates[0] ?? subject)))
    field.refuse(`${given} leads outside ${path.basename(subject)}. Move it into that folder.`);
  return found ?? field.refuse(`${given} does not exist in ${path.basename(bases[0] ?? subject)}.`);
}
