import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { StoredAnswers } from './stored-answers.js';

/** `storedAnswers` lasts as long as the gateway, which a shared service takes from one test to the next. */
export type Handler = (
  incoming: http.IncomingMessage,
  response: http.ServerResponse,
  storedAnswers: StoredAnswers,
) => void;

/** The loopback server that a subject takes for its model provider. */
export interface Gateway {
  /** The origin, with no path. */
  url: string;
  close(): Promise<void>;
}

export async function startGateway(handle: Handler): Promise<Gateway> {
  const storedAnswers = new StoredAnswers();
  // An idle connection stays open, so that a client never sends on one that is just being closed.
  const server = http.createServer(
    { noDelay: true, keepAliveTimeout: 0, requestTimeout: 0 },
    (incoming, response) => handle(incoming, response, storedAnswers),
  );
  // A client that tries a WebSocket first goes on with HTTP after this answer.
  server.on('upgrade', (_incoming, socket) => {
    socket.on('error', () => undefined).end('HTTP/1.1 426 Upgrade Required\r\nconnection: close\r\n\r\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: async () => {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
