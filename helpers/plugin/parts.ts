// The files of a plugin's parts.
import fs from 'node:fs';
import path from 'node:path';
import { asObject, isObject, type JsonObject } from '../text/json.js';
import { isRegularFile } from '../workspace/regular-file.js';
import { isFolder, jsonIn } from './files.js';
import type { Plugin } from './find.js';

/** A file, and its path from the folder that the layout names. */
export interface PartFile {
  file: string;
  relative: string;
}

/** A pattern stands for the folder that it starts with. One that leaves files out is passed over. */
function pathsOf(dir: string, entries: unknown[] = []): string[] {
  const paths = entries.filter((entry): entry is string => typeof entry === 'string' && !/^[!-]/.test(entry));
  return [...new Set(paths.map((entry) => path.resolve(dir, entry.replace(/^\+|[^/]*[*{].*/g, ''))))];
}

function within(dir: string, depth: number): string[] {
  return fs
    .readdirSync(dir)
    .filter((name) => !name.startsWith('.') && name !== 'node_modules')
    .sort()
    .map((name) => path.join(dir, name))
    .flatMap((entry) => (isFolder(entry) ? (depth > 0 ? within(entry, depth - 1) : []) : entry));
}

export function filesOf(dir: string, entries: unknown[] | undefined, wanted: RegExp, depth = 0): PartFile[] {
  const found = pathsOf(dir, entries).flatMap((start) =>
    isFolder(start)
      ? within(start, depth).map((file) => ({ file, relative: path.relative(start, file) }))
      : [{ file: start, relative: path.basename(start) }],
  );
  const files = found.filter(({ file }) => wanted.test(path.basename(file)) && isRegularFile(file));
  return [...new Map(files.map((part) => [part.file, part])).values()];
}

/** The folders of its skills. What lies inside a skill is no skill of its own. */
export function skillFolders({ dir, layout }: Plugin): string[] {
  const all = filesOf(dir, layout.skills, /^SKILL\.md$/, 1).map(({ file }) => path.dirname(file));
  return all.filter((folder) => !all.includes(path.dirname(folder)));
}

export function codeFiles({ dir, layout }: Plugin): string[] {
  const own = filesOf(dir, layout.code, /(?<!\.d)\.[cm]?[jt]s$/, 1);
  return own.filter(({ relative }) => /^([^\\/]+|.*[\\/]index\.\w+)$/.test(relative)).map(({ file }) => file);
}

export function mcpServersOf({ dir, layout }: Plugin): JsonObject {
  return Object.fromEntries(
    blocksOf(dir, layout.mcpServers, 'mcpServers').flatMap((block) => Object.entries(block)),
  );
}

/** Blocks of JSON, each in a file or in the manifest itself, without the key that a file may wrap them in. */
export function blocksOf(dir: string, entries: unknown[] = [], key: string): JsonObject[] {
  const blocks = [...entries, ...pathsOf(dir, entries).map(jsonIn)].filter(isObject);
  return blocks.map((block) => (key in block ? asObject(block[key]) : block));
}
