// What a folder holds for one CLI.
import fs from 'node:fs';
import path from 'node:path';
import { settingsIn } from '../files/data.js';
import { isFolder, isWithin, selfAndAncestors } from '../files/paths.js';
import { isRegularFile } from '../files/regular-file.js';
import { entriesIn } from '../files/walk.js';
import type { Provider } from '../providers/provider.js';
import { majorOf, majorsOf } from '../providers/registry.js';
import type { JsonObject } from '../text/json.js';
import { slug } from '../workspace/folders.js';
import {
  CLAUDE_MANIFEST,
  formatOf,
  FORMATS,
  isPackageFormat,
  type PluginFormat,
  type PluginLayout,
} from './formats.js';
import { manifestIn } from './manifest.js';
import {
  dependenciesOf,
  type Entry,
  type Marketplace,
  MARKETPLACES,
  neededBy,
  readMarketplace,
} from './marketplace.js';
import { isPublished } from './packed.js';
import { skillFolders } from './parts.js';
import { Repository } from './repository.js';
import { isSkill } from './skills.js';

/** A plugin, or with no `format`, plain skills. */
export interface Plugin {
  name: string;
  dir: string;
  format?: PluginFormat;
  /** What stands in for a manifest that the folder does not have. */
  impliedManifest?: JsonObject;
  layout: PluginLayout;
  repository: Repository;
  /** Its users get it from npm, and not through git. */
  isPackage?: boolean;
  /** The author's own, from which this CLI installs it. */
  marketplace?: Marketplace;
  /** The plugins that it needs, at any depth. */
  dependencies: Entry[];
}

interface Found {
  plugins: Plugin[];
  /** Why there are none for this CLI. */
  lack?: string;
  /** The folder has a plugin for another major version of this CLI. */
  isForOtherMajor?: boolean;
  /** The entries of a marketplace that are not in its folder. */
  remote: string[];
}

const ALL_FORMATS = Object.values(FORMATS);

/** The formats whose manifests a folder has. A broken one is named when it is installed. */
export const formatsIn = (dir: string): PluginFormat[] =>
  ALL_FORMATS.filter((format) => {
    const file = path.join(dir, format.manifest);
    return format.claims?.(dir, isRegularFile(file) ? settingsIn(file) : undefined) ?? isRegularFile(file);
  });

export const hasManifest = (dir: string): boolean =>
  formatsIn(dir).some(({ manifest }) => isRegularFile(path.join(dir, manifest)));

/** The format that a CLI was made for. It may take those of others too. */
export const ownFormatOf = ({ plugins }: Provider): PluginFormat => formatOf(plugins?.manifests[0] ?? '');

/** Those major versions of a CLI that the folder has a plugin for, where it has several. */
export const majorsFor = (dir: string, provider: Provider): Provider[] =>
  majorsOf(provider).filter((one) => formatsIn(dir).includes(ownFormatOf(one)));

export function claims(format: PluginFormat, dir: string): boolean {
  const file = path.join(dir, format.manifest);
  return format.claims ? format.claims(dir, manifestIn(file)) : isRegularFile(file);
}

const notShipped = (file: string): Error =>
  new Error(
    `The plugin's users do not get ${file}: git ignores it, or it lies outside the repository. Commit it, or name it in the option include of agent.install().`,
  );

/** `entry` is what a marketplace says about it. */
function asPlugin(dir: string, format: PluginFormat, repository: Repository, entry: JsonObject = {}): Plugin {
  const file = path.join(dir, format.manifest);
  const own = manifestIn(file);
  if (!repository.has(own ? file : dir)) throw notShipped(own ? file : dir);
  const { source, strict, category, tags, policy, ...described } = entry;
  const manifest = own ?? { name: slug(path.basename(dir)), ...described };
  // A package needs no name to be loaded from its folder.
  const name = manifest['name'] ?? (isPackageFormat(format) && slug(path.basename(dir)));
  if (typeof name !== 'string' || !/^[^\s-]\S*$/.test(name))
    throw new Error(
      `${file} needs a "name" with no spaces, such as "${slug(path.basename(dir))}", but it has ${JSON.stringify(name || undefined) ?? 'none'}.`,
    );
  return {
    name,
    dir,
    format,
    impliedManifest: own || isPackageFormat(format) ? undefined : manifest,
    layout: format.layout(manifest),
    repository,
    isPackage: isPackageFormat(format) && isPublished(dir),
    dependencies: neededBy(dependenciesOf({ dir, fields: entry }), []),
  };
}

/** The formats that a folder is in: by its manifests, or else by what it holds. */
function formatsOf(dir: string, own: PluginFormat[], repository: Repository): PluginFormat[] {
  const all = [...new Set([...own, ...ALL_FORMATS])];
  const claimed = all.filter((format) => claims(format, dir));
  if (claimed.length > 0 || isSkill(dir)) return claimed;
  return all.filter(({ telltales = [] }) =>
    telltales.some((name) => repository.has(path.join(dir, name)) && !isSkill(path.join(dir, name))),
  );
}

/** Those of its entries that the CLI takes. Their users name them as the marketplace does, if the CLI `reads` it. */
function pluginsIn(
  marketplace: Marketplace,
  reads: boolean,
  { plugins }: Provider,
  repository: Repository,
): Plugin[] {
  const own = plugins?.manifests.map(formatOf) ?? [];
  return marketplace.entries.flatMap(({ name, dir, fields }) => {
    if (!dir) return [];
    const claimed = ALL_FORMATS.filter((format) => claims(format, dir));
    const format = own.find((one) =>
      claimed.length > 0 ? claimed.includes(one) : one.manifest === CLAUDE_MANIFEST,
    );
    if (!format) return [];
    const plugin = asPlugin(dir, format, repository, fields);
    if (!reads || (plugins?.needsNoMarketplace && format.manifest !== CLAUDE_MANIFEST)) return plugin;
    const dependencies = neededBy(dependenciesOf({ dir, fields }), marketplace.entries);
    return { ...plugin, name, marketplace, dependencies };
  });
}

/** A plugin that needs its neighbours gets them from the marketplace above it. */
function withNeighbours(plugin: Plugin, provider: Provider): Plugin {
  const { dir, repository, dependencies } = plugin;
  if (dependencies.length === 0) return plugin;
  for (const root of selfAndAncestors(dir).slice(1)) {
    const file = provider.plugins?.marketplaces?.find((one) => repository.has(path.join(root, one)));
    if (!file) continue;
    const listed = pluginsIn(readMarketplace(root, file), true, provider, repository);
    return listed.find((one) => one.dir === dir) ?? plugin;
  }
  return plugin;
}

function plainSkills(dir: string, { name, cli }: Provider, repository: Repository): Found {
  const skills = isSkill(dir)
    ? ['.']
    : ['.', 'skills'].filter((folder) => entriesIn(path.join(dir, folder)).some(isSkill));
  if (skills.length === 0) {
    throw new Error(
      `${dir} is no skill and no plugin. It needs a SKILL.md, folders that have one, or a manifest such as ${CLAUDE_MANIFEST}.`,
    );
  }
  const plugin = { name: path.basename(dir), dir, layout: { skills }, repository, dependencies: [] };
  if (skillFolders(plugin).length === 0) throw notShipped(`the skills in ${dir}`);
  return cli?.skillsDir
    ? { plugins: [plugin], remote: [] }
    : { plugins: [], remote: [], lack: `the provider ${name} has no cli.skillsDir` };
}

function forOtherMajor(dir: string, provider: Provider, other: Provider): string {
  const [{ name }, wanted] = [provider, majorOf(other)];
  return `${path.basename(dir)} is a plugin for ${name} ${wanted}, which ${name} ${majorOf(provider)} does not load. Use the agent ${name}@${wanted}, after \`npx fleetwright install ${name}@${wanted}\``;
}

/** Throws for a wrong path, a broken manifest, and a folder that has nothing for any CLI. `include` are ignored files to take. */
export function findPlugins(dir: string, provider: Provider, include?: string[]): Found {
  const { name, plugins } = provider;
  if (!isFolder(dir)) {
    const cause = fs.existsSync(dir)
      ? 'is a file. Give the folder of the skill or the plugin'
      : 'does not exist';
    throw new Error(`${dir} ${cause}.`);
  }
  const own = plugins?.manifests.map(formatOf) ?? [];
  const repository = new Repository(dir, include);
  const formats = formatsOf(dir, own, repository);
  const files = [...new Set([...(plugins?.marketplaces ?? []), ...MARKETPLACES])];
  const marketplaces = files.filter((file) => repository.has(path.join(dir, file)));
  if (formats.length === 0 && marketplaces.length === 0) return plainSkills(dir, provider, repository);

  // A CLI reads only the first of its marketplaces that is there.
  const ownFile = marketplaces.find((file) => plugins?.marketplaces?.includes(file));
  let read = ownFile === undefined ? undefined : readMarketplace(dir, ownFile);
  const listed = read ? pluginsIn(read, true, provider, repository) : [];
  const format = own.find((one) => formats.includes(one) && (marketplaces.length === 0 || claims(one, dir)));
  const atTop = format && !listed.some((one) => isWithin(one.dir, dir)) && asPlugin(dir, format, repository);
  if (atTop && !listed.some((one) => one.name === atTop.name))
    listed.unshift(withNeighbours(atTop, provider));
  for (const file of marketplaces) {
    if (listed.length > 0) break;
    const other = readMarketplace(dir, file);
    listed.push(...pluginsIn(other, false, provider, repository));
    read ??= other;
  }

  const remote = (read?.entries ?? [])
    .filter((entry) => !entry.dir && !listed.some((one) => one.name === entry.name))
    .map((entry) => entry.name);
  if (listed.length > 0) return { plugins: listed, remote };
  const other = majorsFor(dir, provider).find((one) => majorOf(one) !== majorOf(provider));
  if (other) return { plugins: [], remote, lack: forOtherMajor(dir, provider, other), isForOtherMajor: true };
  const wanted = own.map((one) => (isPackageFormat(one) ? `a package for ${name}` : one.manifest));
  const cause = plugins ? `it takes ${[...new Set(wanted)].join(' or ')}` : 'its provider has no `plugins`';
  const elsewhere = remote.length > 0 ? `, and ${remote.join(', ')} would have to be downloaded` : '';
  return { plugins: [], remote, lack: `${path.basename(dir)} has nothing for ${name}: ${cause}${elsewhere}` };
}
