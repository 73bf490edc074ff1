import path from 'node:path';
import { settingsIn } from '../files/data.js';
import { isWithin, realPathOf, selfAndAncestors } from '../files/paths.js';
import { walk } from '../files/walk.js';
import { fs } from '../libraries/lazy.js';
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
 * `list` has it. So no link leads out of the copies, and nothing is copied again and again. It gives what
 * has taken the place of a link.
 */
export function copyFiles(given: Placement[], list: Listing): Placement[] {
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
  return placements.slice(given.length);
}

/** Moves what has taken the place of a link to `home`, and links to it there. */
export function relink({ to }: Placement, home: string): void {
  if (!fs.existsSync(to)) return;
  fs.copySync(to, home, { overwrite: false });
  fs.removeSync(to);
  fs.symlinkSync(path.relative(path.dirname(to), home), to, linkType(home));
}

/** Windows lets anyone link to a folder in this way. Other systems have one kind of link. */
const linkType = (target: string): 'junction' | 'file' =>
  fs.statSync(target).isDirectory() ? 'junction' : 'file';

/** The packages that a package needs to run, each with the real path at which it is installed, if it is. */
export function packagesOf(dir: string, withPeers: boolean): [name: string, found: string | undefined][] {
  const manifest = settingsIn(path.join(dir, 'package.json'));
  const namesIn = (field: string): string[] => Object.keys(asObject(manifest[field]));
  const isOptional = (name: string): unknown =>
    asObject(asObject(manifest['peerDependenciesMeta'])[name])['optional'];
  const peers = withPeers ? namesIn('peerDependencies').filter((name) => !isOptional(name)) : [];
  const folders = selfAndAncestors(fs.realpathSync(dir));
  return [...new Set([...namesIn('dependencies'), ...namesIn('optionalDependencies'), ...peers])]
    .filter((name) => /^(@[\w-][\w.-]*\/)?\w[\w.-]*$/.test(name))
    .map((name) => [
      name,
      folders.map((folder) => realPathOf(path.join(folder, 'node_modules', name))).find(Boolean),
    ]);
}

/** Copies those that are installed. `outer` are the ones that its copy finds further up. */
export function copyDependencies(
  from: string,
  to: string,
  withPeers = false,
  outer = new Map<string, string>(),
): void {
  const needed = packagesOf(from, withPeers).filter(
    (entry): entry is [string, string] => !!entry[1] && outer.get(entry[0]) !== entry[1],
  );
  const visible = new Map([...outer, ...needed]);
  for (const [name, source] of needed) {
    const target = path.join(to, 'node_modules', name);
    // A repository may have committed its packages.
    if (fs.existsSync(target)) continue;
    // One that is linked from a checkout has the files of a checkout.
    const files = walk(source).filter((file) => !isEnvFile(path.basename(file)));
    copyFiles([{ from: source, to: target }], (at) => (at === source ? files : []));
    copyDependencies(source, target, withPeers, visible);
  }
}
