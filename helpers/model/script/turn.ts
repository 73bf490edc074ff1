import type { StopReason, Usage } from '../../protocols/conversation.js';
import { check, checkOptions, describeValue, type Doubter, is, kind, type Shape } from '../../text/check.js';
import type { JsonObject } from '../../text/json.js';
import { Gate } from './gate.js';
import { ScriptedCall } from '../tools/tool.js';

/** What any turn of a rule takes. */
export interface TurnOptions {
  /** The tokens that the turn reports. By default, one for every four characters. */
  usage?: Partial<Usage>;
  /** Holds the answer before its first byte. */
  gate?: Gate;
  /** Sent ahead of the answer as the model's reasoning. */
  reasoning?: string;
  stop?: StopReason;
  /** Writes the answer in pieces of this many bytes, each of which the client reads by itself. */
  chunkBytes?: number;
}

/** One answer of the model. */
export interface Turn extends TurnOptions {
  /** A list is streamed piece by piece, and a gate in it holds the stream there. */
  text?: string | (string | Gate)[];
  calls?: ScriptedCall[];
  /** The stream itself, in the place of text and calls. @internal */
  events?: RawEvent[];
}

/** A string or bytes are sent as they are, an object as one event of JSON, and a gate holds the stream. */
export type RawEvent = string | Uint8Array | JsonObject | Gate;

/** What `raw` takes after its events. */
export interface RawOptions extends Pick<TurnOptions, 'gate' | 'usage' | 'chunkBytes'> {
  /** Only this many attempts get the events, and later ones the turn that follows. */
  times?: number;
}

/** What `reply` may return: a turn, or just its text or its tool calls. */
export type ComputedTurn = Turn | string | ScriptedCall | ScriptedCall[];

const GATE = is.instance(Gate, 'a gate from model.gate()');
const COUNT = kind('a number from 0', (value) => Number.isFinite(value) && Number(value) >= 0);
const USAGE: Shape<Usage> = {
  input: COUNT,
  output: COUNT,
  cached: COUNT,
  cacheWrite: COUNT,
  reasoning: COUNT,
};

export const TURN_TEXT = is.either(is.string, is.listOf(is.either(is.string, GATE)));
export const RAW_EVENTS = is.listOf(
  is.either(is.string, is.instance(Uint8Array, 'a Uint8Array'), is.object, GATE),
);
export const CALLS = is.listOf(
  is.instance(ScriptedCall, "a tool call, such as tool.named('search', { query: 'x' })"),
);

const TURN_OPTIONS: Shape<TurnOptions> = {
  usage: is.object,
  gate: GATE,
  reasoning: is.string,
  stop: is.oneOf('end', 'tool-calls', 'length', 'refusal'),
  chunkBytes: is.whole(1),
};

export function checkTurnOptions(caller: string, options: TurnOptions, doubter: Doubter, more = {}): void {
  checkOptions(caller, options, { ...TURN_OPTIONS, ...more }, doubter);
  checkOptions(`the usage of ${caller}`, options.usage, USAGE, doubter);
}

export function toTurn(computed: ComputedTurn | undefined, doubter: Doubter): Turn {
  if (typeof computed === 'string') return { text: computed };
  if (computed instanceof ScriptedCall) return { calls: [computed] };
  if (Array.isArray(computed)) {
    check('A list that reply() returns', computed, CALLS);
    return { calls: computed };
  }
  if (computed?.text === undefined && !computed?.calls) {
    throw new TypeError(
      `reply() must return a string, tool calls or { text, calls }, but it returned ${describeValue(computed)}.`,
    );
  }
  checkTurnOptions("reply()'s turn", computed, doubter, { text: TURN_TEXT, calls: CALLS });
  return computed;
}
