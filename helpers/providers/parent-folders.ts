// A workspace lies inside the user's repository, and every CLI searches upward for something.
import fs from 'node:fs';
import path from 'node:path';
import { selfAndAncestors } from '../files/paths.js';
import type { Endpoint } from './connection.js';

/** The folders that a search from `cwd` comes through, the nearest first. */
interface Ancestry {
  /** Those of the test. */
  own: string[];
  /** Those around the workspace. There are none for a program that the test starts outside it. */
  parents: string[];
}

export function ancestryOf({ root, cwd }: Pick<Endpoint, 'root' | 'cwd'>): Ancestry {
  const folders = selfAndAncestors(cwd);
  const index = folders.indexOf(root);
  return index < 0
    ? { own: folders, parents: [] }
    : { own: folders.slice(0, index), parents: folders.slice(index + 1) };
}

/** The paths that exist, folder by folder. */
export function findIn(folders: string[], ...names: string[]): string[] {
  return folders
    .flatMap((dir) => names.map((name) => path.join(dir, name)))
    .filter((file) => fs.existsSync(file));
}
