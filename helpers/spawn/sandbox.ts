// Picks the system's way to confine programs, and takes it for a sandbox only when it has refused a read and a write.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { textIn } from '../files/text.js';
import { Bubblewrap } from './bubblewrap.js';
import { NoSandbox, setUp } from './no-sandbox.js';
import type { Sandbox } from './reach.js';
import { Seatbelt } from './seatbelt.js';

/** Throws `NoSandbox`. */
export function openSandbox(searchPath: string, options: { closesNetwork: boolean }): Sandbox {
  if (process.platform === 'linux') return new Bubblewrap(searchPath, options);
  if (process.platform === 'darwin') return new Seatbelt(options);
  throw new NoSandbox('that needs Linux or macOS', 'On Windows, run it in WSL 2.');
}

const DECOY = 'decoy';
const TRY_ALL = `cat "$1/hidden" "$1/shown/hidden" 2>/dev/null
(echo changed > "$1/shown/file") 2>/dev/null
cat "$1/shown/file" > "$1/own/copy"`;

/** Throws `NoSandbox` unless a program in it can use the files that it is given, and no others. */
export function prove(sandbox: Sandbox, searchPath = ''): void {
  const dir = fs.mkdtempSync(path.join(fs.realpathSync(os.tmpdir()), 'fleetwright-proof-'));
  const at = (name: string): string => path.join(dir, name);
  try {
    for (const name of ['shown', 'own']) fs.mkdirSync(at(name));
    for (const name of ['hidden', 'shown/hidden', 'shown/file']) fs.writeFileSync(at(name), DECOY);
    const reach = { hide: [dir, at('shown/hidden')], need: [at('shown')], read: [], write: [at('own')] };
    const command = [...sandbox.enter(reach, '/'), '/bin/sh', '-c', TRY_ALL, 'sh', dir];
    const printed = setUp(command, sandbox.fix, searchPath);
    const holdsDecoy = (name: string): boolean => textIn(at(name)) === DECOY;
    const fault =
      (printed.includes(DECOY) && 'could read a hidden file') ||
      (!holdsDecoy('shown/file') && 'could write a file that was not its own') ||
      (!holdsDecoy('own/copy') && 'could not write its own file');
    if (fault) throw new NoSandbox(`a program that was tried in it ${fault}`, sandbox.fix);
  } finally {
    fs.rmSync(dir, { recursive: true, force: true });
  }
}

const proven = new Set<string>();

/** Throws `NoSandbox` where none can be had. Once it has worked, it is not tried again. */
export function requireSandbox(searchPath: string): void {
  if (proven.has(searchPath)) return;
  const sandbox = openSandbox(searchPath, { closesNetwork: true });
  try {
    prove(sandbox, searchPath);
    proven.add(searchPath);
  } finally {
    sandbox.close();
  }
}

/** Why there is no sandbox on this machine, if there is none. */
export function sandboxLack(searchPath: string): NoSandbox | undefined {
  try {
    return void requireSandbox(searchPath);
  } catch (error) {
    if (error instanceof NoSandbox) return error;
    throw error;
  }
}
