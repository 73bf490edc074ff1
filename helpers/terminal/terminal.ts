import { setTimeout as delay } from 'node:timers/promises';
import { describeExit, type Exit } from '../process/exit.js';
import { boxedScreen, hintFor } from '../screen/describe.js';
import type { Position } from '../screen/frame.js';
import { encodeKey, encodePaste, parseChord } from '../screen/keys.js';
import { encodeClick, encodeWheel, type MouseButton } from '../screen/mouse.js';
import { Screen, type ScreenOptions } from '../screen/screen.js';
import type { Match } from '../screen/search.js';
import { encodeTyped, type Typed } from '../screen/typed.js';
import type { Start } from '../spawn/piped.js';
import { openPty, type Pty } from '../spawn/pty.js';
import { ptyFailureCause, startFailure } from '../spawn/start-failure.js';
import { check, checkOptions, is, type Kind, WAIT_OPTIONS, rejecting } from '../text/check.js';
import { type Pattern, quote, shorten } from '../text/pattern.js';
import type { Call } from '../timeline/action.js';
import { Capture } from '../timeline/capture.js';
import { exitForTest } from '../timeline/crash.js';
import type { ProgramRecord } from '../timeline/program-record.js';
import type { Timeline } from '../timeline/timeline.js';
import { type WaitEnd, type Wait, waitUntil } from '../wait/wait.js';
import { checkOnScreen, checkSize, CLICK_OPTIONS, FIND_OPTIONS, POSITION, SIGNAL } from './arguments.js';
import { echoOf, STAND_IN } from './echo.js';
import { type Input, Keyboard } from './keyboard.js';
import { type FindOptions, TerminalLocator } from './locator.js';
import { Mark } from './mark.js';
import { pacedWait } from './paced-wait.js';
import { viewer } from './viewer.js';

export interface TerminalOptions extends ScreenOptions {
  /** How long `submit` waits between the text's echo and Enter. */
  enterDelayMs: number;
  /** Pressed after that wait, each followed by a wait for the screen to change. */
  keysBeforeEnter: string[];
  /** The program shows all text that it takes, as an agent does. `submit` then presses no Enter on a text that is not shown. */
  echoes: boolean;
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

const LOCATOR = is.instance(TerminalLocator, 'a locator');

/** A program running in a real terminal. */
export class Terminal {
  readonly #start: Start;
  readonly #timeline: Timeline;
  readonly #pty: Pty;
  readonly #screen: Screen;
  readonly #keyboard: Keyboard;
  readonly #options: TerminalOptions;
  #exit: Exit | undefined;

  private constructor(start: Start, options: TerminalOptions, timeline: Timeline) {
    const { record } = start;
    const size = checkSize(options);
    this.#start = start;
    this.#timeline = timeline;
    this.#options = options;
    this.#pty = openPty(start, size, {
      onOutput: (text) => {
        record.stdout.append(text);
        this.#keyboard.noteOutput();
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
    this.#keyboard = new Keyboard({
      write: (input) => {
        record.terminal?.input.append(input);
        this.#pty.write(input);
      },
      isInLineMode: () => this.#pty.isInLineMode(),
      hasEnded: () => !!record.exit || timeline.ended,
      ending: timeline.changed,
      addDoubt: (message) => timeline.addDoubt(message),
    });
    record.terminal = {
      input: new Capture(TRANSCRIPT_LIMIT, timeline.secrets),
      sizes: [{ time: record.startedAt, ...size }],
      frame: () => this.#screen.frame(),
    };
  }

  /** Rejects when the program cannot be started. @internal */
  static async start(start: Start, options: TerminalOptions, timeline: Timeline): Promise<Terminal> {
    const { record, command } = start;
    const terminal = new Terminal(start, options, timeline);
    viewer.follow(terminal);
    const holds = (): boolean => !!record.exit || terminal.#pty.hasStarted();
    await waitUntil({ holds, wakeOn: [terminal.#screen.changed], timeout: WAIT_TIMEOUT_MS, pollMs: 1 });
    const cause = record.exit && ptyFailureCause(record.exit, record.stdout.realText());
    if (cause) throw startFailure(command, cause);
    return terminal;
  }

  /** How the program ended; `undefined` while it runs. */
  get exit(): Exit | undefined {
    const { record } = this;
    return (this.#exit ??= record.exit && exitForTest(record, record.exit));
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
    return this.#screen.frame().title;
  }

  /** The cursor's cell, counted from 0. */
  cursor(): Position & { visible: boolean } {
    return { ...this.#screen.frame().state.cursor };
  }

  getByText(pattern: Pattern, options: FindOptions = {}): TerminalLocator {
    checkOptions('getByText()', options, FIND_OPTIONS, this.#timeline);
    return this.locate(pattern, options);
  }

  /** This moment, to give as `after` to a later search. */
  mark(): Mark {
    return new Mark(this.#screen);
  }

  /** Sends text as it is, as if typed quickly. */
  type(text: string): Promise<void> {
    return rejecting(() => {
      this.#checkOnly('type', arguments.length, text, is.string);
      const call = { title: `Type ${this.#quote(text)}`, method: 'type', args: [text] };
      return this.act(call, () => this.send(call.title, text));
    });
  }

  /** Presses a key or a chord, by Playwright's names: `Enter`, `ArrowUp`, `Control+C`. */
  press(key: string): Promise<void> {
    return rejecting(() => {
      this.#checkOnly('press', arguments.length, key, is.text);
      const call = { title: `Press ${key}`, method: 'press', args: [key] };
      return this.act(call, () => this.sendKey(call.title, key));
    });
  }

  /** Pastes text, in brackets if the program has asked for them. */
  paste(text: string): Promise<void> {
    return rejecting(() => {
      this.#checkOnly('paste', arguments.length, text, is.string);
      const call = { title: `Paste ${this.#quote(text)}`, method: 'paste', args: [text] };
      return this.act(call, () => this.sendPaste(call.title, text));
    });
  }

  /** Enters text and presses Enter, late enough that the program does not take Enter as part of a paste. */
  submit(text: string): Promise<void> {
    return rejecting(() => {
      this.#checkOnly('submit', arguments.length, text, is.string);
      const call = { title: this.submitTitle(text), method: 'submit', args: [text] };
      return this.act(call, () => this.sendLine(call.title, text));
    });
  }

  /** The title of the step that submits this text. @internal */
  submitTitle(text: string): string {
    return `Submit ${this.#quote(text)}`;
  }

  /** Submits text as part of the action `title`. @internal */
  async sendLine(title: string, text: string): Promise<void> {
    const { enterDelayMs, keysBeforeEnter } = this.#options;
    if (text) {
      keysBeforeEnter.forEach(parseChord);
      const after = this.mark();
      await this.sendPaste(title, text);
      if (text.trim()) await this.#seeEcho(title, text, after);
      if (enterDelayMs > 0) await delay(enterDelayMs);
      for (const key of keysBeforeEnter) await this.#pressAndSee(title, key);
      // A program that acts on single keys may be done already.
      if (this.record.exit) return;
    }
    await this.sendKey(title, 'Enter');
  }

  /** Ends the input, as Control+D does. */
  endInput(): Promise<void> {
    const call = { title: 'End input', method: 'endInput', args: [] };
    return this.act(call, () => this.sendKey(call.title, 'Control+D'));
  }

  /** Clicks a cell, or the start of located text once there is exactly one match. */
  click(
    target: Position | TerminalLocator,
    options: { button?: MouseButton; timeout?: number } = {},
  ): Promise<void> {
    return rejecting(() => {
      check('The target of click()', target, is.either(LOCATOR, POSITION));
      checkOptions('click()', options, CLICK_OPTIONS, this.#timeline);
      const located = target instanceof TerminalLocator;
      if (located) target.checkUsableOn(this);
      const title = `Click ${located ? String(target) : `row ${target.row}, column ${target.col}`}`;
      const click = async (): Promise<void> => {
        const at = located ? await this.#onlyPlace(title, target, options.timeout) : target;
        checkOnScreen(at, this.#screen.size);
        const encode = (): string => encodeClick(at, options.button ?? 'left', this.#screen.modes);
        await this.#input(title, { isKey: true, encode });
      };
      return this.act(
        { title, method: 'click', args: [target, options] },
        click,
        located ? target : undefined,
      );
    });
  }

  /** Turns the mouse wheel: down by positive `lines`, up by negative ones. */
  wheel(lines: number, at: Position = { row: 0, col: 0 }): Promise<void> {
    return rejecting(() => {
      check('The lines of wheel()', lines, is.integer);
      check('The place of wheel()', at, POSITION);
      checkOnScreen(at, this.#screen.size);
      const call = { title: `Wheel ${lines}`, method: 'wheel', args: [lines, at] };
      const encode = (): string => encodeWheel(lines, at, this.#screen.modes);
      return this.act(call, () => this.#input(call.title, { isKey: true, encode }));
    });
  }

  resize(cols: number, rows: number): Promise<void> {
    return rejecting(() => {
      const size = checkSize({ cols, rows });
      const call = { title: `Resize to ${cols}×${rows}`, method: 'resize', args: [cols, rows] };
      return this.act(call, () => {
        this.#checkAlive(call.title);
        this.#screen.resize(size);
        this.#pty.resize(size);
        this.record.terminal?.sizes.push({ time: performance.now(), ...size });
      });
    });
  }

  /** Sends the program a signal. Does nothing when it has ended. */
  kill(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    return rejecting(() => {
      check('The signal of kill()', signal, SIGNAL);
      return this.act({ title: `Send ${signal}`, method: 'kill', args: [signal] }, () => {
        if (!this.record.exit) this.#pty.kill(signal);
      });
    });
  }

  /** Waits for text, and throws with the screen when it does not come. For runners without our matchers. */
  waitFor(
    target: Pattern | TerminalLocator,
    options: FindOptions & { timeout?: number } = {},
  ): Promise<void> {
    return rejecting(() => {
      check('The target of waitFor()', target, is.either(is.needle, LOCATOR));
      checkOptions('waitFor()', options, { ...FIND_OPTIONS, ...WAIT_OPTIONS }, this.#timeline);
      const locator = target instanceof TerminalLocator ? target.with(options) : this.locate(target, options);
      locator.checkUsableOn(this);
      const title = `Wait for ${String(locator)}`;
      return this.act(
        { title, method: 'waitFor', args: [target, options] },
        () => this.#appear(title, locator, options.timeout),
        locator,
      );
    });
  }

  /** Waits for the program to end. */
  waitForExit(options: { timeout?: number } = {}): Promise<Exit> {
    return rejecting(() => {
      checkOptions('waitForExit()', options, WAIT_OPTIONS, this.#timeline);
      const { timeout = this.#timeline.patience(WAIT_TIMEOUT_MS) } = options;
      return this.act({ title: 'Wait for exit', method: 'waitForExit', args: [options] }, async () => {
        const outcome = await this.until({ holds: () => !!this.record.exit, timeout });
        if (!this.exit) throw new Error(this.failure('Wait for exit', this.reason(outcome, timeout)));
        return this.exit;
      });
    });
  }

  /** Shows the screen in your own terminal and hands you the keyboard, until you press Control+]. No time limit runs. */
  pause(): Promise<void> {
    return this.act({ title: 'Pause', method: 'pause', args: [] }, () => viewer.pause('Paused', this));
  }

  /** Passes on a person's input at once, since it has their pace already. @internal */
  forward(typed: Typed): void {
    if (this.record.exit) return;
    const input = encodeTyped(typed, this.#screen.modes);
    this.record.terminal?.input.append(input);
    this.#pty.write(input);
  }

  /** Kills the program and all that it started. The end of the test does this too. */
  async close(): Promise<void> {
    const hasEnded = (): boolean => !!this.record.exit;
    if (!hasEnded()) this.#pty.kill('SIGKILL');
    await this.#start.tree.end();
    await waitUntil({ holds: hasEnded, wakeOn: [this.#screen.changed], timeout: WAIT_TIMEOUT_MS });
  }

  /** The scrollback, the screen and the title, with wrapped rows joined. Not masked, so never to be shown. @internal */
  realText(): string {
    return this.#screen.realText();
  }

  /** Like `getByText`, for options that have been checked. @internal */
  locate(pattern: Pattern, options: FindOptions): TerminalLocator {
    return new TerminalLocator(this, { pattern }).with(options);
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

  /** Waits on this terminal's output, until the program has ended. `about` is what `holds` searches for. @internal */
  until(wait: Omit<Wait, 'wakeOn' | 'isOver'>, about?: TerminalLocator): Promise<WaitEnd> {
    const { changed } = this.#screen;
    const isOver = (): boolean => !!this.record.exit;
    const run = (whole: Wait): Promise<WaitEnd> => this.#timeline.wait(whole);
    return about?.searchesScrollback
      ? pacedWait({ ...wait, isOver, wakeOn: [] }, changed, run)
      : run({ ...wait, isOver, wakeOn: [changed] });
  }

  /** Why a wait ended without its condition. @internal */
  reason(outcome: WaitEnd, timeout: number): string {
    const { name, exit, cutShort } = this.record;
    if (exit && !cutShort) return `${name} ${describeExit(exit)}`;
    return this.#timeline.reason(outcome, timeout) + (outcome === 'timeout' ? `, with ${name} running` : '');
  }

  /** A failure's message: what failed and why, the screen, and what else is known. @internal */
  failure(what: string, reason: string, ...details: string[]): string {
    return this.#timeline.explain(`${what} failed: ${reason}`, boxedScreen(this.#screen.frame()), ...details);
  }

  /** @internal */
  hint(locator: TerminalLocator): string {
    return hintFor(
      locator.pattern,
      this.#screen.frame(),
      this.#screen.fullFrame(),
      locator.searchesScrollback,
    );
  }

  /** @internal */
  act<T>(
    { title, method, args }: TitledCall,
    body: () => T | Promise<T>,
    about?: TerminalLocator,
  ): Promise<T> {
    viewer.follow(this);
    const find = about && ((): Match[] => about.matches());
    return this.#timeline.act(
      { title, method: `terminal.${method}`, args, program: this.record, find },
      async () => body(),
    );
  }

  /** Writes text as part of the action `title`. @internal */
  send(title: string, text: string): Promise<void> {
    return this.#input(title, { isKey: false, encode: () => text });
  }

  /** `isNeedless` is asked at the last moment, since a key may have to wait for the one before. @internal */
  sendKey(title: string, key: string, isNeedless?: () => boolean): Promise<void> {
    parseChord(key);
    const encode = (): string => (isNeedless?.() ? '' : encodeKey(key, this.#screen.modes));
    return this.#input(title, { isKey: true, encode });
  }

  /** Pastes text as part of the action `title`. @internal */
  sendPaste(title: string, text: string): Promise<void> {
    return this.#input(title, { isKey: false, encode: () => encodePaste(text, this.#screen.modes) });
  }

  async #input(title: string, input: Input): Promise<void> {
    this.#checkAlive(title);
    return this.#keyboard.send(input);
  }

  #checkAlive(title: string): void {
    if (this.record.exit) throw new Error(this.failure(title, this.reason('over', 0)));
  }

  /** For a method of one argument, which was called with `count`. */
  #checkOnly(method: string, count: number, value: unknown, wanted: Kind): void {
    check(`The argument of ${method}()`, value, wanted);
    if (count > 1) this.#timeline.addDoubt(`${method}() takes one argument, and ignores the others.`);
  }

  async #appear(title: string, locator: TerminalLocator, given: number | undefined): Promise<void> {
    const timeout = given ?? this.#timeline.patience(WAIT_TIMEOUT_MS);
    const outcome = await this.until({ holds: () => locator.count() > 0, timeout }, locator);
    if (outcome !== 'held')
      throw new Error(this.failure(title, this.reason(outcome, timeout), this.hint(locator)));
  }

  async #onlyPlace(title: string, locator: TerminalLocator, timeout: number | undefined): Promise<Position> {
    await this.#appear(title, locator, timeout);
    const [first, ...others] = locator.matches();
    if (first && others.length === 0) return first.position();
    const reason = `it matches ${locator.count()} times. Choose one with first(), last() or nth()`;
    throw new Error(this.failure(title, reason));
  }

  async #seeEcho(title: string, text: string, after: Mark): Promise<void> {
    const { echoes } = this.#options;
    const signs = [echoOf(text), ...(echoes ? [STAND_IN] : [])].map((sign) => this.locate(sign, { after }));
    const timeout = echoes ? this.#timeline.patience(WAIT_TIMEOUT_MS) : ECHO_TIMEOUT_MS;
    const outcome = await this.until({ holds: () => signs.some((sign) => sign.count() > 0), timeout });
    if (outcome === 'held' || !echoes || this.record.exit) return;
    const note =
      'The text was not echoed, so Enter was not pressed. A pop-up may have the keyboard: answer that with press().';
    throw new Error(this.failure(title, this.reason(outcome, timeout), note));
  }

  async #pressAndSee(title: string, key: string): Promise<void> {
    await this.sendKey(title, key);
    const before = this.#screen.frame();
    // Something else may redraw meanwhile, such as a list of suggestions.
    const caret = /^Arrow(Left|Right)$/.test(key) ? before.caretColumns() : undefined;
    const holds = (): boolean =>
      caret === undefined
        ? !this.#screen.frame().looksLike(before)
        : this.#screen.frame().caretColumns() !== caret;
    await this.until({ holds, timeout: REDRAW_TIMEOUT_MS });
  }

  /** Masked before it is shortened, so that the cut leaves no piece of a secret. */
  #quote(text: string): string {
    return quote(shorten(this.#timeline.secrets.mask(text), 80));
  }
}
