// Node gives a child sockets where a shell gives pipes, and has no call that makes a pipe. A named FIFO will not do:
// opening /dev/stdin on one blocks once its writer has gone. So a shell makes them, for its here-documents, and Linux
// lets us open them through /proc.
import { spawn } from 'node:child_process';
import fs from 'node:fs';

/** The descriptors of a pipe's two ends. */
export interface Pipe {
  read: number;
  write: number;
}

const HELD = [3, 4, 5];
/** Descriptor 9 says that the others are there. The shell ends with its input, so it does not outlive us. */
const SCRIPT = `${HELD.map((fd) => `exec ${fd}<<E\n\nE\n`).join('')}exec 9<&0; read -r _`;
const GIVE_UP_MS = 10_000;
const NEVER = new Int32Array(new SharedArrayBuffer(4));

function open(file: string): Pipe {
  const pipe = { read: fs.openSync(file, 'r'), write: fs.openSync(file, 'w') };
  // The document's one empty line.
  fs.readSync(pipe.read, Buffer.alloc(1));
  return pipe;
}

let spare: Pipe[] | undefined;

/** A failure shows when the pipes are needed. */
function makeSpare(): void {
  try {
    spare ??= makePipes();
  } catch {
    spare = undefined;
  }
}

/**
 * Three new pipes. There are none on other systems, or where `sh` keeps here-documents in files, as bash did until 5.1.
 * Those of the next program are made while this one starts.
 */
export function openPipes(): Pipe[] | undefined {
  if (process.platform !== 'linux') return undefined;
  const pipes = spare ?? makePipes();
  spare = undefined;
  if (pipes) setImmediate(makeSpare).unref();
  return pipes;
}

function makePipes(): Pipe[] | undefined {
  const shell = spawn('/bin/sh', ['-c', SCRIPT], {
    env: {},
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  shell.on('error', () => undefined);
  if (!shell.pid) return undefined;
  try {
    const fileOf = (fd: number): string => `/proc/${shell.pid}/fd/${fd}`;
    const deadline = performance.now() + GIVE_UP_MS;
    while (!fs.existsSync(fileOf(9))) {
      if (performance.now() > deadline) throw new Error('/bin/sh made no pipes for it');
      Atomics.wait(NEVER, 0, 0, 0.05);
    }
    const files = HELD.map(fileOf);
    return files.every((file) => fs.statSync(file).isFIFO()) ? files.map(open) : undefined;
  } finally {
    shell.kill('SIGKILL');
  }
}
