import path from 'node:path';
import stripAnsi from 'strip-ansi';
import { isFolder, isWithin } from '../files/paths.js';
import type { RunOptions } from '../launch/options.js';
import type { RunResult } from '../launch/result.js';
import { fs } from '../libraries/lazy.js';
import type { Backends } from '../model/backends.js';
import { commandLine } from '../process/command.js';
import { applyConnection } from '../providers/connection.js';
import type { Provider } from '../providers/provider.js';
import { shorten } from '../text/pattern.js';
import { type Folders, slug } from '../workspace/folders.js';
import { copyDependencies, copyFiles, type Listing, type Placement } from '../plugin/copy.js';
import type { Plugin } from '../plugin/find.js';
import { type Tree, treeOf } from '../plugin/fingerprint.js';
import { followedTree } from '../plugin/followed-tree.js';
import { packedFiles } from '../plugin/packed.js';
import { blocksOf, codeFiles, mcpServersOf, skillFolders } from '../plugin/parts.js';
import type { Repository } from '../plugin/repository.js';
import { is, type Shape } from '../text/check.js';

/** What `agent.install` and `team.addSkill` take. */
export interface InstallOptions {
  /** Files and folders to copy though git ignores them, such as `dist`. Their paths start at the installed folder. */
  include?: string[];
}

export const INSTALL_OPTIONS: Shape<InstallOptions> = { include: is.listOf(is.text) };

export interface Installer {
  provider: Provider;
  folders: Pick<Folders, 'root' | 'homeDir'>;
  /** The home's recordings, which are told of each copy. */
  backends: Pick<Backends, 'noteInstall' | 'rootDir'>;
  /**
   * For an eval: the real paths that the copy leaves out. Its folder then counts as a project's root, since results
   * and reports may be written there.
   */
  hidden?: string[];
  /** Runs the provider's CLI. */
  run(args: string[], options: RunOptions): Promise<RunResult>;
}

type Copier = Omit<Installer, 'run'>;

/** Copies folders of one repository, and tells the recordings of each. `list` is by default what git would commit. */
function copy(
  copies: (Placement & { name: string; plugin?: Plugin })[],
  repository: Repository,
  { folders, backends, hidden }: Copier,
  list: Listing = (target) => repository.filesAt(target),
): void {
  // The workspaces may lie inside the plugin. A test may also install a folder that it has made in its own.
  const runsDir = path.dirname(folders.root);
  const holdsRuns = copies.some(({ from }) => isWithin(fs.realpathSync(from), runsDir));
  const leftOut = [...(hidden ?? []), ...(holdsRuns ? [runsDir] : []), ...copies.map(({ to }) => to)];
  const keeps = (file: string): boolean => !leftOut.some((folder) => isWithin(folder, file));
  copyFiles(copies, (target) => list(target).filter(keeps));

  for (const { name, from, to, plugin } of copies) {
    copyDependencies(from, to);
    const { layout = {}, format, impliedManifest } = plugin ?? {};
    const implied =
      format && impliedManifest && ([format.manifest, `${JSON.stringify(impliedManifest)}\n`] as const);
    if (implied) fs.outputFileSync(path.join(to, implied[0]), implied[1]);
    const earlier = (hasIgnored: boolean) => (): Tree => {
      const tree = followedTree(from, (real) => keeps(real) && (hasIgnored || repository.has(real)));
      return implied ? tree.set(implied[0], { read: () => Buffer.from(implied[1]) }) : tree;
    };
    const holdsTheProject = !!hidden || isWithin(from, path.resolve(backends.rootDir));
    backends.noteInstall(name, { layout, format, holdsTheProject }, () => treeOf(to), [
      earlier(false),
      earlier(true),
    ]);
  }
}

/** Puts skills where the CLI finds the user's own. */
export function installSkills(skills: string[], repository: Repository, copier: Copier): void {
  const skillsDir = copier.provider.cli?.skillsDir;
  if (!skillsDir) return;
  const copies = skills.map((from) => {
    const name = path.basename(from);
    return { name: `the skill ${name}`, from, to: path.join(copier.folders.homeDir, skillsDir, name) };
  });
  // The test may have written it there.
  copy(
    copies.filter(({ from, to }) => from !== to),
    repository,
    copier,
  );
}

/** Has the CLI install a copy, and gives the names of its MCP servers. Throws with the CLI's own words when it refuses. */
export async function installPlugin(plugin: Plugin, installer: Installer): Promise<string[]> {
  const { name, format, layout, repository } = plugin;
  const { provider, folders } = installer;
  const { homeDir } = folders;
  if (!format || !provider.plugins) {
    installSkills(skillFolders(plugin), repository, installer);
    return [];
  }
  // Most CLIs pass over a broken file of these without a word.
  blocksOf(plugin, layout.hooks, 'hooks');
  const mcpServers = Object.keys(mcpServersOf(plugin));

  const dir = path.join(homeDir, '.fleetwright', 'plugins', slug(name), slug(name));
  if (fs.existsSync(dir))
    throw new Error(`The plugin ${name} is installed already. Install each plugin once in a test.`);
  const packed = plugin.isPackage && (await packedFiles(plugin.dir, repository, path.dirname(folders.root)));
  const list: Listing | undefined = packed
    ? (target) => packed.filter((file) => isWithin(target, file))
    : undefined;
  copy([{ name: `the plugin ${name}`, from: plugin.dir, to: dir, plugin }], repository, installer, list);

  const steps = provider.plugins.install({
    name,
    dir,
    homeDir,
    mcpServers,
    code: codeFiles(plugin).map((file) => path.join(dir, path.relative(plugin.dir, file))),
  });
  for (const file of steps.omit ?? []) fs.removeSync(path.join(dir, file));
  applyConnection({ files: steps.files }, homeDir);
  for (const [to, from] of Object.entries(steps.folders ?? {}))
    // Its links are made absolute, and so lead to the same files from there.
    if (isFolder(from)) fs.cpSync(fs.realpathSync(from), path.join(homeDir, to), { recursive: true });
  for (const { args, refusal, ...options } of steps.commands) {
    const { exitCode, stdout, stderr } = await installer.run(args, options);
    const output = stripAnsi(`${stderr}\n${stdout}`).replaceAll(dir, plugin.dir).trim();
    const said = (refusal && output.match(refusal)?.[0]) ?? (exitCode === 0 ? undefined : output);
    if (said === undefined) continue;
    const command = commandLine(provider.cli?.command ?? '', args.slice(0, 2));
    throw new Error(
      `${provider.name} refused the plugin ${name}. \`${command}\` said:\n${shorten(said.trim(), 2000)}`,
    );
  }
  return mcpServers;
}
