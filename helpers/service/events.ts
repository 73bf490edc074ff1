import { inspect } from 'node:util';
import { asObject, asString, isObject, type JsonObject, parseJson } from '../text/json.js';
import { shorten } from '../text/pattern.js';
import { Capture } from '../timeline/capture.js';
import type { ProgramRecord } from '../timeline/program-record.js';
import type { Timeline } from '../timeline/timeline.js';
import { type Outcome, Signal, waitUntil } from '../wait/wait.js';

/** A message's JSON object, with a `type`. Any other message is `{ type, data }`. */
export type ServiceEvent = JsonObject & { type: string };

/** A type, some of an event's fields, or a function. */
export type EventMatch = string | JsonObject | ((event: ServiceEvent) => boolean);

/** The connection under a client. */
export interface Link {
  send?(text: string): void;
  close(): void;
}

const WAIT_TIMEOUT_MS = 15_000;
const LOG_LIMIT = 1_000_000;
const SHOWN_EVENTS = 30;

function holds(value: unknown, wanted: unknown): boolean {
  if (wanted instanceof RegExp) return typeof value === 'string' && value.search(wanted) !== -1;
  if (isObject(wanted))
    return Object.entries(wanted).every(([key, inner]) => holds(asObject(value)[key], inner));
  return JSON.stringify(value) === JSON.stringify(wanted);
}

export function isEvent(event: ServiceEvent, match: EventMatch): boolean {
  if (typeof match === 'function') return match(event);
  return holds(event, typeof match === 'string' ? { type: match } : match);
}

export const describeEventMatch = (match: EventMatch | EventMatch[]): string =>
  inspect(match, { breakLength: Infinity, depth: 5 });

/** The events of one connection, from the moment that it opened. */
export class EventClient {
  /** Every event so far, oldest first. */
  readonly all: ServiceEvent[] = [];
  /** @internal */
  readonly record: ProgramRecord;

  readonly #timeline: Timeline;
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
    const text = typeof message === 'string' ? message : JSON.stringify(message);
    const title = `Send ${shorten(this.#timeline.secrets.mask(text), 100)}`;
    return this.#timeline.act({ title, method: 'events.send', args: [message], program: this.record }, () => {
      if (!this.#link.send) throw new Error('Server-sent events go one way. Send with service.request.');
      if (this.#closed) throw new Error(this.failure(title, 'over', 0));
      this.record.stdout.append(`→ ${text}\n`);
      return Promise.resolve(this.#link.send(text));
    });
  }

  /** The events since the last call of this, up to and including the first that matches. */
  collectUntil(match: EventMatch, options: { timeout?: number } = {}): Promise<ServiceEvent[]> {
    const { timeout = WAIT_TIMEOUT_MS } = options;
    const title = `Collect events until ${describeEventMatch(match)}`;
    return this.#timeline.act(
      { title, method: 'events.collectUntil', args: [match, options], program: this.record },
      async () => {
        const from = this.#collected;
        let next = from;
        const found = (): boolean => {
          for (let event = this.all[next]; event; event = this.all[++next])
            if (isEvent(event, match)) return true;
          return false;
        };
        const outcome = await this.until(found, timeout);
        if (outcome !== 'held') throw new Error(this.failure(title, outcome, timeout));
        this.#collected = next + 1;
        return this.all.slice(from, next + 1);
      },
    );
  }

  /** The first matching event so far. */
  find(match: EventMatch): ServiceEvent | undefined {
    return this.all.find((event) => isEvent(event, match));
  }

  /** How many events so far match. */
  count(match: EventMatch): number {
    return this.all.filter((event) => isEvent(event, match)).length;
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
    this.all.push(this.#timeline.secrets.maskAll({ ...fields, type }));
    this.record.stdout.append(`← ${name === 'message' ? '' : `${name}: `}${text}\n`);
    this.#changed.emit();
  }

  /** @internal */
  ended(reason: string): void {
    this.#closed ??= reason;
    this.#changed.emit();
  }

  /** @internal */
  until(condition: () => boolean, timeout: number): Promise<Outcome> {
    return waitUntil({ holds: condition, wakeOn: [this.#changed], isOver: () => !!this.#closed, timeout });
  }

  /** A failure's message, with the events that did arrive. @internal */
  failure(what: string, outcome: Outcome, timeout: number): string {
    const reason =
      outcome === 'timeout' ? `timed out after ${timeout} ms` : `the connection ended: ${this.#closed}`;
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
