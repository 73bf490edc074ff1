import { type CallSite, callSite } from '../timeline/call-site.js';
import type { ModelRequest, StopReason, Usage } from '../protocols/conversation.js';
import type { Gate } from './gate.js';
import type { RequestMatch } from './match.js';
import { ScriptedCall } from './tool.js';

/** What any turn of a rule takes. */
export interface TurnOptions {
  /** The tokens that the turn reports. By default, one for every four characters. */
  usage?: Partial<Usage>;
  /** Holds the answer before its first byte. */
  gate?: Gate;
  /** Sent ahead of the answer as the model's reasoning. */
  reasoning?: string;
  stop?: StopReason;
}

/** One answer of the model. */
export interface Turn extends TurnOptions {
  /** A list is streamed piece by piece, and a gate in it holds the stream there. */
  text?: string | (string | Gate)[];
  calls?: ScriptedCall[];
}

/** What `reply` may return: a turn, or just its text or its tool calls. */
export type ComputedTurn = Turn | string | ScriptedCall | ScriptedCall[];

/** An HTTP error in place of an answer. */
export interface Fault {
  /** The HTTP status, from 400 to 599. */
  status: number;
  /** How many attempts fail. By default one, or all of them when no turn follows. */
  times?: number;
  /** Seconds, sent as `retry-after`. */
  retryAfter?: number;
  message?: string;
}

/** A fault of the connection itself. */
export interface LineFault extends Pick<Fault, 'times'> {
  line: 'cut' | 'stall';
}

/** A chain of turns that answers the requests which `match` picks out. */
export class Rule {
  /** @internal */
  readonly site: CallSite | undefined = callSite();
  readonly #turns: ((request: ModelRequest) => Turn | Promise<Turn>)[] = [];
  readonly #faults: ((Fault | LineFault) & { before: number })[] = [];
  #forever = false;

  /** @internal */
  readonly match: RequestMatch;

  /** @internal */
  constructor(match: RequestMatch) {
    this.match = match;
  }

  /** @internal */
  get length(): number {
    return this.#turns.length;
  }

  /** A turn of text. */
  say(text: string | (string | Gate)[], options: TurnOptions = {}): this {
    if (typeof text !== 'string' && !Array.isArray(text)) {
      throw new TypeError(
        'say() takes a string, or a list of strings and gates. To compute a turn, use reply().',
      );
    }
    this.#turns.push(() => ({ ...options, text }));
    return this;
  }

  /** A turn of tool calls, made in parallel. Options may come last. */
  call(...given: [...ScriptedCall[], ScriptedCall | TurnOptions]): this {
    const calls = given.filter((item) => item instanceof ScriptedCall);
    if (calls.length === 0 || given.slice(0, -1).length > calls.length) {
      throw new TypeError(
        "call() takes one or more tool calls, such as tool.named('search', { query: 'x' }).",
      );
    }
    const options = given.find((item): item is TurnOptions => !(item instanceof ScriptedCall));
    this.#turns.push(() => ({ ...options, calls }));
    return this;
  }

  /** A turn computed from the request. */
  reply(
    compute: (request: ModelRequest) => ComputedTurn | Promise<ComputedTurn>,
    options: TurnOptions = {},
  ): this {
    this.#turns.push(async (request) => ({ ...options, ...toTurn(await compute(request)) }));
    return this;
  }

  /** Fails the first attempts at the turn that follows. It uses up no turn. */
  fail(fault: Fault): this {
    if (!Number.isInteger(fault.status) || fault.status < 400 || fault.status > 599) {
      throw new RangeError(`fail() needs a status from 400 to 599, but it is ${fault.status}.`);
    }
    return this.#addFault(fault);
  }

  /** Like `fail`, but the connection drops in the middle of the answer. */
  cut({ times }: Pick<Fault, 'times'> = {}): this {
    return this.#addFault({ line: 'cut', times });
  }

  /** Like `fail`, but no answer ever comes, and the connection stays open. */
  stall({ times }: Pick<Fault, 'times'> = {}): this {
    return this.#addFault({ line: 'stall', times });
  }

  #addFault(fault: Fault | LineFault): this {
    this.#faults.push({ ...fault, before: this.#turns.length });
    return this;
  }

  /** Gives the last turn again for as long as the subject keeps asking. */
  forever(): void {
    this.#forever = true;
  }

  /** The faults that come before a turn, each with the number of attempts that it fails. @internal */
  faultsAt(index: number): [Fault | LineFault, number][] {
    const byDefault = index < this.#turns.length ? 1 : Infinity;
    return this.#faults
      .filter(({ before }) => before === index)
      .map((fault) => [fault, fault.times ?? byDefault]);
  }

  /** @internal */
  turnAt(index: number, request: ModelRequest): Turn | Promise<Turn> | undefined {
    return (this.#turns[index] ?? (this.#forever ? this.#turns.at(-1) : undefined))?.(request);
  }
}

function toTurn(computed: ComputedTurn | undefined): Turn {
  if (typeof computed === 'string') return { text: computed };
  if (computed instanceof ScriptedCall) return { calls: [computed] };
  if (Array.isArray(computed)) return { calls: computed };
  if (computed?.text !== undefined || computed?.calls) return computed;
  throw new TypeError(
    `reply() must return a string, tool calls or { text, calls }, but it returned ${JSON.stringify(computed)}.`,
  );
}
