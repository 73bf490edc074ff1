import os from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import { type Pattern, quote, shorten } from '../text/pattern.js';
import { describeExit, type Exit } from '../process/exit.js';
import type { Start } from '../spawn/piped.js';
import type { Call } from '../timeline/action.js';
import { Capture } from '../timeline/capture.js';
import type { ProgramRecord } from '../timeline/program-record.js';
import type { Timeline } from '../timeline/timeline.js';
import { type Outcome, type Wait, waitUntil } from '../wait/wait.js';
import { boxedScreen, hintFor } from '../screen/describe.js';
import type { Position, Size } from '../screen/frame.js';
import { encodeKey } from '../screen/keys.js';
import { type FindOptions, TerminalLocator } from './locator.js';
import { Mark } from './mark.js';
import { encodeClick, encodeWheel, type MouseButton } from '../screen/mouse.js';
import { openPty, type Pty } from '../spawn/pty.js';
import { Screen, type ScreenOptions } from '../screen/screen.js';
import type { Match } from '../screen/search.js';

export interface TerminalOptions extends ScreenOptions {
  /** How long `submit` waits between the text's echo and Enter. */
  enterDelayMs: number;
  /** Pressed after that wait, each followed by a wait for the screen to change. */
  keysBeforeEnter: string[];
}

/** A call of one of the terminal's methods, and the title of its step. */
type TitledCall = Call & { title: string };

/** Characters kept from each end of a terminal's output, and of its input. */
export const TRANSCRIPT_LIMIT = 1_000_000;

/** For waits outside `expect`, which has a timeout of its own. */
const WAIT_TIMEOUT_MS = 15_000;
/** A prompt for a password echoes nothing, so `submit` goes on after this long. */
const ECHO_TIMEOUT_MS = 1000;
const REDRAW_TIMEOUT_MS = 3000;
const [PASTE_START, PASTE_END] = ['\x1b[200~', '\x1b[201~'];

/** A program running in a real terminal. */
export class Terminal {
  readonly #start: Start;
  readonly #timeline: Timeline;
  readonly #pty: Pty;
  readonly #screen: Screen;
  readonly #options: TerminalOptions;

  private constructor(start: Start, options: TerminalOptions, timeline: Timeline) {
    const { record } = start;
    const size = checkSize(options);
    this.#start = start;
    this.#timeline = timeline;
    this.#options = options;
    this.#pty = openPty(start, size, {
      onOutput: (text) => {
        record.stdout.append(text);
        this.#screen.write(text);
      },
      onExit: (exit) => {
        record.exit = exit;
        this.#screen.finish();
        timeline.changed.emit();
      },
    });
    // Made second, so that the program is starting meanwhile.
    this.#screen = new Screen(options, timeline.secrets, (reply) => this.#pty.write(reply));
    record.terminal = {
      input: new Capture(TRANSCRIPT_LIMIT, timeline.secrets),
      sizes: [{ time: record.startedAt, ...size }],
      frame: () => this.#screen.frame(),
    };
  }

  /** Rejects when the program cannot be started. @internal */
  static start(start: Start, options: TerminalOptions, timeline: Timeline): Promise<Terminal> {
    return Promise.resolve(new Terminal(start, options, timeline));
  }

  /** How the program ended; `undefined` while it runs. */
  get exit(): Exit | undefined {
    return this.record.exit;
  }

  /** The screen, lines trimmed on the right, without the empty lines at the bottom. */
  text(): string {
    return this.#screen.frame().text();
  }

  /** The lines that have scrolled off the top, then the screen. */
  scrollback(): string {
    return this.#screen.fullFrame().text();
  }

  /** The window title that the program set. */
  title(): string {
    return this.#screen.frame().state.title;
  }

  /** The cursor's cell, counted from 0. */
  cursor(): Position & { visible: boolean } {
    return this.#screen.frame().state.cursor;
  }

  getByText(pattern: Pattern, options: FindOptions = {}): TerminalLocator {
    return new TerminalLocator(this, { ...options, pattern });
  }

  /** This moment, to give as `after` to a later search. */
  mark(): Mark {
    return new Mark(this.#screen.frame());
  }

  /** Sends text as it is, as if typed quickly. */
  type(text: string): Promise<void> {
    return this.#input({ title: `Type ${this.#quote(text)}`, method: 'type', args: [text] }, () => text);
  }

  /** Presses a key or a chord, by Playwright's names: `Enter`, `ArrowUp`, `Control+C`. */
  press(key: string): Promise<void> {
    return this.#input({ title: `Press ${key}`, method: 'press', args: [key] }, () =>
      encodeKey(key, this.#screen.modes),
    );
  }

  /** Pastes text, in brackets if the program has asked for them. */
  paste(text: string): Promise<void> {
    return this.#input({ title: `Paste ${this.#quote(text)}`, method: 'paste', args: [text] }, () =>
      this.#pasted(text),
    );
  }

  /** Enters text and presses Enter, late enough that the program does not take Enter as part of a paste. */
  submit(text: string): Promise<void> {
    return this.enter(text, { method: 'submit', args: [text] });
  }

  /** Submits text on behalf of `call`. @internal */
  enter(text: string, call: Call): Promise<void> {
    const title = `Submit ${this.#quote(text)}`;
    return this.act({ title, ...call }, async () => {
      const ending = text.trim().slice(-12).split(/\s/).at(-1);
      if (text) {
        const echo = ending ? this.getByText(ending, { after: this.mark() }) : undefined;
        this.send(title, this.#pasted(text));
        if (echo) await this.until({ holds: () => echo.count() > 0, timeout: ECHO_TIMEOUT_MS });
        const { enterDelayMs, keysBeforeEnter } = this.#options;
        if (enterDelayMs > 0) await delay(enterDelayMs);
        for (const key of keysBeforeEnter) await this.#pressAndSee(title, key);
        // A program that acts on single keys may be done already.
        if (this.exit) return;
      }
      this.sendKey(title, 'Enter');
    });
  }

  /** Ends the input, as Control+D does. */
  endInput(): Promise<void> {
    return this.#input({ title: 'End input', method: 'endInput', args: [] }, () =>
      encodeKey('Control+D', this.#screen.modes),
    );
  }

  /** Clicks a cell, or the start of located text once there is exactly one match. */
  click(
    target: Position | TerminalLocator,
    options: { button?: MouseButton; timeout?: number } = {},
  ): Promise<void> {
    const located = target instanceof TerminalLocator;
    const title = `Click ${located ? String(target) : `row ${target.row}, column ${target.col}`}`;
    return this.act(
      { title, method: 'click', args: [target, options] },
      async () => {
        if (located) await this.#appear(title, target, options.timeout);
        if (located && target.count() > 1) {
          const reason = `it matches ${target.count()} times. Choose one with first(), last() or nth()`;
          throw new Error(this.failure(title, reason));
        }
        const at = this.#onScreen((located ? target.position() : target) ?? { row: -1, col: -1 });
        this.send(title, encodeClick(at, options.button ?? 'left', this.#screen.modes));
      },
      located ? target : undefined,
    );
  }

  /** Turns the mouse wheel: down by positive `lines`, up by negative ones. */
  wheel(lines: number, at: Position = { row: 0, col: 0 }): Promise<void> {
    return this.#input({ title: `Wheel ${lines}`, method: 'wheel', args: [lines, at] }, () =>
      encodeWheel(lines, this.#onScreen(at), this.#screen.modes),
    );
  }

  resize(cols: number, rows: number): Promise<void> {
    return this.#whileAlive(
      { title: `Resize to ${cols}×${rows}`, method: 'resize', args: [cols, rows] },
      () => {
        const size = checkSize({ cols, rows });
        this.#screen.resize(size);
        this.#pty.resize(size);
        this.record.terminal?.sizes.push({ time: performance.now(), ...size });
      },
    );
  }

  /** Sends the program a signal. Does nothing when it has ended. */
  kill(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    return this.act({ title: `Send ${signal}`, method: 'kill', args: [signal] }, () => {
      if (!(signal in os.constants.signals))
        throw new Error(`Unknown signal ${signal}. Use a name such as SIGINT.`);
      if (!this.exit) this.#pty.kill(signal);
    });
  }

  /** Waits for text, and throws with the screen when it does not come. For runners without our matchers. */
  waitFor(
    target: Pattern | TerminalLocator,
    options: FindOptions & { timeout?: number } = {},
  ): Promise<void> {
    const locator = target instanceof TerminalLocator ? target : this.getByText(target, options);
    const title = `Wait for ${String(locator)}`;
    return this.act(
      { title, method: 'waitFor', args: [target, options] },
      () => this.#appear(title, locator, options.timeout),
      locator,
    );
  }

  /** Waits for the program to end. */
  waitForExit(options: { timeout?: number } = {}): Promise<Exit> {
    const { timeout = WAIT_TIMEOUT_MS } = options;
    return this.act({ title: 'Wait for exit', method: 'waitForExit', args: [options] }, async () => {
      const outcome = await this.until({ holds: () => !!this.exit, timeout });
      if (!this.exit) throw new Error(this.failure('Wait for exit', this.reason(outcome, timeout)));
      return this.exit;
    });
  }

  /** Kills the program and all that it started. The end of the test does this too. */
  async close(): Promise<void> {
    if (!this.exit) this.#pty.kill('SIGKILL');
    await this.#start.tree.end();
    await waitUntil({ holds: () => !!this.exit, wakeOn: [this.#screen.changed], timeout: WAIT_TIMEOUT_MS });
  }

  /** @internal */
  get screen(): Screen {
    return this.#screen;
  }

  /** @internal */
  get record(): ProgramRecord {
    return this.#start.record;
  }

  /** @internal */
  get places(): Record<string, string> {
    return this.#start.places;
  }

  /** @internal */
  get timeline(): Timeline {
    return this.#timeline;
  }

  /** Waits on this terminal's output, and stops as soon as the program has ended. @internal */
  until(wait: Omit<Wait, 'wakeOn' | 'isOver'>): Promise<Outcome> {
    return waitUntil({
      ...wait,
      wakeOn: [this.#screen.changed, this.#timeline.changed],
      isOver: () => !!this.exit || this.#timeline.ended,
    });
  }

  /** Why a wait ended without its condition. @internal */
  reason(outcome: Outcome, timeout: number): string {
    if (this.exit && !this.record.cutShort) return `${this.record.name} ${describeExit(this.exit)}`;
    return outcome === 'over'
      ? 'the test ended'
      : `timed out after ${timeout} ms, with ${this.record.name} running`;
  }

  /** A failure's message: what failed and why, the screen, and what else is known. @internal */
  failure(what: string, reason: string, ...details: string[]): string {
    return this.#timeline.explain(`${what} failed: ${reason}`, boxedScreen(this.#screen.frame()), ...details);
  }

  /** @internal */
  hint(locator: TerminalLocator): string {
    return hintFor(locator.pattern, this.#screen.frame(), this.#screen.fullFrame());
  }

  /** @internal */
  act<T>(
    { title, method, args }: TitledCall,
    body: () => T | Promise<T>,
    about?: TerminalLocator,
  ): Promise<T> {
    const find = about && ((): Match[] => about.matches());
    return this.#timeline.act(
      { title, method: `terminal.${method}`, args, program: this.record, find },
      async () => body(),
    );
  }

  /** Writes input as part of the action `title`. @internal */
  send(title: string, input: string): void {
    this.#checkAlive(title);
    this.record.terminal?.input.append(input);
    this.#pty.write(input);
  }

  /** @internal */
  sendKey(title: string, key: string): void {
    this.send(title, encodeKey(key, this.#screen.modes));
  }

  #input(call: TitledCall, encode: () => string): Promise<void> {
    return this.#whileAlive(call, () => this.send(call.title, encode()));
  }

  #whileAlive(call: TitledCall, body: () => void): Promise<void> {
    return this.act(call, () => {
      this.#checkAlive(call.title);
      body();
    });
  }

  #checkAlive(title: string): void {
    if (this.exit) throw new Error(this.failure(title, this.reason('over', 0)));
  }

  async #appear(title: string, locator: TerminalLocator, timeout = WAIT_TIMEOUT_MS): Promise<void> {
    const outcome = await this.until({ holds: () => locator.count() > 0, timeout });
    if (outcome !== 'held')
      throw new Error(this.failure(title, this.reason(outcome, timeout), this.hint(locator)));
  }

  async #pressAndSee(title: string, key: string): Promise<void> {
    const before = this.#screen.frame();
    this.sendKey(title, key);
    await this.until({ holds: () => !this.#screen.frame().looksLike(before), timeout: REDRAW_TIMEOUT_MS });
  }

  /** A terminal pastes line ends as carriage returns, and lets no text close the brackets early. */
  #pasted(text: string): string {
    const lines = text.replace(/\r?\n/g, '\r');
    return this.#screen.modes.bracketedPaste
      ? PASTE_START + lines.replaceAll(PASTE_END, '') + PASTE_END
      : lines;
  }

  #onScreen(at: Position): Position {
    const { cols, lines } = this.#screen.frame().state;
    if (at.row >= 0 && at.row < lines.length && at.col >= 0 && at.col < cols) return at;
    throw new Error(
      `Row ${at.row}, column ${at.col} is outside the ${cols}×${lines.length} screen. Both count from 0.`,
    );
  }

  /** Masked before it is shortened, so that the cut leaves no piece of a secret. */
  #quote(text: string): string {
    return quote(shorten(this.#timeline.secrets.mask(text), 80));
  }
}

function checkSize({ cols, rows }: Size): Size {
  if ([cols, rows].every((cells) => Number.isInteger(cells) && cells <= 1000) && cols >= 2 && rows >= 1) {
    return { cols, rows };
  }
  throw new RangeError(`A terminal cannot be ${cols}×${rows}. Give 2 to 1000 columns and 1 to 1000 rows.`);
}
