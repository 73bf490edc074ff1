import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isObject, parseJson } from '../text/json.js';
import { processTable } from '../process/process-table.js';
import type { Folders } from './folders.js';
import { isRegularFile, readRegularFile } from '../files/regular-file.js';

/** Who made a workspace, so that `fleetwright clean` can tell a killed run's from a live one's. */
interface Owner {
  pid: number;
  started: string | undefined;
  /** The machine or container in which that pid means something. */
  place: string;
  tempDir: string;
  /** It was left on purpose. */
  kept: boolean;
}

const FILE = '.owner.json';

let self: Pick<Owner, 'pid' | 'started' | 'place'> | undefined;

function placeOfThisProcess(): string {
  // A Mac takes a new name from each network that it joins. This folder is as old as its system.
  if (process.platform === 'darwin') return `mac-${fs.statSync('/var').birthtimeMs}`;
  return os.hostname() + (process.platform === 'linux' ? fs.readlinkSync('/proc/self/ns/pid') : '');
}

export function thisProcess(): Pick<Owner, 'pid' | 'started' | 'place'> {
  return (self ??= {
    pid: process.pid,
    started: processTable.startOf(process.pid),
    place: placeOfThisProcess(),
  });
}

export function writeOwner({ root, tempDir }: Pick<Folders, 'root' | 'tempDir'>, kept = false): void {
  const file = path.join(root, FILE);
  // A subject may have put anything there, and writing to a FIFO never ends.
  if (!isRegularFile(file)) fs.rmSync(file, { recursive: true, force: true });
  fs.writeFileSync(file, JSON.stringify({ ...thisProcess(), tempDir, kept } satisfies Owner));
}

export function readOwner(root: string): Owner | undefined {
  const file = path.join(root, FILE);
  const owner = isRegularFile(file) ? parseJson(readRegularFile(file).toString()) : undefined;
  return isObject(owner) && typeof owner['pid'] === 'number' ? (owner as unknown as Owner) : undefined;
}
