// Finds out that a recording cannot be stored, before its answers are paid for.
import fs from 'node:fs';
import path from 'node:path';
import { selfAndAncestors } from '../../files/paths.js';
import { runFile } from '../../settings/run-folder.js';
import { shortHash } from '../../text/hash.js';
import { messageOf } from '../../text/json.js';

/** Tells the other tests of the run of a folder that has refused a file, as on a full disk. */
const noteOf = (file: string): string => runFile(`unstorable-${shortHash(path.dirname(file), 16)}`);

export function noteFailureToStore(file: string, error: unknown): void {
  fs.writeFileSync(noteOf(file), messageOf(error));
}

function obstacleTo(file: string): string | undefined {
  if (fs.existsSync(noteOf(file))) return fs.readFileSync(noteOf(file), 'utf8');
  const isThere = (one: string): boolean =>
    fs.existsSync(path.dirname(one) + path.sep) && !!fs.lstatSync(one, { throwIfNoEntry: false });
  try {
    const nearest = selfAndAncestors(file).find(isThere) ?? file;
    if (fs.statSync(nearest).isDirectory() === (nearest === file))
      return `${nearest} is ${nearest === file ? 'a' : 'no'} folder`;
    fs.accessSync(nearest === file ? path.dirname(file) : nearest, fs.constants.W_OK);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** Why a recording could not be stored in this file, with the fix. */
export function whyUnstorable(file: string): string | undefined {
  const obstacle = obstacleTo(file);
  const fix = 'Make room for it, or use E2E_LLM=cloud, which stores nothing.';
  return (
    obstacle && `The recording ${path.relative(process.cwd(), file)} cannot be stored: ${obstacle}. ${fix}`
  );
}
