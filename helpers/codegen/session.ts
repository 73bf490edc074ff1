// The person's side of a recording: the program's screen, and the menu behind our one key.
import type { Scene } from '../screen/paint.js';
import type { Typed } from '../screen/typed.js';
import type { Terminal } from '../terminal/terminal.js';
import { OWN_KEY, type Tty } from '../terminal/tty.js';
import { Signal, waitUntil } from '../wait/wait.js';
import type { Steps } from './steps.js';

const RECORDING = `Recording. ${OWN_KEY} adds a check, or finishes.`;
const MENU = `a: assert text · s: snapshot · q: finish · ${OWN_KEY}: send it · Escape: back`;
/** How long a text may take to be shown, before it counts as one that is not. An agent can be slow to draw. */
const ECHO_MS = { program: 1000, agent: 5000 };
const ENDINGS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export class Session {
  #mode: 'recording' | 'menu' | 'text' | 'finished' = 'recording';
  /** The text of the assertion that is being written. */
  #text = '';
  #note = '';
  /** Input is taken in order, and a key may have to wait for the echo of the text before it. */
  #queue = Promise.resolve();
  readonly #changed = new Signal();

  constructor(
    private readonly terminal: Terminal,
    private readonly steps: Steps,
    private readonly kind: keyof typeof ECHO_MS,
  ) {}

  scene(): Scene {
    const text = this.terminal.timeline.secrets.mask(this.#text);
    const lines = {
      recording: RECORDING,
      menu: MENU,
      text: `Text to assert, then Enter: ${text}`,
      finished: '',
    };
    return { frame: this.terminal.screen.frame(), bar: [this.#note + lines[this.#mode]] };
  }

  /** Resolves when the person has finished, or the program has ended. */
  async run(tty: Tty): Promise<void> {
    const { screen, record } = this.terminal;
    const finish = (): void => {
      this.#mode = 'finished';
      this.#changed.emit();
    };
    const stops = [
      tty.listen((typed) => this.#enqueue(typed, tty)),
      screen.changed.on(() => tty.draw()),
      tty.hungUp.on(finish),
    ];
    for (const signal of ENDINGS) process.on(signal, finish);
    tty.draw();
    const holds = (): boolean => this.#mode === 'finished' || !!record.exit;
    await waitUntil({ holds, wakeOn: [this.#changed, screen.changed], timeout: 0 });
    for (const signal of ENDINGS) process.off(signal, finish);
    for (const stop of stops) stop();
  }

  #enqueue(typed: Typed, tty: Tty): void {
    this.#queue = this.#queue.then(async () => {
      const holds = (): boolean => this.#mode !== 'recording' || !this.steps.awaitsEcho(typed);
      if (!holds()) await this.terminal.until({ holds, timeout: ECHO_MS[this.kind] });
      this.#take(typed);
      if (this.#mode !== 'finished' && !this.terminal.record.exit) tty.draw();
    });
  }

  #take(typed: Typed): void {
    this.#note = '';
    if (this.#mode === 'menu') this.#choose(typed);
    else if (this.#mode === 'text') this.#edit(typed);
    else if (this.#mode === 'finished') return;
    else if (typed.kind === 'key' && typed.value === OWN_KEY) this.#mode = 'menu';
    else this.#pass(typed);
    this.#changed.emit();
  }

  #pass(typed: Typed): void {
    if (this.terminal.record.exit) return;
    this.steps.enter(typed);
    this.terminal.input.forward(typed);
  }

  #choose(typed: Typed): void {
    this.#mode = 'recording';
    this.#text = '';
    if (typed.value === 'a') this.#mode = 'text';
    if (typed.value === 'q') this.#mode = 'finished';
    if (typed.value === OWN_KEY) this.#pass(typed);
    if (typed.value === 's') {
      this.steps.assertScreen();
      this.#note = 'Added a snapshot. ';
    }
  }

  #edit({ kind, value }: Typed): void {
    if (kind !== 'key') this.#text += value;
    else if (value === 'Backspace') this.#text = [...this.#text].slice(0, -1).join('');
    else if (value === 'Escape' || value === 'Control+C') this.#mode = 'recording';
    else if (value !== 'Enter' || !this.#text.trim()) return;
    else if (this.terminal.locate(this.#text, {}).count() === 0) this.#note = 'That is not on the screen. ';
    else {
      this.steps.assertText(this.#text);
      this.#mode = 'recording';
      this.#note = 'Added. ';
    }
  }
}
