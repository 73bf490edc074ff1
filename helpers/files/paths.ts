import fs from 'node:fs';
import path from 'node:path';

export function isFolder(dir: string): boolean {
  return fs.existsSync(dir) && fs.statSync(dir).isDirectory();
}

/** Whether `file` is `dir` or lies below it, by their absolute paths. */
export function isWithin(dir: string, file: string): boolean {
  return file === dir || file.startsWith(path.join(dir, path.sep));
}

/** `undefined` for a link that leads nowhere, or in a circle. */
export function realPathOf(file: string): string | undefined {
  return fs.existsSync(file) ? fs.realpathSync(file) : undefined;
}

/** The way from `dir` to `file`, spelt the same on every system. */
export const pathFrom = (dir: string, file: string): string =>
  path.relative(dir, file).split(path.sep).join('/');

/** `dir` and every folder above it. */
export function selfAndAncestors(dir: string): string[] {
  const parent = path.dirname(dir);
  return parent === dir ? [dir] : [dir, ...selfAndAncestors(parent)];
}
