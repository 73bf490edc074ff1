import path from 'node:path';
import { jsonIn } from '../files/data.js';
import { isWithin, realPathOf } from '../files/paths.js';
import { walk } from '../files/walk.js';
import { fs } from '../libraries/lazy.js';
import { selfAndAncestors } from '../process/command.js';
import { asObject } from '../text/json.js';
import { isEnvFile } from '../workspace/git-files.js';

/** A file or a folder, and where its copy goes. */
export interface Placement {
  from: string;
  to: string;
}

/** Gives the files and links at a real path that are to be copied. */
export type Listing = (target: string) => string[];

const copyOf = (file: string, { from, to }: Placement): string => path.join(to, path.relative(from, file));

/**
 * A link to what is copied anyway stays a link, to that copy. What else a link leads to takes its place, as far as
 * `list` has it. So no link leads out of the copies, and nothing is copied again and again.
 */
export function copyFiles(given: Placement[], list: Listing): void {
  const placements = given.map(({ from, to }) => ({ from: fs.realpathSync(from), to }));
  for (const { to } of placements) fs.emptyDirSync(to);
  for (const placement of placements) {
    for (const file of list(placement.from)) {
      const to = copyOf(file, placement);
      const stats = fs.lstatSync(file);
      const target = stats.isSymbolicLink() ? realPathOf(file) : undefined;
      const holder = target && [placement, ...placements].find(({ from }) => isWithin(from, target));
      if (stats.isFile() || holder) fs.ensureDirSync(path.dirname(to));
      if (stats.isFile()) fs.copyFileSync(file, to, fs.constants.COPYFILE_FICLONE);
      else if (holder)
        fs.symlinkSync(path.relative(path.dirname(to), copyOf(target, holder)) || '.', to, linkType(target));
      else if (target) placements.push({ from: target, to });
    }
  }
}

/** Windows lets anyone link to a folder in this way. Other systems have one kind of link. */
const linkType = (target: string): 'junction' | 'file' =>
  fs.statSync(target).isDirectory() ? 'junction' : 'file';

/** Copies the installed packages that a package needs to run. `outer` are those that its copy finds further up. */
export function copyDependencies(from: string, to: string, outer = new Map<string, string>()): void {
  const manifest = jsonIn(path.join(from, 'package.json')) ?? {};
  const names = ['dependencies', 'optionalDependencies'].flatMap((field) =>
    Object.keys(asObject(manifest[field])),
  );
  const needed = names.flatMap((name): [string, string][] => {
    const places = selfAndAncestors(fs.realpathSync(from)).map((dir) => path.join(dir, 'node_modules', name));
    const found = /^(@[\w-][\w.-]*\/)?\w[\w.-]*$/.test(name) && places.find((place) => fs.existsSync(place));
    return found && outer.get(name) !== fs.realpathSync(found) ? [[name, fs.realpathSync(found)]] : [];
  });
  const visible = new Map([...outer, ...needed]);
  for (const [name, source] of needed) {
    const target = path.join(to, 'node_modules', name);
    // A repository may have committed its packages.
    if (fs.existsSync(target)) continue;
    // One that is linked from a checkout has the files of a checkout.
    const files = walk(source).filter((file) => !isEnvFile(path.basename(file)));
    copyFiles([{ from: source, to: target }], (at) => (at === source ? files : []));
    copyDependencies(source, target, visible);
  }
}
