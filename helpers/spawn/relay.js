// Plain JavaScript, because the forwarder loads it under a bare `node`.
import net from 'node:net';

/**
 * Passes bytes both ways. Each side may end its half alone, and an error on one ends both.
 *
 * @param {import('node:stream').Duplex} one @param {import('node:stream').Duplex} other
 */
export function splice(one, other) {
  /** @param {import('node:stream').Duplex} from @param {import('node:stream').Duplex} to */
  const pass = (from, to) => {
    from.allowHalfOpen = true;
    from.on('error', () => to.destroy());
    from.once('close', () => to.end(() => to.destroy()));
    from.pipe(to);
  };
  pass(one, other);
  pass(other, one);
}

/**
 * Joins each connection of `server` with a new one to this address. Returns the way to end them all.
 *
 * @param {net.Server} server @param {{ host: string, port: number }} address @returns {() => void}
 */
export function relay(server, { host, port }) {
  /** @type {Set<net.Socket>} */
  const open = new Set();
  server.on('connection', (socket) => {
    open.add(socket.once('close', () => open.delete(socket)));
    splice(socket.setNoDelay(), net.connect({ host, port, noDelay: true }));
  });
  return () => {
    server.close();
    for (const socket of open) socket.destroy();
  };
}
