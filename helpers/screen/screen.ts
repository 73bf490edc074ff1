import type { Secrets } from '../text/secrets.js';
import { Signal } from '../wait/wait.js';
import { Clears } from './clears.js';
import { Frame, type Size } from './frame.js';
import { History } from './history.js';
import { followModes } from './modes.js';
import { answerQueries, followKittyKeyboard } from './queries.js';
import type { ColorScheme } from './style.js';
import {
  createXterm,
  freezeLines,
  isCursorHidden,
  type Line,
  unwrappedText,
  usesSgrMouse,
  writeNow,
} from './xterm.js';
import type { Xterm } from './xterm.js';

export interface ScreenOptions extends Size {
  scrollback: number;
  colorScheme: ColorScheme;
}

/** What the program has asked of the keyboard and the mouse. */
export interface InputModes {
  applicationCursorKeys: boolean;
  bracketedPaste: boolean;
  kittyFlags: number;
  mouseTracking: Xterm['modes']['mouseTrackingMode'];
  sgrMouse: boolean;
  alternateScreen: boolean;
}

const SYNCHRONIZED_OUTPUT = 2026;
/** A program may fail before it ends a frame. Terminals then show what there is after about this long. */
const LONGEST_FRAME_MS = 1000;

/** After this much output in one burst, waits look every few milliseconds and not at every read. */
const FLOOD_CHARACTERS = 16_384;
const FLOOD_LOOK_MS = 8;

/** Turns a program's output into frames. */
export class Screen {
  /** Fires when there may be a new frame. */
  readonly changed = new Signal();
  readonly history: History;
  readonly clears = new Clears();
  /** Names each mode that is not as in a new terminal. */
  readonly changedModes: () => string[];

  readonly #xterm: Xterm;
  readonly #kittyFlags: () => number;
  #frame: Frame | undefined;
  #fullFrame: Frame | undefined;
  #last = { lines: [] as Line[], history: 0 };
  /** The last whole frame, shown while the program draws the next one in synchronized output. */
  #held: Frame | undefined;
  #heldTooLong: NodeJS.Timeout | undefined;
  #drawn = false;
  #title = '';
  #page = 0;
  #pageTop = 0;
  #burst = { start: 0, length: 0 };
  #lateLook: NodeJS.Timeout | undefined;

  constructor(
    private readonly options: ScreenOptions,
    private readonly secrets: Secrets,
    reply: (text: string) => void,
  ) {
    const xterm = (this.#xterm = createXterm({ cols: options.cols, rows: options.rows }, options.scrollback));
    xterm.onData(reply);
    xterm.onTitleChange((title) => (this.#title = title));
    answerQueries(xterm, options.colorScheme, reply);
    this.#kittyFlags = followKittyKeyboard(xterm, reply);
    this.changedModes = followModes(xterm, this.#kittyFlags);
    this.history = new History(xterm);
    this.#followFrames();
    this.#followPages();
  }

  /** Whether the program has put any text on the screen yet, even if it has erased it since. */
  get drawn(): boolean {
    this.frame();
    return this.#drawn;
  }

  get size(): Size {
    return { cols: this.#xterm.cols, rows: this.#xterm.rows };
  }

  get modes(): InputModes {
    const { modes, buffer } = this.#xterm;
    return {
      applicationCursorKeys: modes.applicationCursorKeysMode,
      bracketedPaste: modes.bracketedPasteMode,
      kittyFlags: this.#kittyFlags(),
      mouseTracking: modes.mouseTrackingMode,
      sgrMouse: usesSgrMouse(this.#xterm),
      alternateScreen: buffer.active.type === 'alternate',
    };
  }

  write(text: string): void {
    if (!text) return;
    writeNow(this.#xterm, text);
    this.#frame = this.#fullFrame = undefined;
    if (this.changed.watched) this.#announce(text.length);
  }

  resize({ cols, rows }: Size): void {
    this.#xterm.resize(cols, rows);
    // A line of the alternate screen keeps its cells, though fewer or more of them now show.
    this.#last.lines = [];
    this.#frame = this.#fullFrame = undefined;
    this.changed.emit();
  }

  /** Shows a frame that the program has left unfinished. */
  finish(): void {
    this.#release();
    this.changed.emit();
  }

  frame(): Frame {
    const frame = this.#held ?? (this.#frame ??= this.#capture());
    this.#drawn ||= frame.text() !== '';
    return frame;
  }

  /** The screen with the scrollback above it. Unlike `frame`, it must be read before more output comes. */
  fullFrame(): Frame {
    if (this.#fullFrame) return this.#fullFrame;
    const { state } = this.frame();
    const above = state.page < 0 ? [] : this.history.lines(state.scrolled);
    const lines = above.concat(state.lines);
    return (this.#fullFrame = new Frame({ ...state, lines, firstRow: -above.length }, this.secrets));
  }

  /** All that the terminal holds, not masked: the scrollback, both screens and the title. */
  realText(): string {
    const { normal, active } = this.#xterm.buffer;
    const buffers = active.type === 'normal' ? [normal] : [normal, active];
    return [...buffers.map(unwrappedText), this.#title].filter(Boolean).join('\n');
  }

  #capture(): Frame {
    const { buffer, cols } = this.#xterm;
    const { active } = buffer;
    const history = this.history.end;
    const lines = freezeLines(this.#xterm, this.#last.lines, history - this.#last.history);
    this.#last = { lines, history };
    const normal = active.type === 'normal';
    return new Frame(
      {
        lines,
        cols,
        firstRow: 0,
        scrolled: normal ? history : 0,
        history,
        pageTop: this.#pageTop,
        page: normal ? this.#page : -1 - this.#page,
        // After a character in the last column, xterm's cursor waits one past it.
        cursor: {
          row: active.cursorY,
          col: Math.min(active.cursorX, cols - 1),
          visible: !isCursorHidden(this.#xterm),
        },
        realTitle: this.#title,
        colorScheme: this.options.colorScheme,
      },
      this.secrets,
    );
  }

  #announce(length: number): void {
    if (this.#lateLook) return;
    const now = performance.now();
    if (now - this.#burst.start > 2 * FLOOD_LOOK_MS) this.#burst = { start: now, length: 0 };
    this.#burst.length += length;
    if (this.#burst.length < FLOOD_CHARACTERS) return this.changed.emit();
    this.#lateLook = setTimeout(() => {
      this.#lateLook = undefined;
      this.changed.emit();
    }, FLOOD_LOOK_MS);
  }

  /** Each handler returns false, which lets xterm go on to handle the sequence itself. */
  #followFrames(): void {
    const { parser } = this.#xterm;
    parser.registerCsiHandler({ prefix: '?', final: 'h' }, (modes) => {
      if (modes.includes(SYNCHRONIZED_OUTPUT)) this.#hold();
      return false;
    });
    parser.registerCsiHandler({ prefix: '?', final: 'l' }, (modes) => {
      if (modes.includes(SYNCHRONIZED_OUTPUT)) this.#release();
      return false;
    });
  }

  #hold(): void {
    if (this.#held) return;
    this.#held = this.#capture();
    this.#heldTooLong = setTimeout(() => this.finish(), LONGEST_FRAME_MS).unref();
  }

  #release(): void {
    clearTimeout(this.#heldTooLong);
    this.#held = this.#fullFrame = undefined;
  }

  #turnPage(): void {
    this.#page++;
    this.#pageTop = this.history.end;
  }

  #hasTextBelowTop(): boolean {
    const { active } = this.#xterm.buffer;
    for (let index = active.baseY + 1; index < active.length; index++)
      if (active.getLine(index)?.translateToString(true)) return true;
    return false;
  }

  #followPages(): void {
    const xterm = this.#xterm;
    xterm.parser.registerCsiHandler({ final: 'J' }, ([part]) => {
      const { cursorX, cursorY } = xterm.buffer.active;
      const erasesAll = part === 2 || (!part && cursorX === 0 && cursorY === 0);
      // A line editor redraws a prompt in the first row with the same sequence.
      if (erasesAll && (part === 2 || this.#hasTextBelowTop())) this.clears.note(() => this.#capture());
      // Inside a synchronized frame, erasing is only the first step of a repaint.
      if (erasesAll && !this.#held) this.#turnPage();
      return false;
    });
    xterm.parser.registerEscHandler({ final: 'c' }, () => {
      this.clears.note(() => this.#capture());
      this.#turnPage();
      this.#release();
      return false;
    });
  }
}
