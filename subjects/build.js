// Builds a subject when its source is newer than its dist folder: `node subjects/build.js <name or folder>`.
// Several workers may call this at once, so each file is put in place by a rename.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const script = fileURLToPath(import.meta.url);
const dir = path.resolve(path.dirname(script), process.argv[2] ?? '');
/** @type {{ entries?: string[], external?: string[], copy?: string[] }} */
const {
  entries = ['index'],
  external = [],
  copy = [],
} = JSON.parse(fs.readFileSync(path.join(dir, 'package.json'), 'utf8')).build;

/** @param {string} file */
const changedAt = (file) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const sources = fs.readdirSync(path.join(dir, 'src'), { recursive: true, encoding: 'utf8' });
const inputs = [
  script,
  path.join(dir, 'package.json'),
  ...sources.map((name) => path.join(dir, 'src', name)),
];
const builtAt = Math.min(...entries.map((name) => changedAt(path.join(dir, 'dist', `${name}.js`))));

if (inputs.some((file) => changedAt(file) > builtAt)) {
  const { build } = await import('esbuild');
  const { outputFiles } = await build({
    entryPoints: entries.map((name) => path.join(dir, 'src', `${name}.ts`)),
    outdir: path.join(dir, 'dist'),
    external,
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    write: false,
    // Bundled CommonJS libraries call require for Node's own modules, and look for their files beside them.
    banner: {
      js: "import { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url); const __dirname = require('node:url').fileURLToPath(new URL('.', import.meta.url));",
    },
  });
  fs.mkdirSync(path.join(dir, 'dist'), { recursive: true });
  const copies = copy.map((name) => ({
    path: path.join(dir, 'dist', path.basename(name)),
    contents: fs.readFileSync(createRequire(script).resolve(name)),
  }));
  for (const file of [...copies, ...outputFiles]) {
    fs.writeFileSync(`${file.path}.${process.pid}`, file.contents);
    fs.renameSync(`${file.path}.${process.pid}`, file.path);
  }
}
