// The temp folder of a command. It names its owner, so that `clean` finds it after the command was killed.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { removeFolder } from '../workspace/cleanup.js';
import { createTempDir } from '../workspace/folders.js';
import { writeOwner } from '../workspace/owner.js';

export interface Scratch {
  root: string;
  /** Holds the config of the Playwright run. A program in the sandbox can read it. */
  configDir: string;
  /** Holds its workspaces. It lies apart and is short, so that a plugin's socket fits in the home. */
  runsDir: string;
  /** Playwright empties these two. */
  outputDir: string;
  reportDir: string;
}

export const SCRATCH_NAME = /^fleetwright-(check|eval|bisect)-\w{6}$/;

/** Runs `work` with a new one, and removes it afterwards. */
export async function withScratch<T>(
  purpose: 'check' | 'eval' | 'bisect',
  work: (scratch: Scratch) => Promise<T>,
): Promise<T> {
  const root = fs.mkdtempSync(path.join(fs.realpathSync(os.tmpdir()), `fleetwright-${purpose}-`));
  const at = (name: string): string => path.join(root, name);
  let runsDir: string | undefined;
  try {
    runsDir = createTempDir();
    writeOwner({ root, tempDir: runsDir });
    return await work({
      root,
      runsDir,
      configDir: at('run'),
      outputDir: at('output'),
      reportDir: at('report'),
    });
  } finally {
    for (const dir of [runsDir, root]) if (dir) await removeFolder(dir);
  }
}
