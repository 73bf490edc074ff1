import { describeExit, type Exit } from '../process/exit.js';
import { Gauge, type Resources } from '../process/gauge.js';
import type { ProcessTree } from '../process/tree.js';
import { boxedScreen, hintFor } from '../screen/describe.js';
import type { Position } from '../screen/frame.js';
import type { MouseButton } from '../screen/mouse.js';
import { Screen, type ScreenOptions } from '../screen/screen.js';
import type { Match } from '../screen/search.js';
import type { Start } from '../spawn/start.js';
import { openPty, type Pty } from '../spawn/pty.js';
import { ptyFailureCause, startFailure } from '../spawn/start-failure.js';
import { changedSettings } from '../spawn/tty-settings.js';
import { check, checkOptions, is, WAIT_OPTIONS, rejecting } from '../text/check.js';
import { type Pattern, quote, shorten } from '../text/pattern.js';
import type { Call } from '../timeline/action.js';
import { Capture } from '../timeline/capture.js';
import { exitForTest } from '../timeline/crash.js';
import type { ProgramRecord } from '../timeline/program-record.js';
import type { Timeline } from '../timeline/timeline.js';
import { type WaitEnd, type Wait, waitUntil } from '../wait/wait.js';
import { checkSize, FIND_OPTIONS, SIGNAL, WAIT_TIMEOUT_MS } from './arguments.js';
import { TerminalInput } from './input.js';
import { type FindOptions, LOCATOR, TerminalLocator } from './locator.js';
import { Mark } from './mark.js';
import { pacedWait } from './paced-wait.js';
import { appear, click, wheel } from './pointer.js';
import { type LocatorHandlerOptions, PopUps, type ScreenWait } from './pop-ups.js';
import { submitLine, type SubmitOptions } from './submit.js';
import { viewer } from './viewer.js';

export type TerminalOptions = ScreenOptions & SubmitOptions;

/** A call of one of the terminal's methods, and the title of its step. */
type TitledCall = Call & { title: string };

/** Characters kept from each end of a terminal's output, and of its input. */
export const TRANSCRIPT_LIMIT = 1_000_000;

const GAUGE_REST_MS = 100;

const WAIT_TARGET = is.either(is.needle, LOCATOR);
const WAIT_FOR_OPTIONS = { ...FIND_OPTIONS, ...WAIT_OPTIONS };

const VERBS = { type: 'Type', press: 'Press', paste: 'Paste', submit: 'Submit' };

/** A program running in a real terminal. */
export class Terminal {
  // Private, so that a terminal which is printed shows no secret.
  readonly #start: Start;
  readonly #options: TerminalOptions;
  readonly #timeline: Timeline;
  readonly #pty: Pty;
  readonly #screen: Screen;
  readonly #input: TerminalInput;
  readonly #gauge: Gauge;
  readonly #popUps = new PopUps(this);
  #exit: Exit | undefined;
  #hasHungUp = false;

  private constructor(start: Start, options: TerminalOptions, timeline: Timeline) {
    const { record } = start;
    const size = checkSize(options);
    this.#start = start;
    this.#options = options;
    this.#timeline = timeline;
    this.#pty = openPty(start, size, {
      onOutput: (text) => {
        record.stdout.append(text);
        this.#input.keyboard.noteOutput();
        this.#screen.write(text);
      },
      onExit: (exit) => {
        record.exit = exit;
        this.#gauge.stop();
        this.#screen.finish();
        timeline.changed.emit();
      },
    });
    // Made second, so that the program is starting meanwhile.
    this.#screen = new Screen(options, timeline.secrets, (reply) => this.#pty.write(reply));
    this.#gauge = new Gauge(start.tree, GAUGE_REST_MS);
    const checkAlive = (title: string): void => this.#checkAlive(title);
    this.#input = new TerminalInput({
      pty: this.#pty,
      screen: this.#screen,
      popUps: this.#popUps,
      record,
      timeline,
      checkAlive,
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

  /** The program's process id. */
  get pid(): number {
    return this.#pty.pid();
  }

  /** What the program has used so far, together with all that it started. */
  resources(): Resources {
    return this.#gauge.read();
  }

  /** All that the program has written, with its escape sequences. */
  output(options: Pick<FindOptions, 'after'> = {}): string {
    const { text, isWhole } = this.record.stdout.from(this.#markIn('output()', options)?.written ?? 0);
    if (!isWhole)
      this.#timeline.addDoubt(
        'The middle of the output was too long to keep. Give output() a later mark as { after }.',
      );
    return text;
  }

  /** How often the program has erased the whole screen. */
  clears(options: Pick<FindOptions, 'after'> = {}): number {
    return this.#screen.clears.count - (this.#markIn('clears()', options)?.clears ?? 0);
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
    return new Mark(this.#screen, this.record.stdout.length);
  }

  /** Calls `handler` to dismiss a pop-up, whenever its text is on the screen before an input or during a wait. */
  addLocatorHandler(
    locator: TerminalLocator,
    handler: (locator: TerminalLocator) => unknown,
    options: LocatorHandlerOptions = {},
  ): Promise<void> {
    return rejecting(() => Promise.resolve(this.#popUps.add(locator, handler, options)));
  }

  removeLocatorHandler(locator: TerminalLocator): Promise<void> {
    return rejecting(() => Promise.resolve(this.#popUps.remove(locator)));
  }

  /** Sends text as it is, as if typed quickly. */
  type(text: string): Promise<void> {
    return this.#enter('type', text, arguments.length, (title) => this.#input.type(title, text));
  }

  /** Presses a key or a chord, by Playwright's names: `Enter`, `ArrowUp`, `Control+C`. */
  press(key: string): Promise<void> {
    return this.#enter('press', key, arguments.length, (title) => this.#input.press(title, key));
  }

  /** Pastes text, in brackets if the program has asked for them. */
  paste(text: string): Promise<void> {
    return this.#enter('paste', text, arguments.length, (title) => this.#input.paste(title, text));
  }

  /** Enters text and presses Enter, late enough that the program does not take Enter as part of a paste. */
  submit(text: string): Promise<void> {
    return this.#enter('submit', text, arguments.length, (title) => submitLine(this, title, text));
  }

  /** Ends the input, as Control+D does. */
  endInput(): Promise<void> {
    const call = { title: 'End input', method: 'endInput', args: [] };
    return this.act(call, () => this.#input.press(call.title, 'Control+D'));
  }

  /** Clicks a cell, or the start of located text once there is exactly one match. */
  click(
    target: Position | TerminalLocator,
    options: { button?: MouseButton; timeout?: number } = {},
  ): Promise<void> {
    return rejecting(() => click(this, target, options));
  }

  /** Turns the mouse wheel: down by positive `lines`, up by negative ones. */
  wheel(lines: number, at: Position = { row: 0, col: 0 }): Promise<void> {
    return rejecting(() => wheel(this, lines, at));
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

  /** Closes the terminal's window. The program gets SIGHUP, its input ends, and its writes fail. */
  hangUp(): Promise<void> {
    return this.act({ title: 'Hang up', method: 'hangUp', args: [] }, () => {
      this.#checkAlive('Hang up');
      this.#hasHungUp = true;
      this.#pty.hangUp();
    });
  }

  /** Waits for text, and throws with the screen when it does not come. For runners without our matchers. */
  waitFor(
    target: Pattern | TerminalLocator,
    options: FindOptions & { timeout?: number } = {},
  ): Promise<void> {
    return rejecting(() => {
      check('The target of waitFor()', target, WAIT_TARGET);
      checkOptions('waitFor()', options, WAIT_FOR_OPTIONS, this.#timeline);
      const locator = target instanceof TerminalLocator ? target.with(options) : this.locate(target, options);
      locator.checkUsableOn(this);
      const title = `Wait for ${String(locator)}`;
      return this.act(
        { title, method: 'waitFor', args: [target, options] },
        () => appear(this, title, locator, options.timeout),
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

  /** The modes that an ended program has left changed. It has left none if its terminal was closed first. @internal */
  changedModes(): string[] | undefined {
    const settings = this.#pty.lastSettings();
    return settings && [...this.#screen.changedModes(), ...changedSettings(settings)];
  }

  /** @internal */
  get tree(): ProcessTree {
    return this.#start.tree;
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
  get input(): TerminalInput {
    return this.#input;
  }

  /** @internal */
  get options(): TerminalOptions {
    return this.#options;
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
  until(wait: ScreenWait & Pick<Wait, 'isOver'>, about?: TerminalLocator): Promise<WaitEnd> {
    const { changed } = this.#screen;
    const isOver = (): boolean => !!this.record.exit || !!wait.isOver?.();
    const run = (whole: Wait): Promise<WaitEnd> => this.#timeline.wait(whole);
    const watch = (part: ScreenWait): Promise<WaitEnd> =>
      about?.searchesScrollback
        ? pacedWait({ ...part, isOver, wakeOn: [] }, changed, run)
        : run({ ...part, isOver, wakeOn: [changed] });
    return this.#popUps.isWatching ? this.#popUps.during(wait, watch) : watch(wait);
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

  /** The title of a step that sends this text. It is masked before it is cut, so that no piece of a secret is left. @internal */
  titleOf(method: keyof typeof VERBS, text: string): string {
    return `${VERBS[method]} ${method === 'press' ? text : quote(shorten(this.#timeline.secrets.mask(text), 80))}`;
  }

  /** The step of a method that takes one text, and was called with `count` arguments. */
  #enter(
    method: keyof typeof VERBS,
    text: string,
    count: number,
    send: (title: string) => Promise<void>,
  ): Promise<void> {
    return rejecting(() => {
      check(`The argument of ${method}()`, text, method === 'press' ? is.text : is.string);
      if (count > 1) this.#timeline.addDoubt(`${method}() takes one argument, and ignores the others.`);
      const title = this.titleOf(method, text);
      return this.act({ title, method, args: [text] }, () => send(title));
    });
  }

  #markIn(caller: string, options: Pick<FindOptions, 'after'>): Mark | undefined {
    checkOptions(caller, options, { after: FIND_OPTIONS.after }, this.#timeline);
    return options.after?.of(this.#screen);
  }

  #checkAlive(title: string): void {
    if (this.record.exit) throw new Error(this.failure(title, this.reason('over', 0)));
    if (this.#hasHungUp) throw new Error(this.failure(title, 'the terminal has hung up'));
  }
}
