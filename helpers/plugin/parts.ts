// The files of a plugin's parts.
import path from 'node:path';
import { readData, settingsIn } from '../files/data.js';
import { pathFrom } from '../files/paths.js';
import { isToolFolder, walk } from '../files/walk.js';
import { picomatch } from '../libraries/lazy.js';
import { asObject, distinct, isObject, type JsonObject, stringsIn } from '../text/json.js';
import { isRegularFile } from '../files/regular-file.js';
import type { Plugin } from './find.js';
import { majorsOfModule, MODULE, packageEntry } from './opencode.js';

/** A file, and its path from the folder that the layout names. */
interface PartFile {
  file: string;
  relative: string;
}

/** A package may ship what git ignores. A part that it leaves out is then found missing by the CLI. */
export const isShipped = ({ repository, isPackage }: Plugin, file: string): boolean =>
  isPackage || repository.has(file);

/** The paths that a layout names. A glob stands for the folder that it starts with. One that leaves files out is passed over. */
export function pathsNamedBy(entries: unknown[]): string[] {
  const paths = entries.filter((entry): entry is string => typeof entry === 'string' && !/^[!-]/.test(entry));
  return paths
    .map((entry) => entry.replace(/^\+/, ''))
    .map((entry) => (/[*{]/.test(entry) ? picomatch.scan(entry).base : entry));
}

/** A server may also be named as a bundle, which is no text. */
export const isJsonFile = (file: string): boolean => isRegularFile(file) && !/\.(mcpb|dxt)$/.test(file);

export function pathsOf(plugin: Plugin, entries: unknown[] = []): string[] {
  const all = new Set(pathsNamedBy(entries).map((entry) => path.resolve(plugin.dir, entry)));
  return [...all].filter((file) => isShipped(plugin, file));
}

/** Whether a pattern such as `!draft` names the file or its folder, by the name or by the path. */
function isLeftOut({ dir }: Plugin, entries: unknown[] = [], file: string): boolean {
  const patterns = stringsIn(entries).flatMap((entry) => /^[!-](?:\.\/)?(.+)/.exec(entry)?.[1] ?? []);
  const names = [file, path.dirname(file)].flatMap((one) => [path.basename(one), pathFrom(dir, one)]);
  return patterns.length > 0 && names.some((name) => picomatch.isMatch(name, patterns));
}

export function filesOf(
  plugin: Plugin,
  entries: unknown[] | undefined,
  wanted: RegExp,
  depth = 0,
): PartFile[] {
  const skips = (file: string): boolean =>
    path.basename(file).startsWith('.') || isToolFolder(file) || !isShipped(plugin, file);
  const found = pathsOf(plugin, entries).flatMap((start) =>
    walk(start, { skips, linksTo: depth + 1 }).map((file) => ({
      file,
      relative: path.relative(start, file) || path.basename(file),
    })),
  );
  const files = found.filter(
    ({ file }) =>
      wanted.test(path.basename(file)) && isRegularFile(file) && !isLeftOut(plugin, entries, file),
  );
  return distinct(files, ({ file }) => file);
}

/** The folders of its skills. What lies inside a skill is no skill of its own. */
export function skillFolders(plugin: Plugin): string[] {
  const all = filesOf(plugin, plugin.layout.skills, /^SKILL\.md$/, 1).map(({ file }) => path.dirname(file));
  return all.filter((folder) => !all.includes(path.dirname(folder)));
}

const packageOf = ({ dir }: Plugin): JsonObject => settingsIn(path.join(dir, 'package.json'));

/** The one module that opencode loads of an npm package. It need not exist. */
export const entryOf = (plugin: Plugin): string | undefined =>
  plugin.format?.opencodeMajor ? packageEntry(plugin.dir, packageOf(plugin)) : undefined;

export function codeFiles(plugin: Plugin): string[] {
  const entry = entryOf(plugin);
  if (entry) return [entry];
  const major = plugin.format?.opencodeMajor;
  return filesOf(plugin, plugin.layout.code, MODULE, 1)
    .filter(({ relative }) => /^([^\\/]+|.*[\\/]index\.\w+)$/.test(relative))
    .map(({ file }) => file)
    .filter((file) => !major || majorsOfModule(file, packageOf(plugin)).includes(major));
}

export function mcpServersOf(plugin: Plugin): JsonObject {
  return Object.fromEntries(
    blocksOf(plugin, plugin.layout.mcpServers, 'mcpServers').flatMap((block) => Object.entries(block)),
  );
}

/** Blocks of JSON, each in a file or in the manifest itself, without the key that a file may wrap them in. */
export function blocksOf(plugin: Plugin, entries: unknown[] = [], key: string): JsonObject[] {
  const blocks = [
    ...entries,
    ...pathsOf(plugin, entries)
      .filter(isJsonFile)
      .map((file) => readData(file).value),
  ].filter(isObject);
  return blocks.map((block) => (key in block ? asObject(block[key]) : block));
}
