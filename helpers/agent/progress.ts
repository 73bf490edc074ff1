import { endsRetries } from '../model/gateway/fault.js';
import type { ModelCall } from '../protocols/conversation.js';
import type { TerminalLocator } from '../terminal/locator.js';
import type { Terminal } from '../terminal/terminal.js';

/**
 * How far an agent CLI is with its last prompt, as its model calls tell. The screen alone cannot: it lags behind
 * the work, so a CLI may look idle after it has sent its first request.
 */
export class Progress {
  readonly #terminal: Terminal;
  readonly #busy: RegExp | undefined;
  /** How many of its calls came before the last prompt, denial or interrupt. */
  #earlier = 0;
  #prompted = false;
  /** Set from a prompt until the screen has looked busy. */
  #stopWatching: (() => void) | undefined;
  /** While a compaction is expected: what comes onto the screen at its end, and that of an earlier one. */
  #compacted: { anew: TerminalLocator; earlier: TerminalLocator | undefined } | undefined;

  constructor(terminal: Terminal, busy: RegExp | undefined) {
    this.#terminal = terminal;
    this.#busy = busy;
  }

  /** This CLI's requests for an answer. */
  calls(): ModelCall[] {
    const { timeline, record } = this.#terminal;
    return timeline.calls.filter((call) => call.program === record.name && !call.side);
  }

  isAnswerUnderWay(): boolean {
    return this.calls().some((call) => call.endedAt === undefined);
  }

  /** A prompt is about to be entered. */
  begin(): void {
    this.drop();
    this.#prompted = true;
    this.#watch();
  }

  /** The command that compacts is about to be entered. */
  beginCompaction(done: RegExp): void {
    this.drop();
    const shown = this.#terminal.locate(done, {});
    this.#compacted = {
      anew: shown.with({ after: this.#terminal.mark() }),
      earlier: shown.count() > 0 ? shown : undefined,
    };
    this.#watch();
  }

  get isCompacting(): boolean {
    return !!this.#compacted;
  }

  /** Nothing more is expected of the calls so far. */
  drop(): void {
    this.#earlier = this.calls().length;
    this.#prompted = false;
    this.#compacted = undefined;
    this.#unwatch();
  }

  /** Why there is more to come, or `undefined` when the work is done. */
  outstanding(): string | undefined {
    if (this.isAnswerUnderWay()) return "the model's answer is still under way";
    const last = this.calls().slice(this.#earlier).at(-1);
    if (this.#compacted) {
      // A redraw can bring back the end of an earlier one. On a login no call is seen at all.
      if (!last && this.#earlier > 0) return 'it has not asked the model for a summary';
      const { anew, earlier } = this.#compacted;
      if (anew.count() > 0) return undefined;
      // The same text in the same place is not new, so a screen that has looked busy since must do.
      if (earlier?.count() && !this.#stopWatching && !last?.error) return undefined;
      return `the provider's cli.compact.done, ${String(anew.pattern)}, has not come onto the screen`;
    }
    if (!last) return this.#prompted ? 'it has not called the model since the prompt' : undefined;
    const tools = last.reply?.toolCalls.map(({ name }) => name) ?? [];
    if (tools.length > 0) return `it has not sent the result of ${tools.join(' and ')}`;
    if (last.error && !endsRetries(last.status)) return 'it has not tried its failed model call again';
    return this.#stopWatching && 'it has not looked busy since the prompt';
  }

  #watch(): void {
    if (!this.#busy) return;
    const hint = this.#terminal.getByText(this.#busy);
    this.#stopWatching = this.#terminal.screen.changed.on(() => {
      if (hint.count() > 0) this.#unwatch();
    });
  }

  #unwatch(): void {
    this.#stopWatching?.();
    this.#stopWatching = undefined;
  }
}
