// Two major versions of a CLI may share a command and little else, so the file that is found decides how it is driven.
import type { Program } from '../process/program.js';
import { RunError } from '../process/run-error.js';
import { type Installed, toldVersions } from '../providers/installed.js';
import { locateCli, unversionedClis } from '../providers/locate.js';
import type { Provider } from '../providers/provider.js';
import { describing, majorsOf, pinOf } from '../providers/registry.js';
import type { RunSettings } from '../settings/settings.js';
import { versionOf } from './version.js';

function found(...search: Parameters<typeof locateCli>): Installed | undefined {
  try {
    const located = locateCli(...search);
    return 'file' in located ? located : undefined;
  } catch (error) {
    // It is thrown again to a test that asks for the CLI.
    if (error instanceof RunError) return undefined;
    throw error;
  }
}

/** The provider as it describes the CLI on this machine. Its name and its label stay. */
export async function asInstalled(
  provider: Provider,
  rootDir: string,
  settings: RunSettings,
  program?: Program,
): Promise<Provider> {
  const [oldest] = majorsOf(provider);
  if (!oldest) return provider;
  const { version, major } = provider;
  let installed = found(provider, rootDir, settings, program);
  if (!installed && pinOf(provider)) {
    for (const one of unversionedClis(oldest, rootDir, settings))
      toldVersions.set(one.file, await versionOf(oldest, one, settings));
    installed = found(provider, rootDir, settings, program);
  }
  const own = describing(provider, version ?? (installed && (await versionOf(oldest, installed, settings))));
  return own && own.cli.npm?.tested !== provider.cli?.npm?.tested ? { ...own, version, major } : provider;
}
