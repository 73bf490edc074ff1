import type { IncomingMessage } from 'node:http';
import type { Protocol } from '../conversation.js';
import { anthropic } from './anthropic.js';
import type { Codec } from './codec.js';
import { openaiChat } from './openai-chat.js';

export const CODECS: Record<Protocol, Codec> = { anthropic, 'openai-chat': openaiChat };

export interface Route {
  codec: Codec;
  kind: 'answer' | 'count' | 'models' | 'probe' | 'unknown';
}

/** Paths are matched by their end, so a base URL with or without `/v1` works. */
export function routeOf({ method, headers }: IncomingMessage, { pathname }: URL): Route {
  for (const codec of method === 'POST' ? Object.values(CODECS) : []) {
    if (codec.answerPath.test(pathname)) return { codec, kind: 'answer' };
    if (codec.countPath?.test(pathname)) return { codec, kind: 'count' };
  }
  const codec = headers['anthropic-version'] ? anthropic : openaiChat;
  if (method === 'GET' && pathname.endsWith('/models')) return { codec, kind: 'models' };
  return { codec, kind: method === 'HEAD' || pathname === '/' ? 'probe' : 'unknown' };
}
