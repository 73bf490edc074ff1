// Installs agent CLIs from npm.
import path from 'node:path';
import { fs, semver } from '../libraries/lazy.js';
import { cliIn, installFolder } from '../providers/cache.js';
import { inspectCli, type Installed } from '../providers/installed.js';
import { needsNewerNode } from '../providers/locate.js';
import type { NpmSource } from '../providers/cli.js';
import { type CliProvider, EXACT_VERSION } from '../providers/provider.js';
import { BUILT_IN_PROVIDERS, builtIn } from '../providers/registry.js';
import { askVersion } from '../scenario/version.js';
import type { RunSettings } from '../settings/settings.js';
import { messageOf } from '../text/json.js';
import { download } from './download.js';
import { adviceOn } from './install-scripts.js';

interface Wanted {
  provider: CliProvider;
  package: string;
  /** A version, a range or a tag. */
  version: string;
}

/** Starts the name of a folder that is still being filled. The id of the process that fills it follows. */
const UNFINISHED = '.unfinished-';
const PROGRESS_MS = 10_000;

function wantedIn(word: string): Wanted {
  const { provider, version: given } = builtIn(word);
  const { package: current, tested, earlier } = provider.cli.npm as NpmSource;
  const version = given === undefined ? tested : (semver.clean(given) ?? given);
  // npm would also take a URL, a path or another package's name here.
  if (!version.trim() || !(semver.validRange(version) ?? /^[a-z][a-z\d-]*$/i.test(version))) {
    throw new Error(
      `"${word}" names no version. Write it as ${provider.name}@${tested}, or ${provider.name}@latest.`,
    );
  }
  const lowest = semver.validRange(version) && semver.minVersion(version);
  const isEarlier = earlier && lowest && semver.lte(lowest, earlier.last) && semver.gtr(tested, version);
  return { provider, package: isEarlier ? earlier.package : current, version };
}

/** Installs each CLI, going on after one that fails. Returns whether all are there now. */
export async function install(
  words: string[],
  settings: RunSettings,
  say: (line: string) => void,
): Promise<boolean> {
  if (words.length === 0) {
    const names = BUILT_IN_PROVIDERS.map(({ name }) => name).join(', ');
    throw new Error(
      `Name the CLIs to install, as in: fleetwright install claude codex. There are: ${names}.`,
    );
  }
  const all = [...new Set(words)].map(wantedIn);
  let whole = true;
  for (const wanted of all) {
    try {
      await installOne(wanted, settings, say);
    } catch (error) {
      whole = false;
      say(`${wanted.provider.name}@${wanted.version} was not installed: ${messageOf(error)}`);
    }
  }
  return whole;
}

async function installOne(wanted: Wanted, settings: RunSettings, say: (line: string) => void): Promise<void> {
  const { provider } = wanted;
  const { agentsDir } = settings;
  const folderOf = (version: string): string => installFolder(agentsDir, provider.cli, version);
  const working = (version: string): Promise<Installed | undefined> =>
    checkStart(provider, folderOf(version), settings).catch(() => undefined);
  const report = (installed: Installed, state: string): void => {
    const version = installed.version ?? wanted.version;
    say(`${provider.name} ${version} ${state} in ${folderOf(version)}`);
    if (installed.needsNode)
      say(
        `  ${needsNewerNode(provider.cli, installed)}. It was not started, and its tests skip on this Node.`,
      );
  };

  const present = EXACT_VERSION.test(wanted.version) && (await working(wanted.version));
  if (present) return report(present, 'is already');

  await prepare(agentsDir);
  const unfinished = await fs.mkdtemp(path.join(agentsDir, `${UNFINISHED}${process.pid}-`));
  try {
    say(`Downloading ${wanted.package}@${wanted.version}`);
    let waited = 0;
    const progress = setInterval(
      () => say(`  still at it after ${(waited += PROGRESS_MS) / 1000} s`),
      PROGRESS_MS,
    );
    const installed = await putIn(unfinished, wanted, settings).finally(() => clearInterval(progress));
    const version = installed.version ?? wanted.version;
    // Another install may have finished meanwhile, and tests may be running on it.
    if (!(await working(version))) {
      await fs.remove(folderOf(version));
      await fs.chmod(unfinished, 0o755);
      await fs.rename(unfinished, folderOf(version)).catch(async (error: unknown) => {
        if (!(await working(version))) throw error;
      });
    }
    report(installed, 'is now');
  } finally {
    await fs.remove(unfinished);
  }
}

/** Makes the folder, and removes what killed installs have left in it. */
async function prepare(agentsDir: string): Promise<void> {
  await fs.ensureDir(agentsDir).catch((error: unknown) => {
    throw new Error(`${messageOf(error)}. Set E2E_AGENTS_DIR to a folder that you can write in.`);
  });
  for (const name of await fs.readdir(agentsDir)) {
    if (name.startsWith(UNFINISHED) && !isRunning(parseInt(name.slice(UNFINISHED.length))))
      await fs.remove(path.join(agentsDir, name));
  }
}

function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Fills `folder` with a CLI that has been seen to start, unless it needs a newer Node. */
async function putIn(
  folder: string,
  { provider, package: name, version }: Wanted,
  settings: RunSettings,
  stop?: AbortSignal,
): Promise<Installed> {
  const held = await download(folder, { ...provider.cli.npm, name, version }, settings, stop);
  const installed = await checkStart(provider, folder, settings).catch((error: unknown) => {
    if (held.length === 0) throw error;
    // What follows the first line is the CLI's own advice, which is for an install in another place.
    throw new Error(`${messageOf(error).split('\n', 1).join()}\n${adviceOn(held)}`, { cause: error });
  });
  if (installed.needsNode && held.some((one) => one.name === name)) {
    throw new Error(
      `${needsNewerNode(provider.cli, installed)}, so it cannot be tried without its install script.\n${adviceOn(held)}`,
    );
  }
  return installed;
}

/** The command of a release that has been seen to start. It is put in `folder`, unless it is installed already. */
export async function releaseIn(
  folder: string,
  provider: CliProvider,
  version: string,
  settings: RunSettings,
  stop: AbortSignal,
): Promise<string> {
  const kept = installFolder(settings.agentsDir, provider.cli, version);
  const place = cliIn(kept, provider.cli) ? kept : folder;
  const installed = await (place === folder
    ? putIn(folder, wantedIn(`${provider.name}@${version}`), settings, stop)
    : checkStart(provider, kept, settings));
  if (installed.needsNode) throw new Error(needsNewerNode(provider.cli, installed));
  return cliIn(place, provider.cli) ?? installed.file;
}

/** A CLI that needs a newer Node is not started, since it may well work on that one. */
async function checkStart(provider: CliProvider, folder: string, settings: RunSettings): Promise<Installed> {
  const file = cliIn(folder, provider.cli);
  if (!file) throw new Error(`its package has no command named ${provider.cli.command}.`);
  const installed = inspectCli(file, provider.cli);
  if (!installed.needsNode) await askVersion(provider, installed, settings);
  return installed;
}
