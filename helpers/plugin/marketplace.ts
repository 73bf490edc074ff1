// The plugins that a marketplace lists.
import path from 'node:path';
import { isFolder, isWithin } from '../files/paths.js';
import { asObject, asObjects, asString, type JsonObject } from '../text/json.js';
import { CLAUDE_MANIFEST } from './formats.js';
import { manifestIn } from './manifest.js';

export const MARKETPLACES = [
  '.claude-plugin/marketplace.json',
  '.agents/plugins/marketplace.json',
  '.github/plugin/marketplace.json',
];

export interface Entry {
  name: string;
  /** Missing for a plugin that would have to be downloaded. */
  dir?: string;
  fields: JsonObject;
}

export interface Marketplace {
  root: string;
  /** From the root. */
  file: string;
  name: string;
  entries: Entry[];
}

export function readMarketplace(root: string, file: string): Marketplace {
  const at = path.join(root, file);
  const listing = manifestIn(at) ?? {};
  if (!Array.isArray(listing['plugins'])) throw new Error(`${at} needs a list of "plugins".`);
  const base = path.join(root, asString(asObject(listing['metadata'])['pluginRoot']));
  const entries = asObjects(listing['plugins']).map((fields): Entry => {
    const name = asString(fields['name']);
    const { source, path: relative, url } = asObject(fields['source']);
    const local =
      asString(fields['source']) ||
      (source === 'local' ? asString(relative) : /^\./.test(asString(url)) && asString(url));
    if (!local) return { name, fields };
    const dir = [base, root].map((from) => path.resolve(from, local)).find(isFolder);
    if (dir && isWithin(root, dir)) return { name, dir, fields };
    const fault = dir ? 'which is outside the marketplace' : 'and there is no such folder';
    throw new Error(`${at} lists the plugin ${name} at ${local}, ${fault}.`);
  });
  return { root, file, name: asString(listing['name']), entries };
}

/** The names of the plugins that one says it needs. Each is `NAME`, `NAME@MARKETPLACE` or an object with a name. */
export function dependenciesOf({ dir, fields }: Omit<Entry, 'name'>): string[] {
  const manifest = dir ? manifestIn(path.join(dir, CLAUDE_MANIFEST)) : undefined;
  const listed = [manifest?.['dependencies'], fields['dependencies']].filter(Array.isArray).flat();
  return listed.map((one) => asString(asObject(one)['name'] ?? one).replace(/(?<=.)@.*/, ''));
}

/** The entries that these need, at any depth. A name that the marketplace lacks gives one with no folder. */
export function neededBy(names: string[], entries: Entry[]): Entry[] {
  const needed = new Map<string, Entry>();
  const waiting = [...names];
  for (const name of waiting) {
    if (needed.has(name)) continue;
    const entry = entries.find((one) => one.name === name) ?? { name, fields: {} };
    needed.set(name, entry);
    waiting.push(...dependenciesOf(entry));
  }
  return [...needed.values()];
}
