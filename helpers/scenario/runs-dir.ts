import os from 'node:os';
import path from 'node:path';
import { selfAndAncestors } from '../files/paths.js';
import { BUILT_IN_PROVIDERS } from '../providers/registry.js';
import type { RunSettings } from '../settings/settings.js';
import { shortHash } from '../text/hash.js';

/** Where the workspaces of a project go: beside its config, unless some CLI would change a file above them there. */
export function runsDirOf(rootDir: string, { runsDir }: Pick<RunSettings, 'runsDir'>): string {
  if (runsDir) return runsDir;
  const parents = selfAndAncestors(path.resolve(rootDir));
  if (!BUILT_IN_PROVIDERS.some(({ cli }) => cli.changesParentFolders?.(parents)))
    return path.join(rootDir, '.e2e-runs');
  return path.join(os.tmpdir(), `e2e-runs-${shortHash(path.resolve(rootDir))}`);
}
