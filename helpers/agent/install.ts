import path from 'node:path';
import fs from 'fs-extra';
import stripAnsi from 'strip-ansi';
import type { RunOptions } from '../launch/options.js';
import type { RunResult } from '../launch/result.js';
import type { Backends } from '../model/backends.js';
import { commandLine } from '../process/command.js';
import { applyConnection } from '../providers/connection.js';
import type { Provider } from '../providers/provider.js';
import { shorten } from '../text/pattern.js';
import { type Folders, slug } from '../workspace/folders.js';
import { copyShipped } from '../plugin/copy.js';
import { isFolder } from '../plugin/files.js';
import type { Plugin } from '../plugin/find.js';
import { fingerprint } from '../plugin/fingerprint.js';
import { blocksOf, codeFiles, mcpServersOf, skillFolders } from '../plugin/parts.js';

export interface Installer {
  provider: Provider;
  folders: Pick<Folders, 'root' | 'homeDir'>;
  /** The home's recordings, which are told of each copy. */
  backends: Pick<Backends, 'noteInstall'>;
  /**
   * For an eval: the real paths that the copy leaves out. Its folder then counts as a project's root, since results
   * and reports may be written there.
   */
  hidden?: string[];
  /** Runs the provider's CLI. */
  run(args: string[], options: RunOptions): Promise<RunResult>;
}

/** Puts a skill where the CLI finds the user's own. */
export function installSkill(
  folder: string,
  { provider, folders, backends, hidden }: Omit<Installer, 'run'>,
): void {
  const skillsDir = provider.cli?.skillsDir;
  if (!skillsDir) return;
  const name = path.basename(folder);
  const copy = path.join(folders.homeDir, skillsDir, name);
  copyShipped(folder, copy, path.dirname(folders.root), hidden);
  backends.noteInstall(`the skill ${name}`, (rootDir, steady) =>
    fingerprint(copy, { dir: folder, layout: {} }, hidden ? folder : rootDir, steady),
  );
}

/** Has the CLI install a copy. Throws with the CLI's own words when it refuses. */
export async function installPlugin(plugin: Plugin, installer: Installer): Promise<void> {
  const { name, format, layout, impliedManifest } = plugin;
  const { provider, folders, hidden } = installer;
  const { homeDir } = folders;
  if (!format || !provider.plugins)
    return skillFolders(plugin).forEach((folder) => installSkill(folder, installer));
  // Most CLIs pass over a broken file of these without a word.
  blocksOf(plugin.dir, layout.hooks, 'hooks');
  const mcpServers = Object.keys(mcpServersOf(plugin));

  const dir = path.join(homeDir, '.fleetwright', 'plugins', slug(name), slug(name));
  if (fs.existsSync(dir))
    throw new Error(`The plugin ${name} is installed already. Install each plugin once in a test.`);
  copyShipped(plugin.dir, dir, path.dirname(folders.root), hidden);
  if (impliedManifest) fs.outputJsonSync(path.join(dir, format.manifest), impliedManifest);
  installer.backends.noteInstall(`the plugin ${name}`, (rootDir, steady) =>
    fingerprint(dir, plugin, hidden ? plugin.dir : rootDir, steady),
  );

  const steps = provider.plugins.install({
    name,
    dir,
    homeDir,
    mcpServers,
    code: codeFiles({ ...plugin, dir }),
  });
  for (const file of steps.omit ?? []) fs.removeSync(path.join(dir, file));
  applyConnection({ files: steps.files }, homeDir);
  for (const [to, from] of Object.entries(steps.folders ?? {}))
    if (isFolder(from)) fs.copySync(from, path.join(homeDir, to));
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
}
