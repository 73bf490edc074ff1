// The Responses API sends the request's instructions and tools back, three times in each answer. A file has them once.
import { stringifyExact } from '../../text/exact-json.js';
import { shortHash } from '../../text/hash.js';
import { asObject, asObjects, type JsonObject } from '../../text/json.js';
import { payloadsOf, type Wire } from '../gateway/wire.js';
import { answerIn, type Step } from './format.js';

const REFERENCE = '$repeated';
const WORTH_IT = 1000;

/** The objects whose fields may be set aside: a body, or what an event wraps. */
function holdersIn(wire: Wire): JsonObject[] {
  const payloads = payloadsOf(wire);
  return 'body' in wire ? payloads : payloads.flatMap((payload) => asObjects(Object.values(payload)));
}

/** Puts a reference in the place of each long value that the wires have more than once, and returns the values. */
export function setRepeatsAside(conversations: Step[][]): JsonObject | undefined {
  const places = new Map<string, [JsonObject, string][]>();
  const wires = conversations.flat().flatMap((step) => answerIn(step)?.wire ?? []);
  for (const holder of wires.flatMap(holdersIn)) {
    for (const [field, value] of Object.entries(holder)) {
      const text = stringifyExact(value);
      if (text.length < WORTH_IT) continue;
      const key = shortHash(text, 16);
      if (!places.get(key)?.push([holder, field])) places.set(key, [[holder, field]]);
    }
  }
  const repeated: JsonObject = {};
  for (const [key, found] of places) {
    for (const [holder, field] of found.length > 1 ? found : []) {
      repeated[key] = holder[field];
      holder[field] = { [REFERENCE]: key };
    }
  }
  return Object.keys(repeated).length > 0 ? repeated : undefined;
}

/** Puts the values back, and says whether all were there. */
export function restoreRepeats(wire: Wire, repeated: JsonObject): boolean {
  for (const holder of holdersIn(wire)) {
    for (const [field, value] of Object.entries(holder)) {
      const key = asObject(value)[REFERENCE];
      if (typeof key !== 'string') continue;
      if (!Object.hasOwn(repeated, key)) return false;
      holder[field] = repeated[key];
    }
  }
  return true;
}
