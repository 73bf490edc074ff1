// Where this copy of the package came from. The name `fleetwright` on npm is not this project's.
import { createRequire } from 'node:module';
import path from 'node:path';
import { jsonIn } from '../files/data.js';
import { asObject, asString } from '../text/json.js';

/** What a package manager takes to install the same again: a tarball, a git URL, or else this copy's own folder. */
export function origin(): string {
  const own = path.dirname(createRequire(import.meta.url).resolve('fleetwright/package.json'));
  // Each package manager notes in the project's manifest what it was asked for.
  const [project = own] = own.split(`${path.sep}node_modules${path.sep}`);
  const manifest = jsonIn(path.join(project, 'package.json')) ?? {};
  const wanted = asString(
    { ...asObject(manifest['dependencies']), ...asObject(manifest['devDependencies']) }['fleetwright'],
  );
  if (/^(file:|\.)/.test(wanted)) return path.resolve(project, wanted.replace(/^file:/, ''));
  // A range of versions would mean the registry. A URL may have a password.
  return /^(?!npm:).*\//.test(wanted) ? wanted.replace(/(?<=https?:\/\/)[^/@]+@/, '') : own;
}
