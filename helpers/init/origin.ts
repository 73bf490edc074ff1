// Where this copy of the package came from. The name `fleetwright` on npm is not this project's.
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { jsonIn } from '../files/data.js';
import { isRegularFile } from '../files/regular-file.js';
import { fs } from '../libraries/lazy.js';
import { npm } from '../releases/npm.js';
import type { RunSettings } from '../settings/settings.js';
import { asObject, asString, stringsIn } from '../text/json.js';

/** A git URL or that of a tarball, or else a tarball or a folder on this machine. */
export type Origin = { url: string } | { file: string };

/** The folder and the version of a package as this copy finds it. */
export function ownPackage(name = 'fleetwright'): { dir: string; version: string } {
  const file = createRequire(import.meta.url).resolve(`${name}/package.json`);
  return { dir: path.dirname(file), version: asString(jsonIn(file)?.['version']) };
}

/** What a project's manifest asks for as fleetwright. Each package manager notes that there. */
export function originIn(project: string): Origin | undefined {
  const manifest = jsonIn(path.join(project, 'package.json')) ?? {};
  const wanted = asString(
    { ...asObject(manifest['dependencies']), ...asObject(manifest['devDependencies']) }['fleetwright'],
  );
  if (/^(file:|link:|[./])/.test(wanted))
    return { file: path.resolve(project, wanted.replace(/^(file|link):/, '')) };
  // A range of versions would mean the registry.
  if (!/^(?!npm:).*\//.test(wanted)) return undefined;
  const locked = asObject(jsonIn(path.join(project, 'package-lock.json'))?.['packages'])[
    'node_modules/fleetwright'
  ];
  const commit = /#[\da-f]{40}$/.exec(asString(asObject(locked)['resolved']))?.[0];
  // A URL may have a password.
  const url = wanted.replace(/(?<=https?:\/\/)[^/@]+@/, '');
  return { url: commit ? url.replace(/#.*/, '') + commit : url };
}

export function origin(): Origin {
  const { dir } = ownPackage();
  const [project = dir] = dir.split(`${path.sep}node_modules${path.sep}`);
  const wanted = originIn(project);
  return wanted && ('url' in wanted || isRegularFile(wanted.file)) ? wanted : { file: dir };
}

/** The tarball of an origin on this machine. */
export async function tarballOf(file: string, settings: RunSettings): Promise<Buffer> {
  if (isRegularFile(file)) return fs.readFileSync(file);
  const temp = fs.mkdtempSync(path.join(os.tmpdir(), 'fleetwright-pack-'));
  try {
    // npm would run `prepare`, and an installed copy cannot build itself.
    const { scripts, devDependencies, ...manifest } = jsonIn(path.join(file, 'package.json')) ?? {};
    const copy = path.join(temp, 'package');
    fs.outputJsonSync(path.join(copy, 'package.json'), manifest, { spaces: 2 });
    for (const name of [...stringsIn(manifest['files']), 'README.md', 'LICENSE'])
      if (fs.existsSync(path.join(file, name))) fs.copySync(path.join(file, name), path.join(copy, name));
    await npm(['pack', copy, '--pack-destination', temp], settings);
    return fs.readFileSync(path.join(temp, fs.readdirSync(temp).find((name) => name.endsWith('.tgz')) ?? ''));
  } finally {
    fs.removeSync(temp);
  }
}
