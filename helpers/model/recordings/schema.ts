// Whether what a file holds can be played. Files are merged and edited by hand.
import type { ObjectEntries } from 'valibot';
import { anyObject, fields, oneOf, type Schema, typosOf, whole } from '../../files/schema.js';
import { v } from '../../libraries/lazy.js';
import { CODECS } from '../../protocols/codecs.js';
import { VENDORS } from '../../settings/vendors.js';
import { stringifyExact } from '../../text/exact-json.js';
import { asObject, type JsonObject } from '../../text/json.js';
import { isWhole, payloadsOf } from '../gateway/wire.js';
import { type Answer, toAnswer } from './format.js';
import { restoreRepeats } from './repeats.js';

/** A person may add a note under a key of their own. */
const object = (keys: ObjectEntries): Schema => fields(keys, typosOf(...Object.keys(keys)));

/** An object that has exactly one of these keys. */
function oneKeyOf(keys: Record<string, Schema>): Schema {
  const names = Object.keys(keys);
  const hasOne = (value: unknown): boolean => names.filter((name) => name in asObject(value)).length === 1;
  const optional = Object.fromEntries(
    Object.entries(keys).map(([name, schema]) => [name, v.optional(schema)]),
  );
  return v.pipe(v.custom(hasOne, `an object with one of ${names.join(', ')}`), object(optional));
}

export function recordingSchema(): Schema {
  const [text, count] = [v.optional(v.string()), v.optional(v.number())];
  const listOf = (keys: ObjectEntries): Schema => v.array(object(keys));
  const usage = v.optional(
    object({ input: v.number(), output: v.number(), cached: count, cacheWrite: count, reasoning: count }),
  );
  const events = listOf({ event: text, text, data: v.unknown() });
  const wire = { protocol: oneOf(...Object.keys(CODECS)), stream: v.boolean(), events: v.optional(events) };
  const answer = object({
    ...{ text, reasoning: text, stopDetail: text, missing: text, usage },
    calls: v.optional(
      listOf({ id: v.string(), name: v.string(), input: v.optional(anyObject()), arguments: text }),
    ),
    stop: v.optional(oneOf('end', 'tool-calls', 'length', 'refusal')),
    asked: v.optional(object({ by: text, model: text, system: text, hashes: text })),
    priced: v.optional(object({ model: v.string(), seller: text })),
    wire: v.optional(object(wire)),
  });
  const route = {
    ...{ request: v.string(), sent: text, hash: v.string(), type: text, usage },
    status: v.custom((value) => typeof value === 'number' && value >= 200 && value < 600, 'an HTTP status'),
    wire: oneKeyOf({ body: v.unknown(), events, lines: v.array(v.unknown()), text, base64: text }),
  };
  return object({
    choice: v.optional(
      object({
        vendor: v.optional(oneOf(...Object.keys(VENDORS))),
        model: text,
        local: v.optional(v.boolean()),
      }),
    ),
    installed: v.optional(listOf({ name: v.string(), fingerprint: v.string() })),
    conversations: v.array(v.array(oneKeyOf({ user: text, toolResult: text, model: answer }))),
    routes: v.optional(listOf(route)),
    take: v.optional(object({ id: v.string(), runs: whole(1, 1000) })),
  });
}

const gist = ({ text = '', calls = [] }: Answer): string =>
  stringifyExact([text, calls.map((call) => [call.name, call.input ?? call.arguments])]);

/** Completes an answer's wire, and says why it cannot be played. An edit of the rest alone would pass without a word. */
export function wireProblem(answer: Answer, repeated: JsonObject): string | undefined {
  const { wire } = answer;
  if (!wire) return undefined;
  const codec = CODECS[wire.protocol];
  if (!('body' in wire || 'events' in wire) || !restoreRepeats(wire, repeated) || !isWhole(wire, codec))
    return 'must hold a whole answer';
  if (gist(toAnswer(codec.decode(payloadsOf(wire)))) === gist(answer)) return undefined;
  return 'has another text or other calls than its answer. Change both, or delete "wire"';
}
