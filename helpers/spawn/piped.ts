import { type ChildProcess, spawn } from 'node:child_process';
import fs from 'node:fs';
import { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Capture } from '../timeline/capture.js';
import { Signal } from '../wait/wait.js';
import type { Exit } from '../process/exit.js';
import { lateReader } from './late-reader.js';
import { openPipes, type Pipe } from './pipes.js';
import type { Start } from './start.js';
import { starting, startFailure } from './start-failure.js';

export interface PipedProcess {
  pid: number;
  /** The pipes themselves, which carry bytes. `stdout` is flowing already. */
  stdin: Writable | null;
  stdout: Readable | null;
  /** Fires on output and on exit. */
  changed: Signal;
  /** Resolves once the program has ended and all that it wrote has been read. */
  exited: Promise<Exit>;
}

/** More turns of the event loop than it takes to empty a full pipe. */
const DRAIN_TURNS = 16;

/** As `input`: nothing is sent, and the input never ends. */
export const KEEP_OPEN = Symbol('keep open');

type Streams = [stdin: Writable | null, stdout: Readable | null, stderr: Readable | null];

function spawnWithPipes(
  { command, entrance, cwd, env }: Start,
  given: string | typeof KEEP_OPEN | undefined,
): [ChildProcess, ...Streams] {
  const [file = '', ...args] = [...entrance, command.file, ...command.args];
  const hasInput = given !== undefined;
  const options = { cwd, env, detached: process.platform !== 'win32', windowsHide: true };
  const [input, output, errors] = openPipes() ?? [];
  if (!input || !output || !errors) {
    const child = spawn(file, args, { ...options, stdio: [hasInput ? 'pipe' : 'ignore', 'pipe', 'pipe'] });
    return [child, child.stdin, child.stdout, child.stderr];
  }
  const stdin = new Socket({ fd: input.write, readable: false });
  const ended = new AbortController();
  // In a conversation each answer is waited for.
  const readerOf = ({ read: fd }: Pipe): Readable =>
    given === KEEP_OPEN ? new Socket({ fd, writable: false }) : lateReader(fd, ended.signal);
  const [stdout, stderr] = [readerOf(output), readerOf(errors)];
  try {
    const child = spawn(file, args, {
      ...options,
      stdio: [hasInput ? input.read : 'ignore', output.write, errors.write],
    });
    for (const event of ['exit', 'error']) child.once(event, () => stdin.destroy());
    child.once('exit', () => ended.abort());
    return [child, stdin, stdout, stderr];
  } catch (error) {
    stdin.destroy();
    throw error;
  } finally {
    for (const fd of [input.read, output.write, errors.write]) fs.closeSync(fd);
  }
}

/** Starts a program with pipes. Its standard input gets `input` and is then closed. */
export function startPiped(start: Start, input?: string | typeof KEEP_OPEN): PipedProcess {
  const { command, env, tree, record } = start;
  const [child, stdin, stdout, stderr] = starting(command, env, () => spawnWithPipes(start, input));
  if (child.pid) tree.adopt(child.pid);
  // A program may exit without reading its input.
  stdin?.on('error', () => undefined);
  if (input !== KEEP_OPEN) stdin?.end(input ?? '');

  const changed = new Signal();
  let reads = 0;
  const collect = (stream: Readable | null, capture: Capture): void => {
    const decoder = new StringDecoder('utf8');
    const append = (text: string): void => {
      reads++;
      capture.append(text);
      changed.emit();
    };
    stream?.on('data', (bytes: Buffer) => append(decoder.write(bytes)));
    stream?.on('end', () => capture.append(decoder.end()));
  };
  collect(stdout, record.stdout);
  collect(stderr, record.stderr);

  // A grandchild may hold the pipes open for ever, so their end is not awaited. What the program itself
  // wrote is in them by the time it exits: read until a whole turn of the event loop brings nothing.
  const drain = async (): Promise<void> => {
    await nextTurn();
    for (let turn = 0, seen = -1; turn < DRAIN_TURNS && seen !== reads; turn++) {
      seen = reads;
      await nextTurn();
    }
  };

  const exited = new Promise<Exit>((resolve, reject) => {
    child.once('error', (error) => reject(startFailure(command, error.message)));
    child.once('exit', (exitCode, signal) => {
      const exit = { exitCode, signal, durationMs: performance.now() - record.startedAt };
      if (child.pid) tree.adoptOrphansOf(child.pid);
      void drain().then(() => {
        record.exit = exit;
        changed.emit();
        resolve(exit);
      });
    });
  });
  return { pid: child.pid ?? 0, stdin, stdout, changed, exited };
}
