// Which install scripts may run. npm 10 runs all, 11 all that are not denied, and 12 only those that are allowed.
// Here each of them runs the same ones.
import path from 'node:path';
import { jsonIn } from '../files/data.js';
import { semver } from '../libraries/lazy.js';
import { asObject, asString, stringsIn } from '../text/json.js';
import type { NpmProject } from './npm-project.js';

/** A package that has an install script. */
interface Scripted {
  name: string;
  version: string;
}

/** One whose script may not run. */
export interface Held extends Scripted {
  cause: string;
  fix: string;
}

/** npm keeps this list of what it has installed even with `package-lock=false`. */
export function scriptedIn(folder: string): Scripted[] {
  const packages = asObject(jsonIn(path.join(folder, 'node_modules', '.package-lock.json'))?.['packages']);
  return Object.entries(packages)
    .filter(([, entry]) => asObject(entry)['hasInstallScript'])
    .map(([place, entry]) => ({
      name: place.replace(/.*node_modules\//, ''),
      version: asString(asObject(entry)['version']),
    }));
}

/** An entry of a list is `NAME`, or `NAME@VERSIONS`. */
function isNamed({ name, version }: Scripted, entry: string): boolean {
  return (
    entry === name ||
    (entry.startsWith(`${name}@`) && semver.satisfies(version, entry.slice(name.length + 1)))
  );
}

/** Why a script may not run. With no policy, that of the package `cli` may, since the user has asked for it by name. */
export function holdOn(one: Scripted, cli: string, { cwd, config }: NpmProject): Held | undefined {
  const held = (cause: string, fix: string): Held => ({ ...one, cause, fix });
  if (config['ignore-scripts'] === true)
    return held('npm is set to ignore-scripts', 'run this command with npm_config_ignore_scripts=false');
  if (config['dangerously-allow-all-scripts'] === true) return undefined;

  const manifest = path.join(cwd, 'package.json');
  const verdicts = Object.entries(asObject(jsonIn(manifest)?.['allowScripts']))
    .filter(([entry]) => isNamed(one, entry))
    .map(([, verdict]) => verdict);
  if (verdicts.includes(false))
    return held(`allowScripts in ${manifest} denies it`, 'set that entry to true');

  const list = stringsIn(config['allow-scripts'])
    .flatMap((entries) => entries.split(','))
    .flatMap((entry) => entry.trim() || []);
  if (verdicts.includes(true) || list.some((entry) => isNamed(one, entry))) return undefined;
  if (list.length > 0)
    return held("npm's allow-scripts does not list it", `add ${one.name} to allow-scripts in your .npmrc`);
  if (one.name === cli) return undefined;
  return held('it is only a dependency', `put allow-scripts=${cli},${one.name} in your .npmrc`);
}

/** For a CLI that does not start. */
export function adviceOn(held: Held[]): string {
  return held
    .map(
      ({ name, cause, fix }) =>
        `The install script of ${name} was not run, since ${cause}. To run it, ${fix}.`,
    )
    .join('\n');
}
