// Shows a test's terminals to the person who runs it, and lends them the keyboard.
import { setTimeout as delay } from 'node:timers/promises';
import { describeExit } from '../process/exit.js';
import type { Scene } from '../screen/paint.js';
import { stopClock } from '../wait/clock.js';
import { Signal, waitUntil } from '../wait/wait.js';
import type { Terminal } from './terminal.js';
import { OWN_KEY, Tty, whyNoTty } from './tty.js';

/** What a runner says about the test that is running. */
interface Show {
  /** Masked. */
  title(): string;
  /** Its terminals are shown all the time. */
  headed: boolean;
  pausesAtLaunch: boolean;
  /** Stops the runner's own timeout, and returns the way to start it again. */
  stopTimeout(): () => void;
}

/** How often a test looks whether another worker has let go of the terminal. */
const TURN_MS = 100;

class Viewer {
  #show: Show | undefined;
  #tty: Tty | undefined;
  #terminal: Terminal | undefined;
  #unfollow: (() => void) | undefined;
  #nextTry: NodeJS.Timeout | undefined;
  /** The lines of the pause that has the keyboard. */
  #paused: string[] | undefined;
  #pauses: Promise<unknown> = Promise.resolve();
  /** Counts the tests that have ended, and so tells a pause that its own has. */
  #ends = 0;
  readonly #changed = new Signal();

  /** The terminal that is shown, or would be. */
  get terminal(): Terminal | undefined {
    return this.#terminal;
  }

  begin(show: Show): void {
    this.#show = { ...show, headed: show.headed && !whyNoTty() };
  }

  /** Ends every pause, and gives the person their terminal back. */
  async end(): Promise<void> {
    this.#show = undefined;
    this.#ends++;
    this.#changed.emit();
    await this.#pauses;
    this.#leave();
  }

  /** The test has turned to this terminal. A headed test does not wait for its turn to be seen. */
  follow(terminal: Terminal): void {
    if (!this.#show?.headed || this.#paused) return;
    this.#turnTo(terminal);
    this.#takeWhenFree();
  }

  async launched(terminal: Terminal): Promise<void> {
    if (this.#show?.pausesAtLaunch) await this.pause('Paused at a launch (--debug)', terminal);
  }

  /** Resolves when the person resumes. `notes` must be masked. */
  async pause(what: string, terminal: Terminal | undefined, notes: string[] = []): Promise<void> {
    const cause = whyNoTty();
    if (cause) {
      throw new Error(
        `A pause needs your terminal, and ${cause}. Run the test in a terminal, or without pause() and --debug.`,
      );
    }
    const [startClock, ends] = [stopClock(), this.#ends];
    const isOver = (): boolean => this.#ends !== ends || !!terminal?.timeline.ended;
    const lines = [`${what}. Press ${OWN_KEY} to resume.`, ...notes];
    const pause = this.#pauses.then(() => this.#lendKeyboard(lines, terminal, isOver));
    this.#pauses = pause.catch(() => undefined);
    await pause.finally(startClock);
  }

  async #lendKeyboard(lines: string[], terminal: Terminal | undefined, isOver: () => boolean): Promise<void> {
    const startTimeout = this.#show?.stopTimeout();
    let stopListening: (() => void) | undefined;
    try {
      this.#paused = lines;
      this.#turnTo(terminal);
      while (!isOver() && !this.#take()) await delay(TURN_MS);
      const tty = this.#tty;
      if (!tty) return;
      let resumed = false;
      stopListening = tty.listen((typed) => {
        resumed ||= typed.kind === 'key' && typed.value === OWN_KEY;
        if (resumed) this.#changed.emit();
        else terminal?.input.forward(typed);
      });
      tty.draw();
      const wakeOn = [this.#changed, tty.hungUp, ...(terminal ? [terminal.timeline.changed] : [])];
      await waitUntil({ holds: () => resumed || isOver() || tty.isGone, wakeOn, timeout: 0 });
      if (tty.isGone) throw new Error('Your terminal was closed during the pause.');
    } finally {
      this.#paused = undefined;
      stopListening?.();
      if (!this.#show?.headed) this.#leave();
      startTimeout?.();
    }
  }

  #turnTo(terminal: Terminal | undefined): void {
    if (terminal === this.#terminal) return;
    this.#unfollow?.();
    this.#terminal = terminal;
    this.#unfollow = terminal?.screen.changed.on(() => this.#tty?.draw());
    this.#tty?.draw();
  }

  #take(): Tty | undefined {
    return (this.#tty ??= Tty.take(() => this.#scene()));
  }

  #takeWhenFree(): void {
    clearTimeout(this.#nextTry);
    try {
      if (!this.#take()) this.#nextTry = setTimeout(() => this.#takeWhenFree(), TURN_MS);
    } catch {
      // A test does not fail because nobody can watch it.
      if (this.#show) this.#show.headed = false;
    }
  }

  #leave(): void {
    clearTimeout(this.#nextTry);
    this.#tty?.release();
    this.#tty = undefined;
    this.#turnTo(undefined);
  }

  #scene(): Scene {
    const frame = this.#terminal?.screen.frame();
    const { name, exit } = this.#terminal?.record ?? {};
    const { cols = 0, rows = 0 } = this.#terminal?.screen.size ?? {};
    const room = this.#tty?.size;
    const about = [
      this.#show?.title(),
      exit ? `${name} ${describeExit(exit)}` : name,
      room && (room.cols < cols || room.rows <= rows) && `only part of ${cols}×${rows} fits`,
    ];
    return { frame, bar: [about.filter(Boolean).join(' · '), ...(this.#paused ?? [])] };
  }
}

/** A process has one person to show things to. */
export const viewer = new Viewer();
