import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../text/json.js';

/** The pause before each further try. Windows frees a file a moment after its process has gone. */
const RETRY_DELAYS_MS = [0, 50, 200, 750];

/**
 * Deletes a folder. Links are removed, never followed. When it has to give up it logs
 * `cleanup-retained-locked-files` and returns false: a locked file does not fail a test.
 */
export async function removeFolder(dir: string): Promise<boolean> {
  for (const pause of RETRY_DELAYS_MS) {
    if (removeFolderNow(dir, { quietly: true })) return true;
    makeWritable(dir);
    await delay(pause);
  }
  return removeFolderNow(dir);
}

/** One try, for when there is no time to wait. What it leaves is for `fleetwright clean`. */
export function removeFolderNow(dir: string, { quietly = false } = {}): boolean {
  try {
    fs.rmSync(dir, { recursive: true, force: true });
    return true;
  } catch (error) {
    if (!quietly) console.warn(`cleanup-retained-locked-files: ${dir} (${messageOf(error)})`);
    return false;
  }
}

function makeWritable(entry: string): void {
  try {
    const stats = fs.lstatSync(entry);
    if (stats.isDirectory()) {
      fs.chmodSync(entry, 0o700);
      for (const name of fs.readdirSync(entry)) makeWritable(path.join(entry, name));
    } else if (stats.isFile() && process.platform === 'win32') {
      // Elsewhere a file's mode does not stop its deletion, and it may be a hard link to one outside.
      fs.chmodSync(entry, 0o600);
    }
  } catch {
    // The next try reports whatever is still in the way.
  }
}
