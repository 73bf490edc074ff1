import type { IncomingHttpHeaders } from 'node:http';
import { asObject } from '../../text/json.js';
import { parseBody } from '../body.js';
import type { ModelRequest, Protocol } from '../../protocols/conversation.js';
import type { Exchange } from '../exchange.js';
import type { Target } from './targets.js';

export interface Outgoing {
  url: URL;
  headers: Record<string, string | string[]>;
  body: Buffer;
  /** We asked for a usage chunk that the client did not, so it must not get one. */
  addedUsage: boolean;
}

interface Dialect {
  /** `base` has no slash at its end. `path` is the one that the subject used. */
  url(base: string, path: string, model: string | undefined): string;
  auth(key: string): Record<string, string>;
}

/** As in OpenAI's SDK, a base URL includes the version. A bare origin gets `/v1`. */
const openai = (endpoint: string): Dialect => ({
  url: (base) => `${base}${new URL(base).pathname === '/' ? '/v1' : ''}${endpoint}`,
  auth: (key) => ({ authorization: `Bearer ${key}` }),
});

const DIALECTS: Record<Protocol, Dialect> = {
  anthropic: {
    url: (base) => `${base.replace(/\/v1$/, '')}/v1/messages`,
    auth: (key) => ({ 'x-api-key': key }),
  },
  'openai-chat': openai('/chat/completions'),
  'openai-responses': openai('/responses'),
  gemini: {
    url: (base, path, model) =>
      base.replace(/\/v1(beta)?$/, '') +
      (model ? path.replace(/(?<=\/models\/)[^:]+/, encodeURIComponent(model)) : path),
    auth: (key) => ({ 'x-goog-api-key': key }),
  },
};

const PER_CONNECTION =
  /^(host|connection|keep-alive|transfer-encoding|upgrade|te|trailer|expect|proxy-.*|content-length)$/;
const NOT_PASSED_ON = /^(authorization|x-api-key|x-goog-api-key|api-key|content-encoding|accept-encoding)$/;

/** The headers that are about the message, not about the connection that it came over. */
export function endToEnd(headers: IncomingHttpHeaders): Record<string, string | string[]> {
  return Object.fromEntries(
    Object.entries(headers).flatMap(([name, value]) =>
      value === undefined || PER_CONNECTION.test(name) ? [] : [[name, value]],
    ),
  );
}

/** The subject's request with the real key and the chosen model. The body is left as it is where it can be. */
export function toOutgoing({ incoming, body }: Exchange, request: ModelRequest, target: Target): Outgoing {
  const { protocol, stream } = request;
  const dialect = DIALECTS[protocol];
  const asked = new URL(incoming.url?.replace(/^\/+/, '/') ?? '/', 'http://gateway');
  asked.searchParams.delete('key');
  const url = new URL(dialect.url(target.baseUrl, asked.pathname, target.model) + asked.search);

  const streamOptions = asObject(request.body['stream_options']);
  const addedUsage = protocol === 'openai-chat' && stream && streamOptions['include_usage'] !== true;
  const changes = {
    ...(target.model && protocol !== 'gemini' && { model: target.model }),
    ...(addedUsage && { stream_options: { ...streamOptions, include_usage: true } }),
  };
  // The request's own copy of the body is masked, so changes are made to a fresh one.
  const sent =
    Object.keys(changes).length > 0 ? Buffer.from(JSON.stringify({ ...parseBody(body), ...changes })) : body;

  const kept = Object.entries(endToEnd(incoming.headers)).filter(([name]) => !NOT_PASSED_ON.test(name));
  const own = {
    'content-type': 'application/json',
    'content-length': String(sent.length),
    'accept-encoding': 'identity',
  };
  return {
    url,
    headers: { ...Object.fromEntries(kept), ...own, ...dialect.auth(target.key) },
    body: sent,
    addedUsage,
  };
}
