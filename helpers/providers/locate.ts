import fs from 'node:fs';
import path from 'node:path';
import { findInstalled, findOnPath, hasFolderPart } from '../process/command.js';
import { nameOf, type Program, resolveProgram } from '../process/program.js';
import { RunError } from '../process/run-error.js';
import type { RunSettings } from '../settings/settings.js';
import { variablePart } from '../settings/variables.js';
import { cachedClis } from './cache.js';
import { inspectCli, type Installed } from './installed.js';
import type { ProviderCli } from './cli.js';
import type { CliProvider, Provider } from './provider.js';
import { pinOf } from './registry.js';

/** `missing` is `cause`, and then `fix`. */
type Located = Installed | { missing: string; cause: string; fix: string };

/** The variable that names the file of its CLI. */
export const variableOf = ({ name }: Provider): string => `E2E_${variablePart(name)}_BIN`;

const missing = (cause: string, fix: string): Located => ({ missing: `${cause}. ${fix}`, cause, fix });

/** A program that is just the CLI's bare name is no build, and its arguments are for the `cli` fixture alone. */
function isBuildOf(program: Program, { name, cli, version }: Provider & { cli: ProviderCli }): boolean {
  if (version || !program.command || (program.command === cli.command && !hasFolderPart(cli.command)))
    return false;
  const names = [nameOf(program), path.parse(nameOf(program)).name];
  return (
    names.includes(cli.command) ||
    names.includes(name) ||
    path.normalize(program.command) === path.normalize(cli.command)
  );
}

/** The team's own build of a CLI. It throws when that is not built, since a skip or a release would hide the fault. */
function buildOf(
  provider: Provider,
  cli: ProviderCli,
  rootDir: string,
  program?: Program,
): Installed | undefined {
  if (program && isBuildOf(program, { ...provider, cli })) {
    const { file, args } = resolveProgram(program, rootDir);
    const version = path.isAbsolute(file) ? inspectCli(file, cli).version : undefined;
    return { file, args, env: program.env, version };
  }
  if (!hasFolderPart(cli.command)) return undefined;
  const file = path.resolve(rootDir, cli.command);
  if (fs.existsSync(file)) return { file, args: [], version: inspectCli(file, cli).version };
  throw new RunError(
    'program-not-built',
    `The CLI of ${provider.name} is not built: ${file} does not exist. Run \`${cli.install}\`, or correct the provider's cli.command.`,
  );
}

function fits({ version, major }: Provider, found: Installed): boolean {
  if (version) return found.version === version;
  return major === undefined || parseInt(found.version ?? '') === major;
}

/**
 * A provider's CLI is the one in `E2E_<NAME>_BIN`, else the team's own build, else the one in node_modules, else among
 * those that `fleetwright install` has put in its folder, else on PATH. For a provider with a version, any other
 * version is passed over.
 */
export function locateCli(
  provider: Provider,
  rootDir: string,
  settings: RunSettings,
  program?: Program,
): Located {
  const { name, cli } = provider;
  const version = pinOf(provider);
  if (!cli) return missing(`the provider ${name} has no CLI of its own`, 'Give it a `cli`.');
  const variable = variableOf(provider);
  const chosen = settings.pathIn(variable);
  if (chosen && !fs.existsSync(chosen)) {
    throw new RunError(
      'command-not-found',
      `${variable} is ${chosen}, and there is no such file. Correct it or unset it.`,
    );
  }

  const build = chosen ? undefined : buildOf(provider, cli, rootDir, program);
  if (build && fits(provider, build)) return build;

  for (const files of places(cli, chosen, rootDir, settings)) {
    const found = files
      .flatMap((file) => (file ? inspectCli(file, cli) : []))
      .filter((installed) => fits(provider, installed));
    const best = found.find(({ needsNode }) => !needsNode) ?? found[0];
    if (best)
      return best.needsNode ? missing(needsNewerNode(cli, best), 'Run the tests on such a Node.') : best;
  }
  if (!version)
    return missing(`${cli.command} is not installed`, `Run \`${cli.install}\`, or set ${variable}.`);
  const install = cli.install.replace(/@\d+$/, '');
  const isOurs = install.endsWith(`fleetwright install ${cli.command}`);
  return missing(
    `${cli.command} ${version} is not installed`,
    isOurs ? `Run \`${install}@${version}\`.` : `Install it from npm, and name its file in ${variable}.`,
  );
}

export function needsNewerNode({ command }: ProviderCli, { version, needsNode }: Installed): string {
  return `${command} ${version} needs Node ${needsNode}, and this is Node ${process.versions.node}`;
}

/** The files of its CLI that are in no npm package, so that only they can tell their version. */
export function unversionedClis(provider: CliProvider, rootDir: string, settings: RunSettings): Installed[] {
  return [...places(provider.cli, settings.pathIn(variableOf(provider)), rootDir, settings)]
    .flat()
    .flatMap((file) => (file && fs.existsSync(file) ? inspectCli(file, provider.cli) : []))
    .filter(({ version }) => !version);
}

function* places(
  cli: ProviderCli,
  chosen: string | undefined,
  rootDir: string,
  { agentsDir, inherited }: RunSettings,
): Generator<(string | undefined)[]> {
  yield [chosen];
  yield [findInstalled(cli.command, rootDir)];
  yield cachedClis(agentsDir, cli);
  yield [findOnPath(cli.command, inherited['PATH'] ?? '')];
}
