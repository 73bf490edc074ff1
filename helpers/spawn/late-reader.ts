// A program that exits without waiting for its output loses what did not fit into the pipe. A reader that empties the
// pipe at once would hide that on most runs, and show it on some. This one lets the pipe stay full for a moment.
import { Socket, type SocketConstructorOpts } from 'node:net';
import { Readable } from 'node:stream';
import { readNow, scratch } from './read-now.js';

const LATE_MS = 10;
/** After this much it reads as fast as it can. */
const LATE_BYTES = 512 * 1024;

/** Reads a pipe, late until `ended` aborts. Reading one byte tells that there is output, and makes no room for more. */
export function lateReader(fd: number, ended: AbortSignal): Readable {
  const stream = new Readable({ read: () => undefined });
  let total = 0;
  let release: (() => void) | undefined;
  const isLate = (): boolean => total < LATE_BYTES && !ended.aborted;
  const pass = (...pieces: Uint8Array[]): void => {
    const bytes = Buffer.concat(pieces);
    total += bytes.length;
    stream.push(bytes);
  };

  const onread = {
    buffer: (): Uint8Array => (isLate() ? Buffer.alloc(1) : scratch),
    callback(length: number, bytes: Uint8Array): boolean {
      if (!isLate()) {
        pass(bytes.subarray(0, length));
        return true;
      }
      const timer = setTimeout(() => release?.(), LATE_MS);
      release = () => {
        clearTimeout(timer);
        release = undefined;
        pass(bytes, readNow(fd));
        socket.resume();
      };
      return false;
    },
  };
  const socket = new Socket({ fd, writable: false, onread } as SocketConstructorOpts);
  socket.once('close', () => stream.push(null)).resume();
  ended.addEventListener('abort', () => release?.());
  return stream;
}
