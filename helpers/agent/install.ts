// Has a CLI install plugins as their users do.
import path from 'node:path';
import { isWithin } from '../files/paths.js';
import { fs } from '../libraries/lazy.js';
import type { Backends } from '../model/backends.js';
import { copyDependencies, type Listing as FileListing, type Placement, relink } from '../plugin/copy.js';
import type { Plugin } from '../plugin/find.js';
import { serveRepository } from '../plugin/git-server.js';
import { writeNpmStandIn } from '../plugin/npm-stand-in.js';
import { answersFor } from '../plugin/options.js';
import { packedFiles } from '../plugin/packed.js';
import { blocksOf, codeFiles, entryOf, mcpServersOf, skillFolders } from '../plugin/parts.js';
import { addManifests, type Layout, layOut, standInName } from '../plugin/release.js';
import { removeServers } from '../plugin/remove-servers.js';
import { commandLine } from '../process/command.js';
import { Refusal } from '../providers/plugin-talk.js';
import type { Listing, PluginSupport, Release, Runner } from '../providers/plugins.js';
import { is, type Shape } from '../text/check.js';
import { shorten } from '../text/pattern.js';
import { slug } from '../workspace/folders.js';
import { type Copier, copy, installSkills } from './copies.js';

/** What `agent.install` and `team.addSkill` take. */
export interface InstallOptions {
  /** Files and folders to copy though git ignores them, such as `dist`. Their paths start at the installed folder. */
  include?: string[];
}

export const INSTALL_OPTIONS: Shape<InstallOptions> = { include: is.listOf(is.text) };

export interface Installer extends Copier {
  backends: Copier['backends'] & Pick<Backends, 'notePlace'>;
  /** Starts the provider's CLI, with this folder at the front of PATH. */
  runner(binDir: string): Runner;
  /** What the plugins' user has answered to their questions. */
  config?: Record<string, string>;
  /** For an eval: the MCP servers that the copy leaves out. */
  hiddenServers?: string[];
  /** Lets the test's programs reach a port on loopback. */
  admit(port: number): Promise<void>;
}

/** What has come of an install. */
export interface Installation {
  /** Missing for plain skills. */
  release?: Release;
  /** The author's folders, each with a place in the home where its files are now. */
  places: Placement[];
  listing: Listing;
  refusal?: Refusal;
  /** The CLI would download the npm packages of the plugin for its users. */
  getsPackages?: boolean;
}

type Plugins = [Plugin, ...Plugin[]];

async function copyRelease(plugins: Plugins, layout: Layout, installer: Installer): Promise<void> {
  const [{ name, dir, repository, isPackage, marketplace }] = plugins;
  if (fs.existsSync(layout.dir))
    throw new Error(`The plugin ${name} is installed already. Install each plugin once in a test.`);
  const packed = isPackage && (await packedFiles(dir, repository, path.dirname(installer.folders.root)));
  const list: FileListing | undefined = packed
    ? (target) => packed.filter((file) => isWithin(target, file))
    : undefined;
  const copies = plugins.map((plugin) => ({
    name: `the plugin ${plugin.name}`,
    from: plugin.dir,
    to: layout.placeOf(plugin),
    plugin,
  }));
  const linked = copy(layout.folders, copies, repository, installer, list);
  if (!marketplace) return;
  // A clone of the marketplace has these as links, and not every CLI follows one out of the plugin's folder.
  const root = fs.realpathSync(marketplace.root);
  for (const link of linked.reverse())
    if (
      isWithin(root, link.from) &&
      !isWithin(path.join(layout.dir, path.relative(root, link.from)), link.to)
    )
      relink(link, path.join(layout.dir, path.relative(root, link.from)));
}

async function installRelease(
  plugins: Plugins,
  layout: Layout,
  support: PluginSupport,
  installer: Installer,
): Promise<Installation> {
  const [first] = plugins;
  addManifests(plugins, layout, support);
  const { hiddenServers = [] } = installer;
  if (hiddenServers.length > 0) for (const plugin of plugins) removeServers(hiddenServers, plugin, layout);
  const served = await serveRepository(layout.dir);
  const binDir = path.join(installer.folders.homeDir, '.fleetwright', 'npm', slug(first.name));
  const release: Release = {
    url: `http://127.0.0.1:${served.port}/plugins/${slug(first.name)}.git`,
    dir: layout.dir,
    marketplace: layout.marketplace,
    plugins: plugins.map((plugin) => ({
      name: plugin.name,
      dir: layout.placeOf(plugin),
      manifest: plugin.format?.manifest ?? '',
      mcpServers: Object.keys(mcpServersOf(plugin)).filter((name) => !hiddenServers.includes(name)),
      code: codeFiles(plugin).map((file) => layout.placeOf({ dir: file })),
      isEntered: !!entryOf(plugin),
      options: Object.fromEntries(
        answersFor(plugin, installer.config ?? {}).map(({ key, value }) => [key, value]),
      ),
    })),
  };
  const places = [
    {
      from: first.marketplace?.root ?? first.dir,
      to: layout.placeOf({ dir: first.marketplace?.root ?? first.dir }),
    },
  ];
  try {
    // These come after the commit, since no clone has them.
    const isFromNpm = !!first.format?.opencodeMajor;
    const sources = plugins
      .flatMap((plugin) => [plugin, ...plugin.dependencies])
      .flatMap(({ dir }) => dir ?? []);
    for (const dir of sources) copyDependencies(dir, layout.placeOf({ dir }), isFromNpm);
    const wasAsked = writeNpmStandIn(
      binDir,
      sources.map((dir) => layout.placeOf({ dir })),
    );
    await installer.admit(served.port);
    const attempt = (): ReturnType<PluginSupport['install']> =>
      support.install(release, installer.runner(binDir));
    const { folders, ...listing } = await attempt().catch(async (error: unknown) => {
      // The CLI takes some names only from its maker's own repositories, and this one is on loopback.
      const message = error instanceof Refusal && /^.*\breserved\b.*/m.exec(error.message)?.[0];
      if (!message || !release.marketplace) throw error;
      release.marketplace.name = standInName(first);
      addManifests(plugins, layout, support);
      await served.update(release.marketplace.file);
      const { diagnostics = [], ...rest } = await attempt();
      const file = path.join(layout.dir, release.marketplace.file);
      return {
        ...rest,
        diagnostics: [{ severity: 'warning' as const, message, file, at: ['name'] }, ...diagnostics],
      };
    });
    for (const [index, { name, dir }] of plugins.entries()) {
      const folder = folders[index];
      if (!folder) continue;
      places.unshift({ from: dir, to: folder });
      // A plugin with no version may lie in a folder that is named after the commit, which any file changes.
      const last = path.basename(folder);
      if (last.length > 6 && served.commit().startsWith(last))
        installer.backends.notePlace(last, `<commit-of-${slug(name)}>`);
    }
    return { release, places, listing, getsPackages: isFromNpm || wasAsked() };
  } catch (error) {
    if (error instanceof Refusal) return { release, places, listing: {}, refusal: error };
    throw error;
  } finally {
    // A CLI that reaches it at its next start may install anew, under the plugin's running servers.
    served.close();
  }
}

/** Installs one release: the plugins of one marketplace, a plugin by itself, or plain skills. */
export async function install(plugins: Plugins, installer: Installer): Promise<Installation> {
  const [first] = plugins;
  const support = installer.provider.plugins;
  if (!first.format || !support)
    return { places: installSkills(skillFolders(first), first.repository, installer), listing: {} };
  // Most CLIs pass over a broken file of these without a word.
  for (const plugin of plugins) blocksOf(plugin, plugin.layout.hooks, 'hooks');

  const layout = layOut(plugins, support, installer.folders.homeDir);
  await copyRelease(plugins, layout, installer);
  return installRelease(plugins, layout, support, installer);
}

/** Throws with the CLI's own words, and the author's own paths, unless all went well. */
export function insist(
  plugins: Plugins,
  { refusal, listing, places }: Installation,
  { name, cli }: Installer['provider'],
): void {
  const errors = listing.diagnostics?.filter(({ severity }) => severity === 'error') ?? [];
  if (!refusal && errors.length === 0) return;
  const words =
    refusal?.message ??
    errors
      .map(({ file, message }) => (file && !message.includes(file) ? `${file}: ${message}` : message))
      .join('\n');
  const said = places.reduce((text, { from, to }) => text.replaceAll(to, from), words);
  const who = refusal ? `\`${commandLine(cli?.command ?? '', refusal.args.slice(0, 2))}\`` : 'It';
  throw new Error(
    `${name} refused the plugin ${plugins.map((plugin) => plugin.name).join(', ')}. ${who} said:\n${shorten(said, 2000)}`,
  );
}
