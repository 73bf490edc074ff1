// The folder that `fleetwright install` fills. Each install is an npm project named COMMAND@VERSION, and gets that
// name only once it is whole.
import path from 'node:path';
import { entriesIn } from '../files/walk.js';
import { semver } from '../libraries/lazy.js';
import { findOnPath } from '../process/command.js';
import type { ProviderCli } from './cli.js';
import { EXACT_VERSION } from './provider.js';

export function installFolder(agentsDir: string, { command }: ProviderCli, version: string): string {
  return path.join(agentsDir, `${command}@${version}`);
}

export function cliIn(folder: string, { command }: ProviderCli): string | undefined {
  return findOnPath(command, path.join(folder, 'node_modules', '.bin'));
}

/** The files of a CLI's installs: the tested version, and then the others from the newest down. */
export function cachedClis(agentsDir: string, cli: ProviderCli): string[] {
  const prefix = installFolder(agentsDir, cli, '');
  const isTested = (version: string): number => Number(version === cli.npm?.tested);
  return entriesIn(agentsDir)
    .flatMap((name) => (name.startsWith(prefix) ? name.slice(prefix.length) : []))
    .filter((version) => EXACT_VERSION.test(version))
    .sort((a, b) => isTested(b) - isTested(a) || semver.rcompare(a, b))
    .flatMap((version) => cliIn(installFolder(agentsDir, cli, version), cli) ?? []);
}
