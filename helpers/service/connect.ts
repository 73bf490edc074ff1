import { once } from 'node:events';
import http from 'node:http';
import { eventSource, ws } from '../libraries/lazy.js';
import { messageOf } from '../text/json.js';
import type { Timeline } from '../timeline/timeline.js';
import { EventClient } from './events.js';

/** For a connection to a service's events. */
export interface ConnectOptions {
  headers?: Record<string, string>;
}

const CONNECT_TIMEOUT_MS = 15_000;

async function opened<T>(url: URL, timeline: Timeline, client: EventClient, opening: Promise<T>): Promise<T> {
  try {
    return await opening;
  } catch (error) {
    client.close();
    throw new Error(timeline.explain(`Cannot connect to ${url.href}: ${messageOf(error)}`), { cause: error });
  }
}

export async function connectWebSocket(
  url: URL,
  { headers }: ConnectOptions,
  timeline: Timeline,
): Promise<EventClient> {
  const { WebSocket } = ws;
  const socket = new WebSocket(url.href.replace(/^http/, 'ws'), {
    headers,
    handshakeTimeout: CONNECT_TIMEOUT_MS,
  });
  const client = new EventClient(
    url,
    { send: (text) => socket.send(text), close: () => socket.terminate() },
    timeline,
  );
  // Listening starts before the handshake ends, since a greeting can come in the same packet.
  socket.on('message', (data: Buffer) => client.receive(data.toString()));
  socket.on('close', (code) => client.ended(`the server closed it with code ${code}`));
  socket.on('error', (error) => client.ended(error.message));
  await opened(url, timeline, client, once(socket, 'open'));
  return client;
}

export async function connectSse(
  url: URL,
  { headers }: ConnectOptions,
  timeline: Timeline,
): Promise<EventClient> {
  const request = http.get(url, { agent: false, headers: { accept: 'text/event-stream', ...headers } });
  const client = new EventClient(url, { close: () => request.destroy() }, timeline);
  const parser = eventSource.createParser({ onEvent: ({ data, event }) => client.receive(data, event) });
  request.on('error', (error) => client.ended(error.message));

  const answered = once(request, 'response', { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) }).then(
    (given) => {
      const response = given[0] as http.IncomingMessage;
      if (response.statusCode !== 200) throw new Error(`it answered ${response.statusCode}`);
      response.setEncoding('utf8').on('data', (text: string) => parser.feed(text));
      response.on('error', () => undefined).on('close', () => client.ended('the server closed it'));
    },
  );
  await opened(url, timeline, client, answered);
  return client;
}
