// What a scripted stream is made of, before any of it is sent.
import { arrayItem, type Codec, halves, sse } from '../../protocols/codec.js';
import type { Hold, ModelRequest, Reply } from '../../protocols/conversation.js';
import { asString, isPlainObject, type JsonObject } from '../../text/json.js';

/** Texts in a row go out together. Bytes are read by themselves. */
export type StreamPart = string | Uint8Array | Hold;

export const isHold = (part: StreamPart): part is Hold => typeof part === 'object' && 'pass' in part;

export function rawStream(events: (StreamPart | JsonObject)[], { streamsArray }: Codec): StreamPart[] {
  let index = 0;
  return events.map((event) => {
    if (!isPlainObject(event)) return event;
    return streamsArray ? arrayItem(event, index++) : sse(event, asString(event['type']));
  });
}

/** The same stream, with what lies between two holds in pieces of `size` bytes. */
export function* inPieces(parts: Iterable<StreamPart>, size: number): Iterable<StreamPart> {
  let pending: Uint8Array[] = [];
  const flush = (): Uint8Array[] => {
    const bytes = Buffer.concat(pending);
    pending = [];
    return Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
      bytes.subarray(index * size, (index + 1) * size),
    );
  };
  for (const part of parts) {
    if (isHold(part)) yield* [...flush(), part];
    else pending.push(Buffer.from(part));
  }
  yield* flush();
}

/**
 * The start of an answer's stream: its first piece of text, or half of its only one, or else half of its events. It
 * ends inside the event that follows.
 */
export function cutStream(reply: Reply, request: ModelRequest, codec: Codec): string {
  const [first, ...others] = reply.content.filter((part) => typeof part === 'string');
  const place: Hold = { pass: () => Promise.resolve() };
  const opening = others.length > 0 ? first : first && halves(first)[0];
  const content = opening ? [opening, place, '…'] : [];
  const parts = [...codec.stream({ ...reply, content }, request)];
  const events = parts.filter((part) => typeof part === 'string');
  const whole = opening ? parts.indexOf(place) : Math.floor(events.length / 2);
  const [torn = ''] = halves(events[whole] ?? '');
  return events.slice(0, whole).join('') + torn;
}
