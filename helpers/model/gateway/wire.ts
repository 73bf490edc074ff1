// An answer as a provider sent it, with nothing left out.
import { eventSource } from '../../libraries/lazy.js';
import type { Codec } from '../../protocols/codec.js';
import { parseExact, stringifyExact } from '../../text/exact-json.js';
import { asObjects, type JsonObject } from '../../text/json.js';

/** One server-sent event. Its data is under `text` where it is no JSON, as with `[DONE]`. */
export interface WireEvent {
  event?: string;
  data?: unknown;
  text?: string;
}

/** A JSON body, or the events of a stream. */
export type Wire = { body: unknown } | { events: WireEvent[] };

/** Reads a body by its looks, since compatible servers get the content type wrong. */
export function readWire(received: string): Wire {
  const text = received.trimStart();
  if (/^[[{]/.test(text)) return { body: parseExact(text) };
  const events: WireEvent[] = [];
  const parser = eventSource.createParser({
    onEvent({ event, data: raw }) {
      const data = parseExact(raw);
      events.push(data === undefined ? { event, text: raw } : { event, data });
    },
  });
  // Some servers leave out the empty line after their last event.
  parser.feed(`${text}\n\n`);
  return { events };
}

/** The JSON of a body, or of each of its events. */
export function payloadsOf(wire: Wire): JsonObject[] {
  return asObjects('body' in wire ? [wire.body].flat() : wire.events.map(({ data }) => data));
}

/** Whether it is an answer that reached its end. */
export function isWhole(wire: Wire, codec: Codec): boolean {
  const events = 'events' in wire ? wire.events : [];
  if (events.some(({ event }) => event === 'error')) return false;
  return codec.isWhole(payloadsOf(wire), events.findLast(({ text }) => text)?.text?.trim());
}

/** One event as it is sent. */
export function eventText({ event, data, text = stringifyExact(data) }: WireEvent): string {
  return `${event ? `event: ${event}\n` : ''}data: ${text.replaceAll('\n', '\ndata: ')}\n\n`;
}

/** The body that sends it again, and its content type. */
export function writeWire(wire: Wire): { type: string; text: string } {
  return 'body' in wire
    ? { type: 'application/json', text: stringifyExact(wire.body) }
    : { type: 'text/event-stream', text: wire.events.map(eventText).join('') };
}
