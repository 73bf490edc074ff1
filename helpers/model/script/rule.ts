import { validateHeaderName, validateHeaderValue } from 'node:http';
import type { ModelRequest } from '../../protocols/conversation.js';
import { check, checkOptions, type Doubter, is, kind, type Shape } from '../../text/check.js';
import { type CallSite, callSite } from '../../timeline/call-site.js';
import type { Timeline } from '../../timeline/timeline.js';
import type { Fault } from '../gateway/fault.js';
import type { Gate } from './gate.js';
import type { RequestMatch } from './match.js';
import type { ScriptedCall } from '../tools/tool.js';
import {
  CALLS,
  checkTurnOptions,
  type ComputedTurn,
  RAW_EVENTS,
  type RawEvent,
  type RawOptions,
  toTurn,
  type Turn,
  TURN_TEXT,
  type TurnOptions,
} from './turn.js';

/** What `model.when` takes after the match. */
export interface RuleOptions {
  /** The rule may go unused. Without this, one that answers nothing is a doubt. */
  optional?: boolean;
}

const TIMES = { times: is.either(is.whole(0), is.oneOf(Infinity)) };
const FAULT: Shape<Fault> = {
  ...TIMES,
  status: is.anything,
  retryAfter: kind('a number of seconds', (value) => typeof value === 'number' && value >= 0),
  message: is.string,
  code: is.text,
  headers: is.recordOf(is.string),
  body: is.either(is.string, is.object),
};

/** What the first attempts at a turn get in its place. @internal */
export type Mishap = { error: Fault } | { raw: Turn } | { line: 'cut' | 'stall' };

/** A chain of turns that answers the requests which `match` picks out. */
export class Rule {
  /** @internal */
  readonly site: CallSite | undefined = callSite();
  readonly #turns: ((request: ModelRequest) => Turn | Promise<Turn>)[] = [];
  readonly #mishaps: { mishap: Mishap; times: number | undefined; before: number }[] = [];
  #forever = false;

  /** @internal */
  readonly match: RequestMatch;

  /** Skips the test when the provider lacks the feature. @internal */
  readonly need: (feature: string | undefined) => void;

  /** It has answered a request, or need not. @internal */
  isAccountedFor: boolean;
  readonly #timeline: Timeline;

  /** @internal */
  constructor(
    match: RequestMatch,
    { optional = false }: RuleOptions,
    timeline: Timeline,
    need: Rule['need'],
  ) {
    this.match = match;
    this.need = need;
    this.isAccountedFor = optional;
    this.#timeline = timeline;
  }

  /** For a doubt about this rule that comes up while it answers. @internal */
  get doubter(): Doubter {
    return { addDoubt: (message) => this.#timeline.addDoubt(message, this) };
  }

  /** @internal */
  get length(): number {
    return this.#turns.length;
  }

  /** A turn of text. */
  say(text: string | (string | Gate)[], options: TurnOptions = {}): this {
    if (typeof text === 'function') throw new TypeError('say() takes text. To compute a turn, use reply().');
    check('The text of say()', text, TURN_TEXT);
    checkTurnOptions('say()', options, this.#timeline);
    this.#turns.push(() => ({ ...options, text }));
    return this;
  }

  /** A turn of tool calls, made in parallel. Options may come last. */
  call(...given: [...ScriptedCall[], ScriptedCall | TurnOptions]): this {
    const last: unknown = given.at(-1);
    // An object with a name is a tool call that was written without `tool`.
    const endsInOptions = last === undefined || (is.object.accepts(last) && !('name' in (last as object)));
    const calls = (endsInOptions ? given.slice(0, -1) : given) as ScriptedCall[];
    const options = (endsInOptions && last) || {};
    if (calls.length === 0 || !CALLS.accepts(calls)) {
      throw new TypeError(
        "call() takes one or more tool calls, such as tool.named('search', { query: 'x' }).",
      );
    }
    checkTurnOptions('call()', options, this.#timeline);
    for (const { feature } of calls) this.need(feature);
    this.#turns.push(() => ({ ...options, calls }));
    return this;
  }

  /**
   * A turn whose stream is just these events, in the request's own protocol. Nothing is added, not even its end. With
   * `times` it is like `fail`, and uses up no turn.
   */
  raw(events: RawEvent[], options: RawOptions = {}): this {
    check('The events of raw()', events, RAW_EVENTS);
    checkTurnOptions('raw()', options, this.#timeline, TIMES);
    if (options.times !== undefined) return this.#addMishap({ raw: { ...options, events } }, options);
    this.#turns.push(() => ({ ...options, events }));
    return this;
  }

  /** A turn computed from the request. */
  reply(
    compute: (request: ModelRequest) => ComputedTurn | Promise<ComputedTurn>,
    options: TurnOptions = {},
  ): this {
    check('The first argument of reply()', compute, is.function);
    checkTurnOptions('reply()', options, this.#timeline);
    this.#turns.push(async (request) => ({ ...options, ...toTurn(await compute(request), this.doubter) }));
    return this;
  }

  /** Fails the first attempts at the turn that follows. It uses up no turn. */
  fail(fault: Fault): this {
    check(
      'The argument of fail()',
      fault,
      kind('an object such as { status: 429 }', (value) => is.object.accepts(value)),
    );
    checkOptions('fail()', fault, FAULT, this.#timeline);
    if (!Number.isInteger(fault.status) || fault.status < 400 || fault.status > 599) {
      throw new RangeError(`fail() needs a status from 400 to 599, but it is ${fault.status}.`);
    }
    if (fault.body !== undefined && (fault.code ?? fault.message) !== undefined)
      throw new TypeError('The body of fail() is all that is sent, so put the code and the message into it.');
    for (const [name, value] of Object.entries(fault.headers ?? {})) {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    }
    return this.#addMishap({ error: { ...fault } }, fault);
  }

  /** Like `fail`, but the turn that follows begins, and the connection drops after its first piece of text. */
  cut(options: Pick<Fault, 'times'> = {}): this {
    checkOptions('cut()', options, TIMES, this.#timeline);
    return this.#addMishap({ line: 'cut' }, options);
  }

  /** Like `fail`, but no answer ever comes, and the connection stays open. */
  stall(options: Pick<Fault, 'times'> = {}): this {
    checkOptions('stall()', options, TIMES, this.#timeline);
    return this.#addMishap({ line: 'stall' }, options);
  }

  #addMishap(mishap: Mishap, { times }: Pick<Fault, 'times'>): this {
    this.#mishaps.push({ mishap, times, before: this.#turns.length });
    return this;
  }

  /** Gives the last turn again for as long as the subject keeps asking. */
  forever(): void {
    this.#forever = true;
  }

  /** @internal */
  get isEndless(): boolean {
    return this.#forever;
  }

  /** The mishaps that come before a turn, each with the number of attempts that it meets. @internal */
  mishapsAt(index: number): [Mishap, number][] {
    const byDefault = index < this.#turns.length ? 1 : Infinity;
    return this.#mishaps
      .filter(({ before }) => before === index)
      .map(({ mishap, times = byDefault }) => [mishap, times]);
  }

  /** @internal */
  turnAt(index: number): ((request: ModelRequest) => Turn | Promise<Turn>) | undefined {
    return this.#turns[index] ?? (this.#forever ? this.#turns.at(-1) : undefined);
  }
}
