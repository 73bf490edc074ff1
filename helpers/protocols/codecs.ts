import type { IncomingMessage } from 'node:http';
import type { Protocol } from './conversation.js';
import { anthropic } from './anthropic.js';
import type { Codec } from './codec.js';
import { gemini } from './gemini.js';
import { openaiChat } from './openai-chat.js';
import { openaiResponses } from './openai-responses.js';

export const CODECS: Record<Protocol, Codec> = {
  anthropic,
  'openai-chat': openaiChat,
  'openai-responses': openaiResponses,
  gemini,
};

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
  const isGoogle = headers['x-goog-api-key'] ?? pathname.includes('/v1beta/');
  const codec = headers['anthropic-version'] ? anthropic : isGoogle ? gemini : openaiChat;
  if (method === 'GET' && pathname.endsWith('/models')) return { codec, kind: 'models' };
  return { codec, kind: method === 'HEAD' || pathname === '/' ? 'probe' : 'unknown' };
}
