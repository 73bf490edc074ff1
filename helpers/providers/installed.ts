// What the npm package around a CLI's file says about it. Reading that is far quicker than asking the CLI.
import fs from 'node:fs';
import path from 'node:path';
import { semver } from '../libraries/lazy.js';
import { selfAndAncestors } from '../files/paths.js';
import { type Command, NODE_SCRIPT } from '../process/command.js';
import { asObject, asString, type JsonObject, parseJson } from '../text/json.js';
import type { ProviderCli } from './cli.js';
import { EXACT_VERSION, type Provider } from './provider.js';

/** A CLI on this machine. */
export interface Installed {
  /** What is started. */
  file: string;
  /** Of a team's own build: what goes before the arguments of each start, and its variables. */
  args?: string[];
  env?: Record<string, string | undefined>;
  /** Unknown for a CLI that is in no npm package. */
  version?: string;
  /** The range of Node versions that it needs, when the runner's is not among them. */
  needsNode?: string;
}

/** How it is started with these arguments. */
export function startOf(
  { file, args: own = [], env }: Installed,
  args: string[],
): Pick<Installed, 'env'> & { command(): Command } {
  return { env, command: () => ({ file, args: [...own, ...args] }) };
}

function manifestIn(dir: string): JsonObject {
  const file = path.join(dir, 'package.json');
  return fs.existsSync(file) ? asObject(parseJson(fs.readFileSync(file, 'utf8'))) : {};
}

/** The real path of the file that a package gives for a command. */
function binOf(dir: string, { bin }: JsonObject, command: string): string | undefined {
  const relative = asString(bin) || asString(asObject(bin)[command]);
  const file = path.join(dir, relative);
  return relative && fs.existsSync(file) ? fs.realpathSync(file) : undefined;
}

/** What files that are in no npm package have said about their version. */
export const toldVersions = new Map<string, string | undefined>();

export function inspectCli(file: string, { command, npm }: ProviderCli): Installed {
  const real = fs.realpathSync(file);
  const folder = path.dirname(real);
  // pnpm and Windows have a script in node_modules/.bin, and no link to follow.
  const isShim = path.basename(folder) === '.bin';
  const dirs = isShim
    ? [npm?.package, npm?.earlier?.package].flatMap((name) => (name ? path.join(folder, '..', name) : []))
    : selfAndAncestors(folder);
  for (const dir of dirs) {
    const manifest = manifestIn(dir);
    const bin = binOf(dir, manifest, command);
    const version = asString(manifest['version']);
    if (!bin || (!isShim && bin !== real) || !EXACT_VERSION.test(version)) continue;
    if (!NODE_SCRIPT.test(bin)) return { file, version };
    const range = asString(asObject(manifest['engines'])['node']);
    const fits = !range || semver.satisfies(process.versions.node, range, { includePrerelease: true });
    // Given as a script, it runs on the Node that was checked, and not on the first one on PATH.
    return { file: isShim ? file : bin, version, ...(!fits && { needsNode: range }) };
  }
  const version = toldVersions.get(file);
  return { file, ...(version && { version }) };
}

/** The provider, with all that this version of its CLI lacks. An unknown version counts as a current one. */
export function atVersion(provider: Provider, version: string | undefined): Provider {
  const missing = Object.entries(provider.lacksBefore ?? {})
    .filter(([since]) => version && semver.lt(version, since))
    .flatMap(([, lacks]) => Object.entries(lacks));
  return missing.length > 0
    ? { ...provider, lacks: { ...Object.fromEntries(missing), ...provider.lacks } }
    : provider;
}
