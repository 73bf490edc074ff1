// Joins the source into a few files, since Node spends more time on finding and linking modules than on running them.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

const root = path.dirname(import.meta.dirname);

/**
 * Messages show the names of classes, and esbuild renames one that refers to itself. Its own `keepNames` would also
 * wrap each of 2,000 functions in a call, which slows the import and every closure that is made.
 */
const withClassNames = (code) =>
  code.replace(
    /^var \w+ = class _([A-Za-z]+)\d*\b.*\{$/gm,
    "$&\n  static { Object.defineProperty(this, 'name', { value: '$1' }); }",
  );

/** esbuild makes a chunk for each set of entries that share code. If each imports all that it may, there are few such sets. */
const fewChunks = {
  name: 'few-chunks',
  setup(bundler) {
    const entries = new Set();
    bundler.onResolve({ filter: /^\./ }, ({ kind, path: file, resolveDir }) => {
      if (kind !== 'import-statement') entries.add(path.resolve(resolveDir, file.replace(/\.js$/, '.ts')));
    });
    bundler.onLoad({ filter: /\.ts$/ }, ({ path: file }) => {
      if (!entries.has(file)) return undefined;
      const runsTests = file.startsWith(path.join(root, 'fixtures')) && !file.endsWith('reporter.ts');
      const all = JSON.stringify(path.join(root, runsTests ? 'fixtures' : 'helpers', 'index.ts'));
      return { contents: `${fs.readFileSync(file, 'utf8')}\nimport ${all};`, loader: 'ts' };
    });
  },
};

/** Writes the package's JavaScript to `outdir`. Each entry has the path that its source has. */
export async function bundle(outdir) {
  const options = {
    absWorkingDir: root,
    outbase: root,
    outdir,
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    target: 'node20.19',
    write: false,
    logLevel: 'warning',
  };
  const builds = await Promise.all([
    build({
      ...options,
      entryPoints: [
        'fixtures/index.ts',
        'fixtures/reporter.ts',
        'fixtures/child-run/check.ts',
        'fixtures/child-run/reporter.ts',
        'fixtures/child-run/eval.ts',
        'helpers/index.ts',
        'helpers/providers/index.ts',
        'helpers/bin/main.ts',
      ],
      // The entries share one copy of each module, and so of its state.
      splitting: true,
      plugins: [fewChunks],
      // As deep as a file of `helpers/`, so that a path from `import.meta.url` leads where it does in the source.
      chunkNames: 'helpers/chunks/[hash]',
    }),
    // Processes of their own, which share nothing.
    build({ ...options, entryPoints: ['helpers/process/watchdog.js', 'helpers/spawn/forwarder.js'] }),
  ]);
  for (const { path: file, text } of builds.flatMap(({ outputFiles }) => outputFiles)) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, withClassNames(text), { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
}
