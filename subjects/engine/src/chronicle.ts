import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

const DIR = '.engine/chronicle';

export const snapshots: { id: string; path: string }[] = [];

/** Keeps a file's bytes before they are overwritten. For a new file, there is no copy. */
export function snapshot(file: string): string {
  const id = randomUUID();
  fs.mkdirSync(DIR, { recursive: true });
  if (fs.existsSync(file)) fs.copyFileSync(file, path.join(DIR, id));
  snapshots.push({ id, path: file });
  return id;
}

export function rollBack(id: string): boolean {
  const file = snapshots.find((entry) => entry.id === id)?.path;
  if (!file) return false;
  if (fs.existsSync(path.join(DIR, id))) fs.copyFileSync(path.join(DIR, id), file);
  else fs.rmSync(file, { force: true });
  return true;
}
