import { check, checkOptions, kind, rejecting, WAIT_OPTIONS } from '../text/check.js';
import { asString, isObject, parseJson } from '../text/json.js';
import { shorten } from '../text/pattern.js';
import { share } from '../text/share.js';
import { Capture } from '../timeline/capture.js';
import type { ProgramRecord } from '../timeline/program-record.js';
import type { Timeline } from '../timeline/timeline.js';
import { type WaitEnd, Signal } from '../wait/wait.js';
import {
  describeEventMatch,
  EVENT_MATCH,
  type EventMatch,
  isEvent,
  type ServiceEvent,
} from './event-match.js';

/** The connection under a client. */
interface Link {
  send?(text: string): void;
  close(): void;
}

const WAIT_TIMEOUT_MS = 15_000;
const LOG_LIMIT = 1_000_000;
const SHOWN_EVENTS = 30;

const MESSAGE = kind(
  'a string or a JSON value',
  (value) => value !== undefined && typeof value !== 'function' && !(value instanceof Promise),
);

/** The events of one connection, from the moment that it opened. */
export class EventClient {
  /** Every event so far, oldest first. */
  readonly all: ServiceEvent[] = [];
  /** @internal */
  readonly record: ProgramRecord;

  readonly #timeline: Timeline;
  /** The events that held a secret as they came, by their masked copies. */
  readonly #real = new WeakMap<ServiceEvent, ServiceEvent>();
  readonly #link: Link;
  readonly #changed = new Signal();
  #collected = 0;
  #closed: string | undefined;

  /** @internal */
  constructor(url: URL, link: Link, timeline: Timeline) {
    this.#timeline = timeline;
    this.#link = link;
    this.record = timeline.addProgram({
      name: `events ${url.pathname}`,
      commandLine: timeline.secrets.mask(`listen ${url.href}`),
      startedAt: performance.now(),
      stdout: new Capture(LOG_LIMIT, timeline.secrets),
      stderr: new Capture(LOG_LIMIT, timeline.secrets),
    });
    timeline.beforeEnd.push(() => this.close());
  }

  /** @internal */
  get timeline(): Timeline {
    return this.#timeline;
  }

  /** Sends a string as it is, and anything else as JSON. */
  send(message: unknown): Promise<void> {
    return rejecting(() => {
      check('The message of send()', message, MESSAGE);
      const text = typeof message === 'string' ? message : JSON.stringify(message);
      const title = `Send ${shorten(this.#timeline.secrets.mask(text), 100)}`;
      return this.#timeline.act(
        { title, method: 'events.send', args: [message], program: this.record },
        () => {
          if (!this.#link.send) throw new Error('Server-sent events go one way. Send with service.request.');
          if (this.#closed) throw new Error(this.failure(title, 'over', 0));
          this.record.stdout.append(`→ ${text}\n`);
          return Promise.resolve(this.#link.send(text));
        },
      );
    });
  }

  /** The events since the last call of this, up to and including the first that matches. */
  collectUntil(match: EventMatch, options: { timeout?: number } = {}): Promise<ServiceEvent[]> {
    return rejecting(() => {
      check('The match of collectUntil()', match, EVENT_MATCH);
      checkOptions('collectUntil()', options, WAIT_OPTIONS, this.#timeline);
      const { timeout = this.#timeline.patience(WAIT_TIMEOUT_MS) } = options;
      const title = `Collect events until ${describeEventMatch(match)}`;
      const action = { title, method: 'events.collectUntil', args: [match, options], program: this.record };
      return this.#timeline.act(action, async () => {
        const from = this.#collected;
        let next = from;
        const found = (): boolean => {
          while (next < this.all.length && !this.isAt(next, match)) next++;
          return next < this.all.length;
        };
        const outcome = await this.until(found, timeout);
        if (outcome !== 'held') throw new Error(this.failure(title, outcome, timeout));
        this.#collected = next + 1;
        return this.all.slice(from, next + 1);
      });
    });
  }

  /** The first matching event so far. */
  find(match: EventMatch): ServiceEvent | undefined {
    check('The match of find()', match, EVENT_MATCH);
    return this.all.find((_, index) => this.isAt(index, match));
  }

  /** How many events so far match. */
  count(match: EventMatch): number {
    check('The match of count()', match, EVENT_MATCH);
    return this.all.filter((_, index) => this.isAt(index, match)).length;
  }

  /** Whether an event matches, as it is shown or as it came. @internal */
  isAt(index: number, match: EventMatch): boolean {
    const event = this.all[index];
    return [event, event && this.#real.get(event)].some((reading) => reading && isEvent(reading, match));
  }

  close(): void {
    this.ended('it was closed');
    this.#link.close();
  }

  /** @internal */
  receive(text: string, name = 'message'): void {
    const json = parseJson(text);
    const fields = isObject(json) ? json : { data: json ?? text };
    const type = name === 'message' ? asString(fields['type']) || name : name;
    const real = { ...fields, type };
    const masked = share(this.#timeline.secrets.maskAll(real), real);
    if (masked !== real) this.#real.set(masked, real);
    this.all.push(masked);
    this.record.stdout.append(`← ${name === 'message' ? '' : `${name}: `}${text}\n`);
    this.#changed.emit();
  }

  /** @internal */
  ended(reason: string): void {
    this.#closed ??= reason;
    this.#changed.emit();
  }

  /** @internal */
  until(condition: () => boolean, timeout: number): Promise<WaitEnd> {
    return this.#timeline.wait({
      holds: condition,
      wakeOn: [this.#changed],
      isOver: () => !!this.#closed,
      timeout,
    });
  }

  /** A failure's message, with the events that did arrive. @internal */
  failure(what: string, outcome: WaitEnd, timeout: number): string {
    const reason = this.#closed
      ? `the connection ended: ${this.#closed}`
      : this.#timeline.reason(outcome, timeout);
    return this.#timeline.explain(`${what} failed: ${reason}`, this.describe());
  }

  /** @internal */
  describe(): string {
    if (this.all.length === 0) return 'No event arrived.';
    const lines = this.all
      .slice(-SHOWN_EVENTS)
      .map(({ type, ...rest }) => `  ${type} ${shorten(JSON.stringify(rest), 160)}`);
    const cut = this.all.length > SHOWN_EVENTS ? `; the last ${SHOWN_EVENTS}` : '';
    return `${this.all.length} event(s) arrived${cut}:\n${lines.join('\n')}`;
  }
}
