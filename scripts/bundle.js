// Joins the source into a few files, since Node spends more time on finding and linking modules than on running them.
import path from 'node:path';
import { build } from 'esbuild';

const root = path.dirname(import.meta.dirname);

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
    // Messages and stacks show the names of classes and functions.
    keepNames: true,
    logLevel: 'warning',
  };
  await Promise.all([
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
      // As deep as a file of `helpers/`, so that a path from `import.meta.url` leads where it does in the source.
      chunkNames: 'helpers/chunks/[hash]',
    }),
    // Processes of their own, which share nothing.
    build({ ...options, entryPoints: ['helpers/process/watchdog.js', 'helpers/spawn/forwarder.js'] }),
  ]);
}
