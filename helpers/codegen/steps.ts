// Turns what a person enters into the steps of a test, each after a wait for what the person saw.
import { looksIdle } from '../agent/waits.js';
import { type ModelCall, textOf } from '../protocols/conversation.js';
import type { ProviderCli } from '../providers/cli.js';
import type { Typed } from '../screen/typed.js';
import { echoOf, STAND_IN } from '../terminal/submit.js';
import type { Mark } from '../terminal/mark.js';
import type { Terminal } from '../terminal/terminal.js';
import type { Pattern } from '../text/pattern.js';
import { SHORTEST_SECRET } from '../text/secrets.js';
import { call, type Code, type Printer } from './printer.js';
import { newText, Redraws, shownPart } from './stable-text.js';

/** Keys that only change the prompt which is being written. */
const EDITS =
  /^((Control|Alt)\+)?(Arrow\w+|Home|End|Backspace|Delete)$|^Control\+[ABEFJKUWY]$|^Alt\+(Enter|[bdf])$|^Tab$/;

const act = (method: string, ...args: unknown[]): Code => call(`await terminal.${method}`, ...args);
const toShow = (text: Pattern): Code => call('await expect(terminal).toShow', text);

export class Steps {
  /** The model calls that were the last at an interrupt. */
  readonly interrupted = new Set<ModelCall>();
  readonly #steps: Code[] = [];
  /** Waits that give way to one for text. What an interrupted answer said is known only after the interrupt. */
  readonly #refinements = new Map<Code, () => string | undefined>();
  readonly #redraws = new Redraws();
  /** Text that has been entered, and is no step yet. */
  #draft: { text: string; isPaste: boolean; after?: Mark } = { text: '', isPaste: false };
  /** The screen at the last step, what that step entered, and how many model calls there had been. */
  #last = { screen: '', echo: '', calls: 0 };
  /** Where the steps start that may turn out to have only written a prompt. */
  #promptStart: number | undefined;
  /** Set when such steps have ended in Enter. */
  #edited: { start: number; calls: number } | undefined;
  /** An agent has had a prompt, and has not been seen idle since. */
  #isWorking = false;
  /** The permission question that has had a key. */
  #dialog: { text: string; calls: number; isAnswered: boolean } | undefined;
  #snapshots = 0;

  /** `cli` is there for an agent. */
  constructor(
    private readonly terminal: Terminal,
    private readonly cli: ProviderCli | undefined,
    private readonly printer: Printer,
  ) {
    terminal.screen.changed.on(() => {
      this.#redraws.note(terminal.screen.frame());
      if (this.#dialog && !this.#question()) this.#dialog = undefined;
    });
  }

  get hasSnapshots(): boolean {
    return this.#snapshots > 0;
  }

  /** Whether this input would end a text that would then count as a secret, though its echo may be on its way. */
  awaitsEcho({ kind, value }: Typed): boolean {
    return kind === 'key' && value !== 'Backspace' && this.#isSecret(value);
  }

  /** Call it before the program gets the input. */
  enter(typed: Typed): void {
    this.#redraws.note(this.terminal.screen.frame());
    const question = this.#question();
    if (question) this.#answer(question, typed);
    else if (typed.kind === 'key') this.#press(typed.value);
    else this.#write(typed);
    this.#redraws.reset();
  }

  assertText(text: string): void {
    this.#flush();
    this.#catchUp();
    if (this.#steps.at(-1)?.args?.[0] !== text || !this.#steps.at(-1)?.text.endsWith('toShow'))
      this.#steps.push(toShow(text));
    this.#promptStart = undefined;
  }

  assertScreen(): void {
    this.#flush();
    this.#catchUp();
    this.#steps.push(call('await expect(terminal).toMatchScreen', `screen-${++this.#snapshots}`));
    this.#promptStart = undefined;
  }

  finish(): Code[] {
    this.#flush();
    const { exit } = this.terminal.record;
    // What an agent prints as it leaves is about the session: its id, its cost and its length.
    if (!exit || !this.cli) this.#catchUp();
    if (exit) {
      const how = exit.signal ? { signal: exit.signal } : { exitCode: exit.exitCode };
      this.#steps.push(call('await expect(terminal).toHaveExited', how));
    }
    return this.#steps.map((step) => {
      const text = this.#refinements.get(step)?.();
      return text ? toShow(text) : step;
    });
  }

  #write({ kind, value }: Typed): void {
    const isPaste = kind === 'paste';
    // A paste means something else than keys do to a program such as an editor.
    if (isPaste !== this.#draft.isPaste && !this.#takesLines()) this.#flush();
    if (!this.#draft.text) {
      this.#catchUp();
      this.#promptStart ??= this.#steps.length;
      this.#draft = { text: '', isPaste, after: this.terminal.mark() };
    }
    this.#draft.text += value;
    this.#draft.isPaste ||= isPaste;
  }

  #press(key: string): void {
    const { cli } = this;
    const { text } = this.#draft;
    if (text && key === 'Backspace' && (cli || !this.terminal.screen.modes.alternateScreen)) {
      this.#draft.text = [...text].slice(0, -1).join('');
      return;
    }
    const isWhole = !cli || this.#promptStart === this.#steps.length;
    if (text && key === 'Enter' && isWhole && this.#takesLines()) return this.#submit();

    if (text) this.#flush(key);
    else this.#catchUp();
    if (cli?.interrupt.includes(key) && this.#isWorking) return this.#interrupt();
    const start = this.#promptStart ?? this.#steps.length;
    this.#steps.push(act('press', key));
    this.#promptStart = EDITS.test(key) ? start : undefined;
    if (cli && key === 'Enter') this.#edited = { start, calls: this.#calls().length };
  }

  /** `submit` pastes its text, which only a line editor takes as if it were typed. */
  #takesLines(): boolean {
    return !!this.cli || !this.terminal.screen.modes.bracketedPaste;
  }

  #submit(): void {
    const isQuit = this.#draft.text.trim() === this.cli?.quit;
    this.#isWorking ||= !!this.cli && !/^\s*[/!]/.test(this.#draft.text);
    const text = this.#takeDraft('Enter');
    this.#steps.push(isQuit ? act('quit') : act('submit', text));
    this.#promptStart = undefined;
  }

  #interrupt(): void {
    // It presses all the keys that the CLI needs.
    if (this.#steps.at(-1)?.text === act('interrupt').text) return;
    const last = this.#calls().at(-1);
    if (last?.request) {
      const received = call('await expect(model).toHaveReceived', {
        user: last.request.user,
        turn: last.request.turn,
      });
      const [before, frame] = [`${this.#last.screen}\n${this.#last.echo}`, this.terminal.screen.frame()];
      this.interrupted.add(last);
      this.#steps.push(received);
      this.#refinements.set(received, () => last.reply && shownPart(textOf(last.reply), before, frame));
    }
    this.#steps.push(act('interrupt'));
  }

  #answer(question: string, typed: Typed): void {
    this.#flush();
    this.#nameEditedPrompt();
    const calls = this.#calls().length;
    const earlier = this.#dialog?.calls === calls ? this.#dialog : undefined;
    // The CLI has dropped the first key, or has yet to show that it took it.
    if (earlier?.isAnswered && earlier.text === question) return;
    const isFirstKey = !earlier || earlier.isAnswered;
    const method = this.#answerBy(typed.value);
    if (isFirstKey && method) this.#steps.push(act(method));
    else {
      if (isFirstKey) this.#steps.push(call('await expect(terminal.question()).toBeOnScreen'));
      this.#steps.push(act({ key: 'press', text: 'type', paste: 'paste' }[typed.kind], typed.value));
    }
    this.#dialog = { text: question, calls, isAnswered: !!method };
    this.#promptStart = undefined;
  }

  /** A choice may also have a key of its own on the screen, as in `1. Yes, proceed (y)`. */
  #answerBy(key: string): 'approve' | 'deny' | undefined {
    const { rows } = this.terminal.screen.frame();
    const picks = (choice: RegExp): boolean => {
      const row = rows.findLast((text) => choice.test(text)) ?? '';
      return choice.exec(row)?.[1] === key || row.includes(`(${key})`);
    };
    if (key === this.cli?.permission?.approve || picks(/\b(1)\. Yes\b/)) return 'approve';
    return key === this.cli?.permission?.deny || picks(/\b(\d)\. No\b/) ? 'deny' : undefined;
  }

  #flush(key?: string): void {
    const { text, isPaste } = this.#draft;
    if (text) this.#steps.push(act(isPaste ? 'paste' : 'type', this.#takeDraft(key)));
  }

  /** Text that the program has not shown is a secret. A few keys that no Enter follows are commands, as `q` is. */
  #isSecret(key: string | undefined): boolean {
    const { text, after } = this.#draft;
    if (!text.trim() || (text.length < SHORTEST_SECRET && key !== 'Enter')) return false;
    // In an editor, a command may lead straight into the text, as `i` does.
    const leads = !this.cli && this.terminal.screen.modes.alternateScreen ? [0, 1, 2] : [0];
    const echoes = leads
      .filter((lead) => lead === 0 || text.trim().length > 2 * lead)
      .map((lead) => echoOf(text.slice(lead)));
    return ![...echoes, ...(this.cli ? [STAND_IN] : [])].some(
      (sign) => this.terminal.locate(sign, { after }).count() > 0,
    );
  }

  /** `key` is the one that ends it. A secret is masked from here on. */
  #takeDraft(key: string | undefined): string | Code {
    const { text } = this.#draft;
    const isSecret = this.#isSecret(key);
    this.#draft = { text: '', isPaste: false };
    this.#last.echo = text.trim();
    if (!isSecret) return text;
    if (text.length >= SHORTEST_SECRET) this.terminal.timeline.secrets.add(text);
    return this.printer.secret(text);
  }

  /** Adds the waits for what has happened since the last step. */
  #catchUp(): void {
    const frame = this.terminal.screen.frame();
    this.#nameEditedPrompt();
    const { screen, echo } = this.#last;
    const calls = this.#calls();
    const fresh = calls.slice(this.#last.calls);
    if (this.cli && (this.#isWorking || fresh.length > 0)) {
      const isIdle = looksIdle(this.terminal, this.cli) && !this.#question();
      this.#isWorking = !isIdle || calls.some(({ endedAt }) => endedAt === undefined);
      if (this.#isWorking) return;
      const { reply, aborted } = fresh.at(-1) ?? {};
      const said = reply && !aborted && shownPart(textOf(reply), `${screen}\n${echo}`, frame);
      this.#steps.push(...(said ? [toShow(said)] : []), act('idle'));
    } else if (!this.cli || (this.#steps.length > 0 && this.#promptStart === undefined)) {
      // An agent's launch has waited until it takes input.
      const text = newText(screen, frame, echo, this.#redraws);
      if (text) this.#steps.push(toShow(text));
      // Keys that come before a program has drawn anything may be echoed twice, or dropped.
      else if (this.#steps.length === 0 && frame.text()) this.#steps.push(toShow(/\S/));
    }
    this.#last = { screen: frame.text(), echo: '', calls: calls.length };
  }

  /** A prompt that was edited, or taken from the history, is known once the model has got it. */
  #nameEditedPrompt(): void {
    const edited = this.#edited;
    this.#edited = undefined;
    const request = edited && this.#calls()[edited.calls]?.request;
    if (!edited || request?.turn !== 1 || request.compaction) return;
    this.#steps.splice(edited.start, Infinity, act('submit', request.user));
    this.#last.echo = request.user;
    this.#isWorking = true;
  }

  #calls(): ModelCall[] {
    return this.terminal.timeline.calls.filter(({ side, request }) => request && !side);
  }

  #question(): string | undefined {
    const pattern = this.cli?.permission?.question;
    return pattern && this.terminal.locate(pattern, {}).matches().at(-1)?.text;
  }
}
