import type { IncomingHttpHeaders } from 'node:http';
import { parseBody } from '../gateway/body.js';
import type { Forwarding } from '../../protocols/codec.js';
import { isKeyHeader, queryWithoutKeys } from '../../protocols/codecs.js';
import type { ModelRequest } from '../../protocols/conversation.js';
import type { Exchange } from '../gateway/exchange.js';
import { authHeaders } from './destination.js';
import { localChanges } from './dialect.js';
import type { Target } from './targets.js';

export interface Outgoing extends Pick<Forwarding, 'hides'> {
  url: URL;
  headers: Record<string, string | string[]>;
  body: Buffer;
}

const PER_CONNECTION =
  /^(host|connection|keep-alive|transfer-encoding|upgrade|te|trailer|expect|proxy-.*|content-length)$/;
/** The body goes on decompressed, and the answer must be readable on its way back. */
const ENCODING = /^(content|accept)-encoding$/;

/** The headers that are about the message, not about the connection that it came over. */
export function endToEnd(headers: IncomingHttpHeaders): Record<string, string | string[]> {
  return Object.fromEntries(
    Object.entries(headers).flatMap(([name, value]) =>
      value === undefined || PER_CONNECTION.test(name) ? [] : [[name, value]],
    ),
  );
}

/** The subject's request with the real key and the chosen model. The body is left as it is where it can be. */
export function toOutgoing(
  { incoming, body, codec }: Exchange,
  request: ModelRequest,
  target: Target,
): Outgoing {
  const asked = new URL(incoming.url?.replace(/^\/+/, '/') ?? '/', 'http://gateway');
  const { url, changes, hides } = codec.forward(request, target, asked.pathname);
  // The request's own copy of the body is masked, so changes are made to a fresh one.
  const fresh = target.server || Object.keys(changes).length > 0 ? parseBody(body) : undefined;
  const local = fresh && target.server && localChanges(request.protocol, fresh);
  const sent = fresh ? Buffer.from(JSON.stringify({ ...fresh, ...changes, ...local })) : body;

  const kept = Object.entries(endToEnd(incoming.headers)).filter(
    ([name]) => !isKeyHeader(name) && !ENCODING.test(name),
  );
  const own = {
    'content-type': 'application/json',
    'content-length': String(sent.length),
    'accept-encoding': 'identity',
  };
  return {
    url: new URL(url + queryWithoutKeys(asked)),
    headers: { ...Object.fromEntries(kept), ...own, ...authHeaders(target, codec) },
    body: sent,
    hides,
  };
}
