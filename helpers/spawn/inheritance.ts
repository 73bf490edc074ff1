// On Linux node-pty opens a pty without close-on-exec, and Node can neither set that flag nor close a descriptor in
// a child. So while a pty is open, each child of this process gets /dev/null at the pty's number. That is done where
// Node announces a child, since git is started by a library that takes no `stdio`.
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import fs from 'node:fs';

/** The private method through which `spawn`, `exec`, `execFile` and `fork` start a ChildProcess. */
interface Unstarted {
  spawn(options: { stdio?: string | unknown[] }): unknown;
}

const ptys = new Set<number>();
let nullDevice: number | undefined;

function covered(stdio: string | unknown[] = 'pipe'): unknown[] {
  const given = Array.isArray(stdio) ? stdio : [stdio, stdio, stdio];
  nullDevice ??= fs.openSync('/dev/null', 'r');
  return Array.from({ length: Math.max(given.length, Math.max(...ptys) + 1) }, (_, fd) =>
    ptys.has(fd) ? (given[fd] ?? nullDevice) : given[fd],
  );
}

function onChild(message: unknown): void {
  const child = (message as { process: Unstarted }).process;
  const spawn = child.spawn.bind(child);
  child.spawn = (options) => spawn({ ...options, stdio: covered(options.stdio) });
}

/** Keeps a pty from the children that start from now on. Call what it returns just before the pty is closed. */
export function keepFromChildren(fd: number): () => void {
  if (process.platform !== 'linux') return () => undefined;
  if (ptys.size === 0) subscribe('child_process', onChild);
  ptys.add(fd);
  return () => {
    ptys.delete(fd);
    if (ptys.size === 0) unsubscribe('child_process', onChild);
  };
}
