// What npm would pack of a folder.
import fs from 'node:fs';
import path from 'node:path';
import { jsonIn } from '../files/data.js';
import { packlist } from '../libraries/lazy.js';
import { asString } from '../text/json.js';
import { isEnvFile } from '../workspace/git-files.js';
import type { Repository } from './repository.js';

/** A private package reaches its users through git. */
export function isPublished(dir: string): boolean {
  const { name, version, private: isPrivate } = jsonIn(path.join(dir, 'package.json')) ?? {};
  return !!name && !!version && !isPrivate;
}

/** By npm's own rules. No script of the package runs. `runsDir` is where the workspaces are. */
export async function packedFiles(given: string, repository: Repository, runsDir: string): Promise<string[]> {
  const dir = fs.realpathSync(given);
  const manifest = jsonIn(path.join(dir, 'package.json')) ?? {};
  const plain = (file: unknown): string => asString(file).replace(/^\.\//, '');
  const { bin = {}, main } = manifest;
  const bins = Object.values(typeof bin === 'object' && bin ? bin : { bin }).map(plain);
  const tree = {
    path: dir,
    isProjectRoot: true,
    package: { ...manifest, bin: bins, main: plain(main), bundleDependencies: [] },
  };
  // It does not enter the folders that it is told are npm workspaces.
  const options = { prefix: dir, workspaces: [runsDir, path.join(dir, '.e2e-runs')] };
  const names = await packlist(tree, options);
  // With an .npmignore, npm takes a .env that only .gitignore names.
  const packed = names
    .map((name) => path.join(dir, name))
    .filter((file) => !isEnvFile(path.basename(file)) || repository.has(file));
  return [...new Set([...packed, ...repository.included])];
}
