// Some CLIs run npm or bun when they install a plugin. This takes their place, so that a plugin has its packages just
// where its users would, with no download.
import path from 'node:path';
import { fs } from '../libraries/lazy.js';
import { shellWord } from '../process/command.js';

const ASKED = 'asked';

const SCRIPT = `const fs = require('node:fs');
const path = require('node:path');
// A CLI may install in a folder that has only the list of packages.
const wantedIn = (dir) => {
  const text = fs.existsSync(dir + '/package.json') ? fs.readFileSync(dir + '/package.json', 'utf8').trim() : '{}';
  return Object.entries(JSON.parse(text).dependencies ?? {}).sort().join();
};
if (process.argv.some((word) => ['install', 'ci', 'i'].includes(word))) {
  fs.writeFileSync(path.join(__dirname, '${ASKED}'), '');
  const from = sources.find((dir) => fs.existsSync(dir + '/node_modules') && wantedIn(dir) === wantedIn('.'));
  if (from) fs.cpSync(from + '/node_modules', 'node_modules', { recursive: true, verbatimSymlinks: true });
}
`;

/**
 * Writes the programs into `dir`, for the front of PATH. Each of `sources` is a plugin with its packages. What it
 * returns tells whether the CLI has asked for packages.
 */
export function writeNpmStandIn(dir: string, sources: string[]): () => boolean {
  const script = path.join(dir, 'install.cjs');
  fs.outputFileSync(script, `const sources = ${JSON.stringify(sources)};\n${SCRIPT}`);
  for (const name of ['npm', 'bun']) {
    const words = [process.execPath, script];
    fs.writeFileSync(path.join(dir, name), `#!/bin/sh\nexec ${words.map(shellWord).join(' ')} "$@"\n`, {
      mode: 0o755,
    });
    fs.writeFileSync(path.join(dir, `${name}.cmd`), `@"${words.join('" "')}" %*\r\n`);
  }
  return () => fs.existsSync(path.join(dir, ASKED));
}
