// TCP joins whatever a client has not read yet. So a piece is read by itself only if the next one waits for that.
import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';

/** All that can be done where the system does not show what is unread. */
const PAUSE_MS = process.platform === 'linux' ? 1 : 5;
/** A client may have stopped reading for good. */
const GIVE_UP_MS = 1000;

const hex = (port = 0): string => port.toString(16).toUpperCase().padStart(4, '0');

/** Whether Linux holds bytes that the other end of this loopback connection has not read. */
async function hasUnread({ remotePort, localPort }: Socket): Promise<boolean> {
  const table = await readFile('/proc/net/tcp', 'latin1').catch(() => '');
  // The columns are the local address, the remote one, the state, and the queues to send and to read.
  const queue = new RegExp(`:${hex(remotePort)} \\w+:${hex(localPort)} \\w+ \\w+:(\\w+)`).exec(table)?.[1];
  return parseInt(queue ?? '0', 16) > 0;
}

/** Resolves when the client has read all that was written to it. */
export async function delivered(socket: Socket | null): Promise<void> {
  const deadline = performance.now() + GIVE_UP_MS;
  do await delay(PAUSE_MS);
  while (socket && (await hasUnread(socket)) && performance.now() < deadline);
}
