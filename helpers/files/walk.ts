import fs from 'node:fs';
import path from 'node:path';

/** Tools fill these folders. They are nobody's own files, even where no .gitignore says so yet. */
export const TOOL_FOLDERS = ['.git', 'node_modules', '.e2e-runs'];
/** What Playwright writes beside its config. A skill may have such a name too. */
export const RESULT_FOLDERS = ['test-results', 'playwright-report', 'blob-report'];

export const isToolFolder = (file: string): boolean => TOOL_FOLDERS.includes(path.basename(file));

/** The paths in a folder, sorted. There are none in what is missing, is no folder, or may not be read. */
export function entriesIn(dir: string): string[] {
  try {
    return fs
      .readdirSync(dir)
      .sort()
      .map((name) => path.join(dir, name));
  } catch {
    return [];
  }
}

/** Those of them that are folders, and no links. */
export const foldersIn = (dir: string): string[] =>
  entriesIn(dir).filter((entry) => fs.lstatSync(entry, { throwIfNoEntry: false })?.isDirectory());

interface WalkOptions {
  /** Picks what is left out, with all below it. By default, the folders of tools. */
  skips?: (file: string) => boolean;
  /** Follows links, and enters no more than this many levels of folders. */
  linksTo?: number;
}

/** All at a path that is no folder, in order. */
export function walk(start: string, { skips = isToolFolder, linksTo }: WalkOptions = {}): string[] {
  if (linksTo !== undefined && !fs.existsSync(start)) return [];
  if (!(linksTo === undefined ? fs.lstatSync(start) : fs.statSync(start)).isDirectory()) return [start];
  if (linksTo === 0) return [];
  return entriesIn(start)
    .filter((entry) => !skips(entry))
    .flatMap((entry) => walk(entry, { skips, linksTo: linksTo && linksTo - 1 }));
}
