// Whether what a file holds can be played. Files are merged and edited by hand.
import { CODECS } from '../../protocols/codecs.js';
import { VENDORS } from '../../settings/vendors.js';
import { stringifyExact } from '../../text/exact-json.js';
import { asObject, isObject, type JsonObject } from '../../text/json.js';
import { isWhole, payloadsOf } from '../gateway/wire.js';
import { type Answer, type StoredWire, toAnswer } from './format.js';

/** What is wrong, and the path to it. */
export interface Damage {
  at: (string | number)[];
  cause: string;
}

type Check = (value: unknown) => Damage | undefined;

const must =
  (wanted: string, holds: (value: unknown) => boolean): Check =>
  (value) =>
    holds(value) ? undefined : { at: [], cause: `must be ${wanted}` };

const optional =
  (check: Check): Check =>
  (value) =>
    value === undefined ? undefined : check(value);

function firstOf(parts: [string | number, unknown, Check][]): Damage | undefined {
  for (const [key, value, check] of parts) {
    const damage = check(value);
    if (damage) return { ...damage, at: [key, ...damage.at] };
  }
  return undefined;
}

const TEXT = must('a string', (value) => typeof value === 'string');
const COUNT = must('a number', (value) => typeof value === 'number');
const OBJECT = must('an object', isObject);
const oneOf = (names: unknown[]): Check =>
  must(`one of ${names.join(', ')}`, (value) => names.includes(value));

const listOf =
  (check: Check): Check =>
  (value) =>
    Array.isArray(value)
      ? firstOf(value.map((item, index) => [index, item, check]))
      : { at: [], cause: 'must be a list' };

const fields =
  (checks: Record<string, Check>): Check =>
  (value) =>
    OBJECT(value) ??
    firstOf(Object.entries(checks).map(([name, check]) => [name, asObject(value)[name], check]));

const [MAYBE_TEXT, MAYBE_COUNT] = [optional(TEXT), optional(COUNT)];

const USAGE = optional(fields({ input: COUNT, output: COUNT, cached: MAYBE_COUNT, reasoning: MAYBE_COUNT }));
const EVENTS = optional(listOf(fields({ event: MAYBE_TEXT, text: MAYBE_TEXT })));

const CONTENTS = ['body', 'events', 'lines', 'text', 'base64'];
const ONE_CONTENT = must(
  `an object with one of ${CONTENTS.join(', ')}`,
  (value) => CONTENTS.filter((field) => field in asObject(value)).length === 1,
);
const CONTENT = fields({
  events: EVENTS,
  lines: optional(must('a list', Array.isArray)),
  text: MAYBE_TEXT,
  base64: MAYBE_TEXT,
});

const ROUTE = fields({
  request: TEXT,
  sent: MAYBE_TEXT,
  hash: TEXT,
  status: must('an HTTP status', (value) => typeof value === 'number' && value >= 200 && value < 600),
  type: MAYBE_TEXT,
  usage: USAGE,
  wire: (value) => ONE_CONTENT(value) ?? CONTENT(value),
});

const ANSWER = fields({
  text: MAYBE_TEXT,
  reasoning: MAYBE_TEXT,
  calls: optional(listOf(fields({ id: TEXT, name: TEXT, input: optional(OBJECT), arguments: MAYBE_TEXT }))),
  stop: optional(oneOf(['end', 'tool-calls', 'length', 'refusal'])),
  usage: USAGE,
  missing: MAYBE_TEXT,
  asked: optional(fields({ by: MAYBE_TEXT, model: MAYBE_TEXT, system: MAYBE_TEXT, hashes: MAYBE_TEXT })),
  priced: optional(fields({ model: TEXT, seller: MAYBE_TEXT })),
  wire: optional(
    fields({
      protocol: oneOf(Object.keys(CODECS)),
      stream: oneOf([true, false]),
      events: EVENTS,
    }),
  ),
});

const gist = ({ text = '', calls = [] }: Answer): string =>
  stringifyExact([text, calls.map((call) => [call.name, call.input ?? call.arguments])]);

/** The wire is what is played, so an edit of the rest alone would pass without a word. */
function wireDamage(answer: Answer, restore: (wire: StoredWire) => boolean): Damage | undefined {
  const { wire } = answer;
  if (!wire) return undefined;
  const codec = CODECS[wire.protocol];
  if (!('body' in wire || 'events' in wire) || !restore(wire) || !isWhole(wire, codec))
    return { at: ['wire'], cause: 'must hold a whole answer' };
  if (gist(toAnswer(codec.decode(payloadsOf(wire)))) === gist(answer)) return undefined;
  return { at: [], cause: 'has another text or other calls than its "wire". Change both, or delete "wire"' };
}

/** The first fault of a file. `restore` completes each wire, and says whether it could. */
export function findDamage(file: JsonObject, restore: (wire: StoredWire) => boolean): Damage | undefined {
  const kinds: Record<string, Check> = {
    user: TEXT,
    toolResult: TEXT,
    model: (value) => ANSWER(value) ?? wireDamage(value as Answer, restore),
  };
  const step: Check = (value) => {
    const [kind = ''] = Object.keys(asObject(value));
    const check = Object.hasOwn(kinds, kind) && kinds[kind];
    return check
      ? fields({ [kind]: check })(value)
      : { at: [], cause: 'must have "user", "toolResult" or "model"' };
  };
  return fields({
    choice: optional(fields({ vendor: optional(oneOf(Object.keys(VENDORS))), model: MAYBE_TEXT })),
    installed: optional(listOf(fields({ name: TEXT, fingerprint: TEXT }))),
    conversations: listOf(listOf(step)),
    routes: optional(listOf(ROUTE)),
  })(file);
}
