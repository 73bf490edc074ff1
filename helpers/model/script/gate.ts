import { checkOptions, rejecting, WAIT_OPTIONS } from '../../text/check.js';
import type { Timeline } from '../../timeline/timeline.js';
import { Signal, waitUntil } from '../../wait/wait.js';

/** Long enough for an agent CLI to start and send its first request on a busy machine. */
const WAIT_TIMEOUT_MS = 30_000;

/** Holds an answer until the test opens it. It takes the place of a sleep. */
export class Gate {
  readonly #timeline: Timeline;
  readonly #changed = new Signal();
  #open = false;
  #reached = false;
  #abandoned = false;

  /** @internal */
  constructor(timeline: Timeline) {
    this.#timeline = timeline;
  }

  /** Waits until an answer has come as far as the gate. */
  reached(options: { timeout?: number } = {}): Promise<void> {
    return this.#wait('reached', 'Wait for an answer to reach the gate', () => this.#reached, options);
  }

  /** Waits until a client has hung up while it was held here. */
  abandoned(options: { timeout?: number } = {}): Promise<void> {
    return this.#wait(
      'abandoned',
      'Wait for the client at the gate to hang up',
      () => this.#abandoned,
      options,
    );
  }

  /** Lets the held answers go on, and later ones pass. */
  open(): void {
    this.#open = true;
    this.#changed.emit();
  }

  /** Resolves when the gate is open or the client has gone. The gateway calls it. @internal */
  async pass(hungUp: AbortSignal): Promise<void> {
    const onAbort = (): void => {
      this.#abandoned = true;
      this.#changed.emit();
    };
    hungUp.addEventListener('abort', onAbort);
    this.#reached = true;
    this.#changed.emit();
    await waitUntil({ holds: () => this.#open || hungUp.aborted, wakeOn: [this.#changed], timeout: 0 });
    hungUp.removeEventListener('abort', onAbort);
  }

  #wait(method: string, title: string, holds: () => boolean, options: { timeout?: number }): Promise<void> {
    const timeline = this.#timeline;
    return rejecting(() => {
      checkOptions(`gate.${method}()`, options, WAIT_OPTIONS, timeline);
      const { timeout = timeline.patience(WAIT_TIMEOUT_MS) } = options;
      return timeline.act({ title, method: `gate.${method}`, args: [options] }, async () => {
        const outcome = await timeline.wait({ holds, wakeOn: [this.#changed], timeout });
        if (outcome !== 'held')
          throw new Error(timeline.explain(`${title} failed: ${timeline.reason(outcome, timeout)}`));
      });
    });
  }
}
