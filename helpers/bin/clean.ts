import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { foldersIn } from '../files/walk.js';
import { processTable } from '../process/process-table.js';
import { findOwned, sweep } from '../process/sweep.js';
import { runsDirOf } from '../scenario/runs-dir.js';
import { readRunSettings } from '../settings/settings.js';
import { removeFolder } from '../workspace/cleanup.js';
import { readOwner, thisProcess } from '../workspace/owner.js';
import { SCRATCH_NAME } from '../child-run/scratch.js';

/** A workspace with no owner file is being made or removed right now, unless it is older than this. */
const OWNERLESS_MS = 60_000;

/** The markers of workers that are gone, while processes that they started are not. */
function deadWorkers(): Set<string> {
  const markers = processTable.list().flatMap((entry) => {
    const [worker, pid] = /^(\d+)-[0-9a-f]{16}\./.exec(entry.marker() ?? '') ?? [];
    if (!worker) return [];
    const started = processTable.startOf(Number(pid));
    // A worker is older than what it starts, so a younger process has only taken over its pid.
    return started === undefined || Number(started) > Number(entry.started) ? worker : [];
  });
  return new Set(markers);
}

/** Why a folder among the workspaces stays, or nothing when it is a leftover. */
function reasonToStay(root: string, alsoKept: boolean): string | undefined {
  const owner = readOwner(root);
  if (!owner) {
    const looksLikeOurs =
      /-\d{13}$/.test(root) && ['project', 'home'].some((part) => fs.existsSync(path.join(root, part)));
    return looksLikeOurs && Date.now() - fs.statSync(root).mtimeMs > OWNERLESS_MS
      ? undefined
      : 'it is not known to be a leftover';
  }
  if (owner.kept) return alsoKept ? undefined : 'it was kept on purpose; --kept removes it';
  if (owner.place !== thisProcess().place) return 'its run is on another machine or in another container';
  const started = processTable.startOf(owner.pid);
  return started !== undefined && started === owner.started
    ? `its run is live, in process ${owner.pid}`
    : undefined;
}

/** A subject may have written anything into the owner's file. */
function tempDirOf(root: string): string | undefined {
  const dir = readOwner(root)?.tempDir ?? '';
  return /^fw-[0-9a-f]{10}$/.test(path.basename(dir)) ? dir : undefined;
}

async function removeLeftovers(workspaces: string[], alsoKept: boolean): Promise<string[]> {
  const lines: string[] = [];
  for (const root of workspaces) {
    const name = path.basename(root);
    const reason = reasonToStay(root, alsoKept);
    if (reason) {
      lines.push(`left ${name}: ${reason}`);
      continue;
    }
    const tempDir = tempDirOf(root);
    if (tempDir) await removeFolder(tempDir);
    lines.push(`${(await removeFolder(root)) ? 'removed' : 'could not remove'} ${name}`);
  }
  return lines;
}

/** Ends the processes and removes the folders that killed runs left behind, and says what it did. */
export async function clean(rootDir: string, alsoKept: boolean): Promise<string[]> {
  const lines: string[] = [];
  for (const worker of deadWorkers()) {
    const pids = findOwned(worker, []).map((entry) => entry.pid);
    const survivors = await sweep(worker, []);
    lines.push(...pids.map((pid) => `${survivors.includes(pid) ? 'could not end' : 'ended'} process ${pid}`));
  }

  for (const runsDir of new Set([runsDirOf(rootDir, readRunSettings()), path.join(rootDir, '.e2e-runs')]))
    lines.push(...(await removeLeftovers(foldersIn(runsDir), alsoKept)));

  // The temp folder has the folders of other users too, which cannot be read.
  const ofCommands = foldersIn(os.tmpdir()).filter(
    (dir) => SCRATCH_NAME.test(path.basename(dir)) && readOwner(dir),
  );
  for (const root of ofCommands.filter((dir) => !reasonToStay(dir, false))) {
    const runsDir = tempDirOf(root);
    if (runsDir) await removeLeftovers(foldersIn(runsDir), true).then(() => removeFolder(runsDir));
    lines.push(`${(await removeFolder(root)) ? 'removed' : 'could not remove'} ${root}`);
  }
  return lines.length > 0 ? lines : ['Nothing was left behind.'];
}
