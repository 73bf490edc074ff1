import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import type { Duplex } from 'node:stream';
import { addressOf } from '../timeline/connection-attempt.js';
import { type Address, addressIn } from './hosts.js';
import { splice } from './relay.js';

/** Says whether a connection may be made. `caller` is the user name in the proxy's URL, if the client sent it. */
type Gatekeeper = (address: Address, caller: string | undefined) => boolean;

/** An HTTP proxy on loopback. */
export interface NetworkProxy {
  port: number;
  close(): Promise<void>;
}

function callerOf({ headers }: http.IncomingMessage): string | undefined {
  const basic = /^basic (.+)/i.exec(headers['proxy-authorization'] ?? '')?.[1];
  return basic && Buffer.from(basic, 'base64').toString().split(':', 1)[0];
}

const refusalOf = (address: Address | undefined): string =>
  address
    ? `fleetwright refused the connection to ${addressOf(address)}. To let it through, add the host to network.allow.\n`
    : 'This is a proxy, and the request names no host.\n';

/** A refusal is a 403, at once and with no look at DNS, which clients do not retry. */
export async function startProxy(allows: Gatekeeper): Promise<NetworkProxy> {
  const tunnels = new Set<Duplex>();

  const server = http.createServer({ noDelay: true, requestTimeout: 0 }, (incoming, response) => {
    const { url = '', method } = incoming;
    const address = addressIn(url);
    if (!address || !allows(address, callerOf(incoming)))
      return void response.writeHead(403, { connection: 'close' }).end(refusalOf(address));
    if (!url.startsWith('http:')) return void response.writeHead(501).end('Use CONNECT for HTTPS.\n');
    const headers = Object.entries(incoming.headers).filter(([name]) => !name.startsWith('proxy-'));
    const { pathname, search } = new URL(url);
    const options = { ...address, method, path: pathname + search, headers: Object.fromEntries(headers) };
    const outgoing = http.request({ ...options, agent: false }, (answer) => {
      answer.once('error', () => response.destroy());
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers));
    });
    outgoing.on('error', ({ message }) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(502).end(`${message}\n`);
    });
    response.once('close', () => outgoing.destroy());
    incoming.pipe(outgoing);
  });

  server.on('connect', (incoming, client, head) => {
    const answer = (status: number, text: string): unknown =>
      client.end(
        `HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\nconnection: close\r\ncontent-length: ${Buffer.byteLength(text)}\r\n\r\n${text}`,
      );
    tunnels.add(client.on('error', () => undefined).once('close', () => tunnels.delete(client)));
    const address = addressIn(`http://${incoming.url}`);
    if (!address || !allows(address, callerOf(incoming))) return answer(403, refusalOf(address));

    const remote = net.connect({ ...address, noDelay: true });
    const fail = ({ message }: Error): unknown => answer(502, `${message}\n`);
    tunnels.add(remote.once('close', () => tunnels.delete(remote)));
    return remote.once('error', fail).once('connect', () => {
      client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
      remote.off('error', fail).write(head);
      splice(client, remote);
    });
  });

  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as net.AddressInfo).port,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      for (const tunnel of tunnels) tunnel.destroy();
      await closed;
    },
  };
}
