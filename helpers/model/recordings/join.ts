import type { AnswerReader } from '../../protocols/answers/reader.js';
import { stringifyExact } from '../../text/exact-json.js';
import { asObject, asString, type JsonObject } from '../../text/json.js';
import type { Wire } from '../gateway/wire.js';

/**
 * Moves each text that a stream sent bit by bit into the event that began it, where a path, an id or a secret in it
 * is whole. An event goes only when that leaves it with nothing that the one before it had not. Changes `wire`.
 */
export function joinPieces(wire: Wire, reader: AnswerReader): Wire {
  if ('events' in wire) return { events: joined(wire.events, ({ data }) => asObject(data), reader) };
  return Array.isArray(wire.body) ? { body: joined<unknown>(wire.body, asObject, reader) } : wire;
}

function joined<Item>(items: Item[], payloadOf: (item: Item) => JsonObject, reader: AnswerReader): Item[] {
  const payloads = items.map(payloadOf);
  const texts = new Map<string, { holder: JsonObject; field: string; text: string }>();
  const frames = new Map<string, string>();

  const isKept = reader.pieces(payloads).map((pieces, index) => {
    // What is left of an event that had no text may be a piece of a kind that we do not know.
    const hadText = pieces.some(({ holder, field }) => holder[field]);
    let begins = false;
    for (const { of, holder, field } of pieces) {
      const piece = asString(holder[field]);
      // An empty piece begins nothing: a text must not move ahead of the reasoning that came before it.
      if (piece && !texts.has(of)) {
        texts.set(of, { holder, field, text: '' });
        begins = true;
      }
      const whole = texts.get(of);
      if (whole) whole.text += piece;
      holder[field] = '';
    }
    if (pieces.length === 0) return true;
    const key = pieces.map(({ of }) => of).join();
    const rest = Object.entries(payloads[index] ?? {}).filter(([field]) => !reader.perEvent.includes(field));
    const [before, frame] = [frames.get(key), stringifyExact(rest)];
    frames.set(key, frame);
    return begins || !hadText || frame !== before || index === items.length - 1;
  });

  for (const { holder, field, text } of texts.values()) holder[field] = text;
  return items.filter((_, index) => isKept[index]);
}
