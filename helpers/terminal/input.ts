import { encodeKey, encodePaste, parseChord } from '../screen/keys.js';
import type { Screen } from '../screen/screen.js';
import { encodeTyped, type Typed } from '../screen/typed.js';
import type { Pty } from '../spawn/pty.js';
import type { ProgramRecord } from '../timeline/program-record.js';
import type { Timeline } from '../timeline/timeline.js';
import { Keyboard } from './keyboard.js';
import type { PopUps } from './pop-ups.js';

interface InputParts {
  pty: Pty;
  screen: Screen;
  popUps: PopUps;
  record: ProgramRecord;
  timeline: Timeline;
  /** Throws when the program has ended. */
  checkAlive: (title: string) => void;
}

/** All that is sent to a terminal's program. `title` is that of the action which sends it. */
export class TerminalInput {
  readonly keyboard: Keyboard;
  /** The text since the last Enter. */
  #draft = '';

  constructor(private readonly parts: InputParts) {
    const { pty, record, timeline } = parts;
    this.keyboard = new Keyboard({
      write: (input) => this.#write(input),
      isInLineMode: () => pty.isInLineMode(),
      hasEnded: () => !!record.exit || timeline.ended,
      ending: timeline.changed,
      addDoubt: (message) => timeline.addDoubt(message),
    });
  }

  /** Changes with each pop-up that is handled. */
  get popUpsHandled(): number {
    return this.parts.popUps.handled;
  }

  isInLineMode(): boolean {
    return this.parts.pty.isInLineMode();
  }

  type(title: string, text: string): Promise<void> {
    return this.send(title, false, () => text, { kind: 'text', value: text });
  }

  paste(title: string, text: string): Promise<void> {
    return this.send(title, false, () => encodePaste(text, this.parts.screen.modes), {
      kind: 'paste',
      value: text,
    });
  }

  /** `isNeedless` is asked at the last moment, since a key may have to wait for the one before. */
  press(title: string, key: string, isNeedless?: () => boolean): Promise<void> {
    parseChord(key);
    const encode = (): string => (isNeedless?.() ? '' : encodeKey(key, this.parts.screen.modes));
    return this.send(title, true, encode, { kind: 'key', value: key });
  }

  /** Passes on a person's input at once, since it has their pace already. */
  forward(typed: Typed): void {
    if (this.parts.record.exit) return;
    this.#note(typed);
    this.#write(encodeTyped(typed, this.parts.screen.modes));
  }

  async send(title: string, isKey: boolean, encode: () => string, typed?: Typed): Promise<void> {
    const { popUps, checkAlive } = this.parts;
    if (popUps.isWatching) await popUps.dismiss();
    checkAlive(title);
    if (typed) this.#note(typed);
    return this.keyboard.send({ isKey, encode });
  }

  #write(input: string): void {
    this.parts.record.terminal?.input.append(input);
    this.parts.pty.write(input);
  }

  /** Keeps an agent's prompts, which tell them from what its CLI adds to the conversation. */
  #note({ kind, value }: Typed): void {
    const { prompts } = this.parts.record;
    if (!prompts) return;
    if (kind !== 'key') this.#draft += value;
    if (kind === 'key' ? value !== 'Enter' : kind === 'paste' || !value.includes('\r')) return;
    prompts.push({ text: this.parts.timeline.secrets.mask(this.#draft), time: performance.now() });
    this.#draft = '';
  }
}
