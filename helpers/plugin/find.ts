// What a folder holds for one CLI.
import fs from 'node:fs';
import path from 'node:path';
import { jsonIn, settingsIn } from '../files/data.js';
import { isFolder } from '../files/paths.js';
import { entriesIn } from '../files/walk.js';
import { FORMATS, type PluginFormat, type PluginLayout } from '../providers/plugins.js';
import type { Provider } from '../providers/provider.js';
import { asObject, asObjects, asString, type JsonObject } from '../text/json.js';
import { slug } from '../workspace/folders.js';
import { isRegularFile } from '../files/regular-file.js';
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
}

export interface Found {
  plugins: Plugin[];
  /** Why there are none for this CLI. */
  lack?: string;
  /** The entries of a marketplace that are not in its folder. */
  remote: string[];
}

const MARKETPLACES = [
  '.claude-plugin/marketplace.json',
  '.agents/plugins/marketplace.json',
  '.github/plugin/marketplace.json',
];
const ALL_FORMATS: PluginFormat[] = Object.values(FORMATS);

/** Whether a folder has the manifest of some CLI. A broken one is named when it is installed. */
export const hasManifest = (dir: string): boolean =>
  ALL_FORMATS.some((format) => {
    const file = path.join(dir, format.manifest);
    return isRegularFile(file) && (format.claims?.(dir, settingsIn(file)) ?? true);
  });

function claims(format: PluginFormat, dir: string): boolean {
  const file = path.join(dir, format.manifest);
  return format.claims ? format.claims(dir, jsonIn(file)) : isRegularFile(file);
}

const notShipped = (file: string): Error =>
  new Error(
    `The plugin's users do not get ${file}: git ignores it, or it lies outside the repository. Commit it, or name it in the option include of agent.install().`,
  );

/** `entry` is what a marketplace says about it. */
function asPlugin(dir: string, format: PluginFormat, repository: Repository, entry: JsonObject = {}): Plugin {
  const file = path.join(dir, format.manifest);
  const own = jsonIn(file);
  if (!repository.has(own ? file : dir)) throw notShipped(own ? file : dir);
  const { source, strict, category, tags, policy, ...described } = entry;
  const manifest = own ?? { name: slug(path.basename(dir)), ...described };
  // A package needs no name to be loaded from its folder.
  const name = manifest['name'] ?? (format.claims && slug(path.basename(dir)));
  if (typeof name !== 'string' || !/^[^\s-]\S*$/.test(name))
    throw new Error(
      `${file} needs a "name" with no spaces, such as "${slug(path.basename(dir))}", but it has ${JSON.stringify(name) ?? 'none'}.`,
    );
  return {
    name,
    dir,
    format,
    impliedManifest: own || format.claims ? undefined : manifest,
    layout: format.layout(manifest),
    repository,
    isPackage: format.manifest === 'package.json' && isPublished(dir),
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

function inMarketplace(dir: string, file: string, own: PluginFormat[], repository: Repository): Found {
  const listing = jsonIn(file) ?? {};
  const base = path.join(dir, asString(asObject(listing['metadata'])['pluginRoot']));
  const found: Found = { plugins: [], remote: [] };
  if (!Array.isArray(listing['plugins'])) throw new Error(`${file} needs a list of "plugins".`);
  for (const entry of asObjects(listing['plugins'])) {
    const { source, path: relative, url } = asObject(entry['source']);
    const local =
      asString(entry['source']) ||
      (source === 'local' ? asString(relative) : /^\./.test(asString(url)) && asString(url));
    if (!local) {
      found.remote.push(asString(entry['name']));
      continue;
    }
    const folder = [base, dir].map((from) => path.resolve(from, local)).find(isFolder);
    if (!folder)
      throw new Error(
        `${file} lists the plugin ${asString(entry['name'])} at ${local}, and there is no such folder.`,
      );
    const claimed = ALL_FORMATS.filter((format) => claims(format, folder));
    const format = own.find((one) => (claimed.length > 0 ? claimed.includes(one) : one === FORMATS.claude));
    if (format) found.plugins.push(asPlugin(folder, format, repository, entry));
  }
  return found;
}

/** Throws for a wrong path, a broken manifest, and a folder that has nothing for any CLI. `include` are ignored files to take. */
export function findPlugins(dir: string, { name, plugins, cli }: Provider, include?: string[]): Found {
  if (!isFolder(dir)) {
    const cause = fs.existsSync(dir)
      ? 'is a file. Give the folder of the skill or the plugin'
      : 'does not exist';
    throw new Error(`${dir} ${cause}.`);
  }
  const own = plugins?.formats ?? [];
  const repository = new Repository(dir, include);
  const formats = formatsOf(dir, own, repository);
  const marketplaces = MARKETPLACES.map((file) => path.join(dir, file)).filter(isRegularFile);
  const format = own.find((one) => formats.includes(one) && (marketplaces.length === 0 || claims(one, dir)));
  if (format) return { plugins: [asPlugin(dir, format, repository)], remote: [] };

  const listed = marketplaces.map((file) => inMarketplace(dir, file, own, repository));
  const found = listed.find((one) => one.plugins.length > 0);
  if (found) return found;
  const remote = listed[0]?.remote ?? [];
  if (formats.length > 0 || marketplaces.length > 0) {
    const wanted = own.map(({ manifest, claims: isPackage }) =>
      isPackage ? `a package for ${name}` : manifest,
    );
    const cause = plugins ? `it takes ${wanted.join(' or ')}` : 'its provider has no `plugins`';
    const elsewhere = remote.length > 0 ? `, and ${remote.join(', ')} would have to be downloaded` : '';
    return {
      plugins: [],
      remote,
      lack: `${path.basename(dir)} has nothing for ${name}: ${cause}${elsewhere}`,
    };
  }

  const skills = isSkill(dir)
    ? ['.']
    : ['.', 'skills'].filter((folder) => entriesIn(path.join(dir, folder)).some(isSkill));
  if (skills.length === 0) {
    throw new Error(
      `${dir} is no skill and no plugin. It needs a SKILL.md, folders that have one, or a manifest such as ${FORMATS.claude.manifest}.`,
    );
  }
  const plugin = { name: path.basename(dir), dir, layout: { skills }, repository };
  if (skillFolders(plugin).length === 0) throw notShipped(`the skills in ${dir}`);
  return cli?.skillsDir
    ? { plugins: [plugin], remote }
    : { plugins: [], remote, lack: `the provider ${name} has no cli.skillsDir` };
}
