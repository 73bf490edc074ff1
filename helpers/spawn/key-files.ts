import fs from 'node:fs';
import path from 'node:path';
import { entriesIn } from '../files/walk.js';
import { selfAndAncestors } from '../files/paths.js';
import { askGit, isEnvFile } from '../workspace/git-files.js';
import { isRegularFile } from '../files/regular-file.js';

/** Asked once in a process, since every sealed test would start git for it. */
const ignoredIn = new Map<string, string[]>();

/** The .env files in a folder and in those above it, and those below it that git ignores. */
export function keyFilesNear(dir: string): string[] {
  if (!fs.existsSync(dir)) return [];
  const listing = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const ignored = ignoredIn.get(dir) ?? askGit(dir, listing)?.split('\0') ?? [];
  ignoredIn.set(dir, ignored);
  return [...ignored.map((name) => path.join(dir, name)), ...selfAndAncestors(dir).flatMap(entriesIn)].filter(
    (file) => isEnvFile(path.basename(file)) && isRegularFile(file),
  );
}
