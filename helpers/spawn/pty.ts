import fs from 'node:fs';
import type { Socket } from 'node:net';
import os from 'node:os';
import { StringDecoder } from 'node:string_decoder';
import type * as NodePty from 'node-pty';
import { nodePty } from '../libraries/lazy.js';
import type { Exit } from '../process/exit.js';
import { isPid } from '../process/sweep.js';
import type { ProcessTree } from '../process/tree.js';
import type { Size } from '../screen/frame.js';
import { keepFromChildren } from './inheritance.js';
import type { Start } from './start.js';
import { readNow } from './read-now.js';
import { hasExecuted, starting } from './start-failure.js';
import { settingsOf } from './tty-settings.js';

export interface Pty {
  pid(): number;
  write(text: string): void;
  resize(size: Size): void;
  kill(signal: NodeJS.Signals): void;
  /** Whether the program itself is known to be running by now. */
  hasStarted(): boolean;
  isInLineMode(): boolean;
  /** Closes our side, as a terminal does when its window is closed. */
  hangUp(): void;
  /** The flags that the program left. There are none to tell if we closed the pty, or killed the tree, before that. */
  lastSettings(): string[] | undefined;
}

interface PtyListener {
  onOutput(text: string): void;
  /** Comes after the last output. */
  onExit(exit: Exit): void;
}

/** The private members of node-pty's UnixTerminal that this file relies on. Its version is pinned for them. */
interface UnixPty extends NodePty.IPty {
  fd: number;
  ptsName: string;
  _socket: Socket;
}

/** The same of its WindowsTerminal. */
interface WindowsPty extends NodePty.IPty {
  _socket: Socket;
}

/** A pty holds less than this many reads; the bound is for a surviving child that keeps writing. */
const DRAIN_READS = 64;

export function openPty(start: Start, size: Size, listener: PtyListener): Pty {
  const { command, entrance, cwd, env, tree, record } = start;
  const [file = '', ...args] = [...entrance, command.file, ...command.args];
  const pty = starting(command, env, () =>
    nodePty.spawn(file, args, { ...size, cwd, env, name: env['TERM'] }),
  );

  pty.onExit(({ exitCode, signal: number }) => {
    // node-pty gives a killed program the code 0.
    const name = Object.entries(os.constants.signals).find(([, value]) => value === number)?.[0];
    const signal = (name ?? null) as NodeJS.Signals | null;
    tree.adoptOrphansOf(pty.pid);
    listener.onExit({
      exitCode: signal ? null : exitCode,
      signal,
      durationMs: performance.now() - record.startedAt,
    });
  });

  if (process.platform === 'win32') return windowsPty(pty as WindowsPty, tree, listener);

  tree.adopt(pty.pid);
  const unix = pty as UnixPty;
  const release = keepFromChildren(unix.fd);
  let hasHungUp = false;
  let lastSettings: string[] | undefined;
  readToTheEnd(unix, listener, () => {
    if (!hasHungUp && !tree.wasEnded) lastSettings = settingsOf(unix.ptsName);
    release();
  });
  return {
    pid: () => pty.pid,
    write: directWriter(unix),
    resize: ({ cols, rows }) => {
      if (!unix._socket.destroyed) pty.resize(cols, rows);
    },
    kill: (signal) => tree.signal(signal),
    hasStarted: () => hasExecuted(pty.pid),
    isInLineMode: () => settingsOf(unix.ptsName).includes('icanon'),
    hangUp: () => {
      hasHungUp = true;
      // Node 20 dies of the other two in any exit, since it cannot reset a terminal that has gone.
      for (const signal of ['SIGHUP', 'SIGABRT', 'SIGSEGV'] as const) tree.expect(signal);
      unix._socket.destroy();
    },
    lastSettings: () => lastSettings,
  };
}

/** On Windows the program starts only once a thread has connected to ConPTY. Until then its pid is 0. */
function windowsPty(pty: WindowsPty, tree: ProcessTree, listener: PtyListener): Pty {
  let hasExited = false;
  // node-pty sets the pid in its own listener of this event, which comes first.
  pty._socket.once('ready_datapipe', () => tree.adopt(pty.pid));
  pty.onData((text) => listener.onOutput(text));
  pty.onExit(() => (hasExited = true));
  return {
    pid: () => pty.pid,
    write: (text) => pty.write(text),
    resize: ({ cols, rows }) => {
      if (!hasExited) pty.resize(cols, rows);
    },
    // ConPTY has no signals, and node-pty throws when it is given one.
    kill: () => pty.kill(),
    hasStarted: () => isPid(pty.pid),
    isInLineMode: () => false,
    hangUp: () => pty.kill(),
    lastSettings: () => [],
  };
}

/**
 * node-pty closes the pty when the program's side hangs up, with up to a buffer of output still unread. This
 * takes over the reading, and empties the pty before it is closed. Output is handled as it is read, with no
 * queue in between, so a program that prints faster than the screen can take it has to wait.
 */
function readToTheEnd(pty: UnixPty, listener: PtyListener, beforeClose: () => void): void {
  const socket = pty._socket;
  const decoder = new StringDecoder('utf8');
  const push = socket.push.bind(socket);
  const destroy = socket.destroy.bind(socket);

  socket.push = (bytes: Buffer | null) => {
    if (bytes === null) return push(null);
    listener.onOutput(decoder.write(bytes));
    return true;
  };

  socket.destroy = (error) => {
    if (socket.destroyed) return socket;
    for (let reads = 0; reads < DRAIN_READS; reads++) {
      const bytes = readNow(pty.fd);
      if (bytes.length === 0) break;
      listener.onOutput(decoder.write(bytes));
    }
    listener.onOutput(decoder.end());
    beforeClose();
    return destroy(error);
  };

  // node-pty sets this when the program has exited, and then gives a child that still holds the pty 200 ms.
  Object.defineProperty(pty, '_boundClose', {
    get: () => false,
    set: () => setImmediate(() => socket.destroy()),
  });
}

/** Writes at once. node-pty writes from a thread, which is slower and can land after the pty was closed. */
function directWriter(pty: UnixPty): (text: string) => void {
  const queue: Buffer[] = [];

  const flush = (): void => {
    for (let bytes = queue[0]; bytes && !pty._socket.destroyed; bytes = queue[0]) {
      try {
        const written = fs.writeSync(pty.fd, bytes);
        if (written === bytes.length) queue.shift();
        else queue[0] = bytes.subarray(written);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === 'EAGAIN') setTimeout(flush, 1);
        else queue.length = 0;
        return;
      }
    }
  };

  return (text) => {
    if (text && queue.push(Buffer.from(text)) === 1) flush();
  };
}
