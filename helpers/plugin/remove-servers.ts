// Takes MCP servers out of the copy of a plugin, so that others can stand in for them.
import path from 'node:path';
import { readData } from '../files/data.js';
import { isWithin } from '../files/paths.js';
import { fs } from '../libraries/lazy.js';
import { asObject, isObject, mapValues } from '../text/json.js';
import type { Plugin } from './find.js';
import { isJsonFile, pathsOf } from './parts.js';
import type { Layout } from './release.js';

const KEY = 'mcpServers';

/** With `isBlock`, the value's own keys are the names of servers. */
function without(names: string[], value: unknown, isBlock: boolean): unknown {
  if (Array.isArray(value)) return value.map((item) => without(names, item, isBlock));
  if (!isObject(value)) return value;
  if (KEY in value) return { ...value, [KEY]: without(names, value[KEY], true) };
  if (!isBlock) return mapValues(value, (inner) => without(names, inner, false));
  return Object.fromEntries(Object.entries(value).filter(([name]) => !names.includes(name)));
}

/** They may stand in files of their own, in the manifest, or in the entry of a marketplace. */
export function removeServers(names: string[], plugin: Plugin, layout: Layout): void {
  const { dir, format, marketplace } = plugin;
  const manifests = [
    ...(format ? [path.join(dir, format.manifest)] : []),
    ...(marketplace ? [path.join(marketplace.root, marketplace.file)] : []),
  ];
  for (const file of [...manifests, ...pathsOf(plugin, plugin.layout.mcpServers)]) {
    const copy = layout.placeOf({ dir: file });
    if (!isWithin(layout.dir, copy) || !isJsonFile(copy)) continue;
    const settings = asObject(readData(copy).value);
    fs.writeJsonSync(copy, without(names, settings, !manifests.includes(file)), { spaces: 2 });
  }
}
