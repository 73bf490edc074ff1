import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';

/** The exports of modules in `helpers/` that the built package keeps to itself. */
export async function internals(modules) {
  // Beside the package's own chunks, so that it finds the same files.
  const outfile = fileURLToPath(
    new URL(
      `../dist/helpers/chunks/bench-${modules.map((name) => name.split('/').pop()).join('-')}.js`,
      import.meta.url,
    ),
  );
  await build({
    stdin: {
      contents: modules.map((name) => `export * from './helpers/${name}.js';`).join('\n'),
      resolveDir: fileURLToPath(new URL('..', import.meta.url)),
    },
    outfile,
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
  });
  return import(pathToFileURL(outfile).href);
}
