// Lays out what the users of a plugin get, as the repository that they would install it from.
import path from 'node:path';
import { isWithin } from '../files/paths.js';
import { fs } from '../libraries/lazy.js';
import type { PluginSupport, Release } from '../providers/plugins.js';
import { slug } from '../workspace/folders.js';
import type { Placement } from './copy.js';
import type { Plugin } from './find.js';
import { manifestIn } from './manifest.js';

/** Where the files of a release go. */
export interface Layout extends Pick<Release, 'dir' | 'marketplace'> {
  /** What to copy. None lies within another. */
  folders: Placement[];
  placeOf(plugin: Pick<Plugin, 'dir'>): string;
}

/** The plugins of one marketplace come in one release, and any other in its own. */
export function releasesOf(plugins: Plugin[]): [Plugin, ...Plugin[]][] {
  const groups = new Map<unknown, [Plugin, ...Plugin[]]>();
  for (const plugin of plugins) {
    const key = plugin.marketplace ?? plugin;
    const group = groups.get(key);
    if (group) group.push(plugin);
    else groups.set(key, [plugin]);
  }
  return [...groups.values()];
}

/** A name for a marketplace that is ours, or whose own name the CLI keeps for its maker. */
export const standInName = ({ name }: Plugin): string => `test-${slug(name)}`;

/** Of a marketplace, only the folders of these plugins and of those that they need are in it. */
export function layOut(plugins: [Plugin, ...Plugin[]], support: PluginSupport, homeDir: string): Layout {
  const [first] = plugins;
  const { marketplace } = first;
  const around = path.join(homeDir, '.fleetwright', 'plugins', slug(first.name));
  const root = marketplace?.root ?? first.dir;
  const placeOf = ({ dir }: Pick<Plugin, 'dir'>): string =>
    path.join(around, slug(first.name), path.relative(root, dir));
  const all = new Set(
    plugins.flatMap((plugin) => [plugin, ...plugin.dependencies].flatMap(({ dir }) => dir ?? [])),
  );
  const outermost = [...all].filter(
    (dir) => ![...all].some((other) => other !== dir && isWithin(other, dir)),
  );
  const common = { folders: outermost.map((from) => ({ from, to: placeOf({ dir: from }) })), placeOf };

  const dir = placeOf({ dir: root });
  if (marketplace)
    return { ...common, dir, marketplace: { name: marketplace.name, file: marketplace.file, isOwn: true } };
  const file = support.marketplaces?.at(-1);
  if (!file || support.needsNoMarketplace) return { ...common, dir };
  return { ...common, dir: around, marketplace: { name: standInName(first), file, isOwn: false } };
}

/** Call it when the folders are copied. It adds the marketplace, and the manifest that a plugin by itself may lack. */
export function addManifests([first]: [Plugin, ...Plugin[]], layout: Layout, support: PluginSupport): void {
  const { dir, marketplace } = layout;
  const own = layout.placeOf(first);
  if (first.marketplace) {
    const { root, file, name } = first.marketplace;
    const [from, to] = [path.join(root, file), path.join(dir, file)];
    if (marketplace?.name === name) fs.outputFileSync(to, fs.readFileSync(from));
    else fs.outputJsonSync(to, { ...manifestIn(from), name: marketplace?.name }, { spaces: 2 });
    return;
  }
  if (first.format && first.impliedManifest)
    fs.outputJsonSync(path.join(own, first.format.manifest), first.impliedManifest);
  // With a marketplace in the plugin, a CLI that needs none would ask which entry to install.
  if (!marketplace) return support.marketplaces?.forEach((file) => fs.removeSync(path.join(own, file)));
  fs.outputJsonSync(path.join(dir, marketplace.file), {
    name: marketplace.name,
    owner: { name: 'fleetwright' },
    plugins: [{ name: first.name, source: `./${path.basename(own)}` }],
  });
}
