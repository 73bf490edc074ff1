// Tells a recording whether a skill or a plugin is still what it was.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { isFolder, isWithin } from './files.js';
import type { Plugin } from './find.js';

/** What tests, tools and systems leave beside a plugin's own files. */
const NOT_ITS_OWN =
  /^(node_modules|__pycache__|\.DS_Store|Thumbs\.db|\.git\w+|playwright.*\.config\.\w+)$|-(recordings|snapshots)$|\.(spec|test)\.[cm]?[jt]sx?$/;
/** What a CLI reads at the top of a plugin, though no manifest names it. */
const READ_ANYWAY = /^(SKILL\.md|GEMINI\.md|QWEN\.md|settings\.json|\.lsp\.json|bin|output-styles|policies)$/;

/** The paths of the files, from `dir`, in an order and a spelling that are the same on every system. */
function filesAt(dir: string, entry: string): string[] {
  const full = path.join(dir, entry);
  if (NOT_ITS_OWN.test(path.basename(entry)) || !fs.existsSync(full)) return [];
  return isFolder(full) ? fs.readdirSync(full).flatMap((name) => filesAt(dir, `${entry}/${name}`)) : [entry];
}

/** A text has the same line ends in every checkout. Anything else is read as it is. */
function contentOf(file: string): string | Buffer {
  const bytes = fs.readFileSync(file);
  return bytes.includes(0) ? bytes : bytes.toString().replaceAll('\r\n', '\n');
}

/**
 * A project's root has much that is not the plugin. What counts is its manifest, its parts, and each file or folder
 * at the top to which one of those has a path.
 */
function filesInProject(copy: string, { layout, format }: Pick<Plugin, 'layout' | 'format'>): string[] {
  const top = fs.readdirSync(copy);
  const parts = Object.values(layout)
    .flat()
    .filter((entry): entry is string => typeof entry === 'string' && !/^[!-]/.test(entry))
    .map((entry) => path.posix.normalize(entry.replace(/^\+|[^/]*[*{].*/g, '')).replace(/\/$/, ''))
    .filter((entry) => entry !== '.' && !entry.startsWith('..'));
  // A package.json changes with every tool that the project takes on.
  const manifest = format && !format.claims ? [format.manifest] : [];
  const start = [...manifest, ...parts, ...top.filter((name) => READ_ANYWAY.test(name))];
  const files = new Set(start.flatMap((entry) => filesAt(copy, entry)));
  const unnamed = new Set(top.filter((name) => !/^(package(-lock)?\.json|README\.md|\..*)$/.test(name)));
  for (const file of files) {
    const words = new Set(String(contentOf(path.join(copy, file))).match(/[\w.-]*\w\/?/g));
    for (const name of unnamed) {
      const stem = path.parse(name).name;
      const isModule = /\.[cm]?[jt]s$/.test(name) && words.has(`${stem}.js`);
      if (!(isFolder(path.join(copy, name)) ? words.has(`${name}/`) : words.has(name) || isModule)) continue;
      unnamed.delete(name);
      for (const more of filesAt(copy, name)) files.add(more);
    }
  }
  return [...files];
}

/**
 * A hash of the names and contents of a fresh copy. `steady` takes this run's paths out of a text, and `rootDir` is
 * where the config is.
 */
export function fingerprint(
  copy: string,
  source: Pick<Plugin, 'dir' | 'layout' | 'format'>,
  rootDir: string,
  steady: (text: string) => string,
): string {
  const holdsTheProject = isWithin(source.dir, path.resolve(rootDir));
  const files = holdsTheProject
    ? filesInProject(copy, source)
    : fs.readdirSync(copy).flatMap((name) => filesAt(copy, name));
  const hash = createHash('sha256');
  for (const [name, file] of files.map((one) => [one.normalize(), one] as const).sort()) {
    const content = contentOf(path.join(copy, file));
    hash
      .update(`${name}\0`)
      .update(typeof content === 'string' ? steady(content) : content)
      .update('\0');
  }
  return hash.digest('hex').slice(0, 16);
}
