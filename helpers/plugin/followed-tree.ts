// The files that a fingerprint of the first kind is made of: all in the folder, with every link followed.
import fs from 'node:fs';
import path from 'node:path';
import { realPathOf } from '../files/paths.js';
import { RESULT_FOLDERS, TOOL_FOLDERS } from '../files/walk.js';
import type { Tree } from './fingerprint.js';

const LEFT_OUT = [...TOOL_FOLDERS, ...RESULT_FOLDERS, 'fleetwright-recordings'];
/** Links that lead to each other make countless paths. No recording has a fingerprint of those. */
const MOST_PATHS = 100_000;

/** `keeps` is asked about the real path of each file and folder. */
export function followedTree(dir: string, keeps: (real: string) => boolean): Tree {
  const tree: Tree = new Map();
  let paths = 0;
  const visit = (folder: string, prefix: string, above: string[]): void => {
    for (const name of fs.readdirSync(folder).filter((one) => !LEFT_OUT.includes(one))) {
      const real = ++paths <= MOST_PATHS && realPathOf(path.join(folder, name));
      if (!real || above.includes(real) || !keeps(real)) continue;
      const stats = fs.statSync(real);
      if (stats.isDirectory()) visit(real, `${prefix}${name}/`, [...above, real]);
      else if (stats.isFile()) tree.set(prefix + name, { read: () => fs.readFileSync(real) });
    }
  };
  const top = fs.realpathSync(dir);
  visit(top, '', [top]);
  return tree;
}
