// The handlers of `addLocatorHandler`, which run before input and during waits.
import { check, checkOptions, is } from '../text/check.js';
import { now } from '../wait/clock.js';
import { deadlineOf, type Wait, type WaitEnd } from '../wait/wait.js';
import { WAIT_TIMEOUT_MS } from './arguments.js';
import { LOCATOR, type TerminalLocator } from './locator.js';
import type { Terminal } from './terminal.js';

/** What `addLocatorHandler` takes last. */
export interface LocatorHandlerOptions {
  /** The handler is removed after this many calls. */
  times?: number;
  /** Goes on at once after the handler, and does not wait for the text to leave the screen. */
  noWaitAfter?: boolean;
}

interface Handler extends Required<LocatorHandlerOptions> {
  locator: TerminalLocator;
  handle: (locator: TerminalLocator) => unknown;
}

/** A wait on a terminal, which knows by itself when to look and when it is over. */
export type ScreenWait = Omit<Wait, 'wakeOn' | 'isOver'>;

export class PopUps {
  /** How many have been handled. */
  handled = 0;
  #handlers: Handler[] = [];
  #isHandling = false;

  constructor(private readonly terminal: Terminal) {}

  /** What a handler itself does sets off no handler. */
  get isWatching(): boolean {
    return this.#handlers.length > 0 && !this.#isHandling;
  }

  add(locator: TerminalLocator, handle: Handler['handle'], options: LocatorHandlerOptions): void {
    check('The first argument of addLocatorHandler()', locator, LOCATOR);
    check('The second argument of addLocatorHandler()', handle, is.function);
    const shape = { times: is.whole(0), noWaitAfter: is.boolean };
    checkOptions('addLocatorHandler()', options, shape, this.terminal.timeline);
    locator.checkUsableOn(this.terminal);
    const { times = Infinity, noWaitAfter = false } = options;
    this.#handlers.push({ locator, handle, times, noWaitAfter });
  }

  remove(locator: TerminalLocator): void {
    check('The argument of removeLocatorHandler()', locator, LOCATOR);
    this.#handlers = this.#handlers.filter((handler) => !handler.locator.equals(locator));
  }

  /** Handles those that are on the screen, and gives them. */
  async dismiss(): Promise<Handler[]> {
    const done: Handler[] = [];
    for (let due = this.#due(done); due; due = this.#due(done)) {
      done.push(due);
      await this.#run(due);
    }
    return done;
  }

  /** Runs a wait, and breaks it off for each pop-up. The handlers' time counts towards its timeout. */
  async during(wait: ScreenWait, run: (wait: ScreenWait) => Promise<WaitEnd>): Promise<WaitEnd> {
    const deadline = deadlineOf(wait.timeout);
    for (;;) {
      // One that stays on the screen is handled once in a wait.
      const staying = (await this.dismiss()).filter(({ noWaitAfter }) => noWaitAfter);
      const isDue = (): boolean => !!this.#due(staying.filter(({ locator }) => locator.count() > 0));
      let isBrokenOff = false;
      const timeout = Math.max(1, deadline - now());
      const end = await run({ ...wait, timeout, holds: () => (isBrokenOff = isDue()) || wait.holds() });
      if (!isBrokenOff) return end;
      if (now() >= deadline) return 'timeout';
    }
  }

  #due(except: Handler[]): Handler | undefined {
    if (!this.isWatching || this.terminal.record.exit) return undefined;
    return this.#handlers.find((one) => one.times > 0 && !except.includes(one) && one.locator.count() > 0);
  }

  async #run(handler: Handler): Promise<void> {
    const { terminal } = this;
    const { locator, handle, noWaitAfter } = handler;
    this.#isHandling = true;
    handler.times--;
    this.handled++;
    try {
      await handle(locator);
      if (noWaitAfter) return;
      const timeout = terminal.timeline.patience(WAIT_TIMEOUT_MS);
      const end = await terminal.until({ holds: () => locator.count() === 0, timeout });
      if (end === 'held' || terminal.record.exit) return;
      const note =
        'The text is still on the screen. If it is meant to stay, pass { times: 1, noWaitAfter: true }.';
      throw new Error(
        terminal.failure(`The handler of ${String(locator)}`, terminal.reason(end, timeout), note),
      );
    } finally {
      this.#isHandling = false;
    }
  }
}
