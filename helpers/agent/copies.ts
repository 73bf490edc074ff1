// The copies of skills and plugins in a home.
import path from 'node:path';
import { isWithin } from '../files/paths.js';
import { fs } from '../libraries/lazy.js';
import type { Backends } from '../model/backends.js';
import { copyDependencies, copyFiles, type Listing, type Placement } from '../plugin/copy.js';
import type { Plugin } from '../plugin/find.js';
import { type Tree, treeOf } from '../plugin/fingerprint.js';
import { followedTree } from '../plugin/followed-tree.js';
import type { Repository } from '../plugin/repository.js';
import type { Provider } from '../providers/provider.js';
import type { Folders } from '../workspace/folders.js';

export interface Copier {
  provider: Provider;
  folders: Pick<Folders, 'root' | 'homeDir'>;
  /** The home's recordings, which are told of each copy. */
  backends: Pick<Backends, 'noteInstall' | 'rootDir'>;
  /**
   * For an eval: the real paths that the copy leaves out. Its folder then counts as a project's root, since results
   * and reports may be written there.
   */
  hidden?: string[];
}

/** A skill or a plugin among what is copied. */
interface Copy extends Placement {
  name: string;
  plugin?: Plugin;
}

/** Copies folders of one repository, and tells the recordings of each of `copies`. `list` is by default what
 * git would commit. It gives what has taken the place of a link. */
export function copy(
  placements: Placement[],
  copies: Copy[],
  repository: Repository,
  { folders, backends, hidden }: Copier,
  list: Listing = (target) => repository.filesAt(target),
): Placement[] {
  // The workspaces may lie inside the plugin. A test may also install a folder that it has made in its own.
  const runsDir = path.dirname(folders.root);
  const holdsRuns = placements.some(({ from }) => isWithin(fs.realpathSync(from), runsDir));
  const leftOut = [...(hidden ?? []), ...(holdsRuns ? [runsDir] : []), ...placements.map(({ to }) => to)];
  const keeps = (file: string): boolean => !leftOut.some((folder) => isWithin(folder, file));
  const linked = copyFiles(placements, (target) => list(target).filter(keeps));

  for (const { name, from, to, plugin } of copies) {
    const { layout = {}, format, impliedManifest } = plugin ?? {};
    const withManifest = (tree: Tree): Tree =>
      format && impliedManifest
        ? tree.set(format.manifest, { read: () => Buffer.from(`${JSON.stringify(impliedManifest)}\n`) })
        : tree;
    const earlier = (hasIgnored: boolean) => (): Tree =>
      withManifest(followedTree(from, (real) => keeps(real) && (hasIgnored || repository.has(real))));
    const holdsTheProject = !!hidden || isWithin(from, path.resolve(backends.rootDir));
    backends.noteInstall(name, { layout, format, holdsTheProject }, () => withManifest(treeOf(to)), [
      earlier(false),
      earlier(true),
    ]);
  }
  return linked;
}

/** Puts skills where the CLI finds the user's own. */
export function installSkills(skills: string[], repository: Repository, copier: Copier): Placement[] {
  const skillsDir = copier.provider.cli?.skillsDir;
  if (!skillsDir) return [];
  const all = skills.map((from) => {
    const name = path.basename(from);
    return { name: `the skill ${name}`, from, to: path.join(copier.folders.homeDir, skillsDir, name) };
  });
  // The test may have written it there.
  const copies = all.filter(({ from, to }) => from !== to);
  copy(copies, copies, repository, copier);
  for (const { from, to } of copies) copyDependencies(from, to);
  return all;
}
