import path from 'node:path';
import fs from 'fs-extra';
import { selfAndAncestors } from '../process/command.js';
import { asObject } from '../text/json.js';
import { isWithin, jsonIn } from './files.js';

/** What a checkout has and a user's install would not. */
const NOT_SHIPPED = new Set([
  '.git',
  'node_modules',
  '.e2e-runs',
  'test-results',
  'playwright-report',
  'blob-report',
  'fleetwright-recordings',
]);

/** Links are followed, so that nothing in the copy leads back to the author's files. */
function copyFolder(from: string, to: string, avoid: string[], hidden: string[] = []): void {
  const real = fs.realpathSync(from);
  if (avoid.includes(real)) return;
  fs.mkdirSync(to, { recursive: true });
  for (const name of fs.readdirSync(from)) {
    const source = path.join(from, name);
    const stats = !NOT_SHIPPED.has(name) && fs.existsSync(source) && fs.statSync(source);
    if (stats && hidden.some((one) => isWithin(one, fs.realpathSync(source)))) continue;
    if (stats && stats.isDirectory()) copyFolder(source, path.join(to, name), [...avoid, real], hidden);
    else if (stats && stats.isFile())
      fs.copyFileSync(source, path.join(to, name), fs.constants.COPYFILE_FICLONE);
  }
}

/** Copies the installed packages that a package needs to run. `outer` are those that its copy finds further up. */
function copyDependencies(from: string, to: string, outer: Map<string, string>): void {
  const manifest = jsonIn(path.join(from, 'package.json')) ?? {};
  const names = ['dependencies', 'optionalDependencies'].flatMap((field) =>
    Object.keys(asObject(manifest[field])),
  );
  const needed = names.flatMap((name): [string, string][] => {
    const places = selfAndAncestors(fs.realpathSync(from)).map((dir) => path.join(dir, 'node_modules', name));
    const found = /^(@[\w-][\w.-]*\/)?\w[\w.-]*$/.test(name) && places.find((place) => fs.existsSync(place));
    return found && outer.get(name) !== fs.realpathSync(found) ? [[name, fs.realpathSync(found)]] : [];
  });
  const visible = new Map([...outer, ...needed]);
  for (const [name, source] of needed) {
    const target = path.join(to, 'node_modules', name);
    copyFolder(source, target, []);
    copyDependencies(source, target, visible);
  }
}

/** Copies a skill or a plugin as it would be shipped. The workspaces may lie inside it, and are left out. */
export function copyShipped(from: string, to: string, runsDir: string, hidden?: string[]): void {
  fs.removeSync(to);
  // A test may also install a folder that it has made in its own workspace.
  copyFolder(from, to, [runsDir, path.dirname(to)], hidden);
  copyDependencies(from, to, new Map());
}
