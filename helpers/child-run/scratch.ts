// The temp folder of a command. It names its owner, so that `clean` finds it after the command was killed.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { removeFolder } from '../workspace/cleanup.js';
import { writeOwner } from '../workspace/owner.js';

export interface Scratch {
  root: string;
  /** Holds the config of the Playwright run, and its workspaces. A program in the sandbox can read it. */
  configDir: string;
  /** Playwright empties these two. */
  outputDir: string;
  reportDir: string;
}

export const SCRATCH_NAME = /^fleetwright-(check|eval|bisect)-\w{6}$/;

export function scratchAt(root: string): Scratch {
  const at = (name: string): string => path.join(root, name);
  return { root, configDir: at('run'), outputDir: at('output'), reportDir: at('report') };
}

/** Runs `work` with a new one, and removes it afterwards. */
export async function withScratch<T>(
  purpose: 'check' | 'eval' | 'bisect',
  work: (scratch: Scratch) => Promise<T>,
): Promise<T> {
  const root = fs.mkdtempSync(path.join(fs.realpathSync(os.tmpdir()), `fleetwright-${purpose}-`));
  try {
    writeOwner({ root, tempDir: '' });
    return await work(scratchAt(root));
  } finally {
    await removeFolder(root);
  }
}
