// Tells a recording whether a skill or a plugin is still what it was.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { pathFrom } from '../files/paths.js';
import { walk } from '../files/walk.js';
import type { Plugin } from './find.js';
import { isPackageFormat } from './formats.js';
import { pathsNamedBy } from './parts.js';

/** What tests, tools and systems leave beside a plugin's own files. */
const NOT_ITS_OWN =
  /^(node_modules|__pycache__|\.DS_Store|Thumbs\.db|\.git\w+|playwright.*\.config\.\w+)$|-(recordings|snapshots)$|\.(spec|test)\.[cm]?[jt]sx?$/;
/** What a CLI reads at the top of a plugin, though no manifest names it. */
const READ_ANYWAY = /^(SKILL\.md|GEMINI\.md|QWEN\.md|settings\.json|\.lsp\.json|bin|output-styles|policies)$/;

/** A file's bytes, or where a link leads. */
type Entry = { read: () => Buffer } | { target: string };

/** Files by their paths from the plugin's folder, which are spelt the same on every system. */
export type Tree = Map<string, Entry>;

/** How a plugin is laid out, and whether its folder is also the root of a project. */
export interface Shape extends Pick<Plugin, 'layout' | 'format'> {
  holdsTheProject: boolean;
}

export function treeOf(copy: string): Tree {
  return new Map(
    walk(copy).map((file): [string, Entry] => [
      pathFrom(copy, file),
      fs.lstatSync(file).isSymbolicLink()
        ? { target: pathFrom(copy, path.resolve(path.dirname(file), fs.readlinkSync(file))) }
        : { read: () => fs.readFileSync(file) },
    ]),
  );
}

const isOwn = (name: string, depth = 0): boolean =>
  !name
    .split('/')
    .slice(depth)
    .some((part) => NOT_ITS_OWN.test(part));

/** The files at a path, and a link on the way to it. */
function filesAt(tree: Tree, entry: string): string[] {
  const depth = entry.split('/').length - 1;
  return [...tree.keys()].filter(
    (name) =>
      (name === entry || name.startsWith(`${entry}/`) || entry.startsWith(`${name}/`)) && isOwn(name, depth),
  );
}

/** A text has the same line ends in every checkout. Anything else is read as it is. */
function contentOf(entry: Entry | undefined): string | Buffer {
  if (!entry || 'target' in entry) return `a link to ${entry?.target}`;
  const bytes = entry.read();
  return bytes.includes(0) ? bytes : bytes.toString().replaceAll('\r\n', '\n');
}

/**
 * A project's root has much that is not the plugin. What counts is its manifest, its parts, and each file or folder
 * at the top to which one of those has a path.
 */
function filesInProject(tree: Tree, { layout, format }: Shape): string[] {
  const top = [...new Set([...tree.keys()].map((name) => name.replace(/\/.*/s, '')))];
  const parts = pathsNamedBy(Object.values(layout).flat())
    .map((entry) => path.posix.normalize(entry).replace(/\/$/, ''))
    .filter((entry) => entry !== '.' && !entry.startsWith('..'));
  // A package.json changes with every tool that the project takes on.
  const manifest = format && !isPackageFormat(format) ? [format.manifest] : [];
  const start = [...manifest, ...parts, ...top.filter((name) => READ_ANYWAY.test(name))];
  const files = new Set(start.flatMap((entry) => filesAt(tree, entry)));
  const take = (entry: string): void => filesAt(tree, entry).forEach((more) => files.add(more));
  const unnamed = new Set(top.filter((name) => !/^(package(-lock)?\.json|README\.md|\..*)$/.test(name)));
  for (const file of files) {
    const entry = tree.get(file);
    if (entry && 'target' in entry) take(entry.target);
    const words = new Set(String(contentOf(entry)).match(/[\w.-]*\w\/?/g));
    for (const name of unnamed) {
      const own = tree.get(name);
      const isModule = /\.[cm]?[jt]s$/.test(name) && words.has(`${path.parse(name).name}.js`);
      const isNamedAsFolder = (!own || 'target' in own) && words.has(`${name}/`);
      if (!isNamedAsFolder && !(own && (words.has(name) || isModule))) continue;
      unnamed.delete(name);
      take(name);
    }
  }
  return [...files];
}

/** A hash of names and contents. `steady` takes this run's paths out of a text. */
export function fingerprint(tree: Tree, shape: Shape, steady: (text: string) => string): string {
  const files = shape.holdsTheProject
    ? filesInProject(tree, shape)
    : [...tree.keys()].filter((name) => isOwn(name));
  const hash = createHash('sha256');
  for (const [name, file] of files.map((one) => [one.normalize(), one] as const).sort()) {
    const content = contentOf(tree.get(file));
    hash
      .update(`${name}\0`)
      .update(typeof content === 'string' ? steady(content) : content)
      .update('\0');
  }
  return hash.digest('hex').slice(0, 16);
}
