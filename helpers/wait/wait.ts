import { after, now } from './clock.js';

/** Tells waits that something they look at has changed. */
export class Signal {
  readonly #listeners = new Set<() => void>();

  get watched(): boolean {
    return this.#listeners.size > 0;
  }

  /** Returns the way to stop listening. */
  on(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  emit(): void {
    for (const listener of this.#listeners) listener();
  }
}

export interface Wait {
  holds(): boolean;
  /** The condition is checked again whenever one of these fires. */
  wakeOn: Signal[];
  /** True once nothing can change any more. The condition gets one last look. */
  isOver?(): boolean;
  /** In milliseconds; 0 waits without a limit, as in Playwright, and so does Infinity. */
  timeout: number;
  /** The condition counts only after it has held this long, or when the wait ends with it holding. */
  steadyMs?: number;
  /** For what gives no signal, such as a file. */
  pollMs?: number;
}

export type WaitEnd = 'held' | 'over' | 'timeout';

/** Whether a timeout limits anything. Node would fire a timer of more than 24 days at once. */
export function isLimit(timeout: number): boolean {
  return timeout > 0 && timeout < 2 ** 31;
}

/** When a timeout that starts now runs out, on the clock of `now()`. */
export function deadlineOf(timeout: number): number {
  return isLimit(timeout) ? now() + timeout : Infinity;
}

/** The one wait loop under every matcher. */
export function waitUntil(wait: Wait): Promise<WaitEnd> {
  return new Promise((resolve, reject) => {
    const stops: (() => void)[] = [];
    let steady: NodeJS.Timeout | undefined;
    let done = false;

    const finish = (): void => {
      done = true;
      clearTimeout(steady);
      for (const stop of stops) stop();
    };

    const verdict = (moment: 'change' | 'steady' | 'timeout'): WaitEnd | undefined => {
      const over = wait.isOver?.() ?? false;
      if (wait.holds()) {
        if (!wait.steadyMs || over || moment !== 'change') return 'held';
        steady ??= setTimeout(() => look('steady'), wait.steadyMs);
        return undefined;
      }
      clearTimeout(steady);
      steady = undefined;
      if (over) return 'over';
      return moment === 'timeout' ? 'timeout' : undefined;
    };

    const look = (moment: 'change' | 'steady' | 'timeout'): void => {
      try {
        const outcome = verdict(moment);
        if (!outcome) return;
        finish();
        resolve(outcome);
      } catch (error) {
        finish();
        reject(error instanceof Error ? error : new Error(String(error)));
      }
    };

    look('change');
    if (done) return;
    for (const signal of wait.wakeOn) stops.push(signal.on(() => look('change')));
    if (isLimit(wait.timeout)) stops.push(after(wait.timeout, () => look('timeout')));
    if (wait.pollMs) {
      const poll = setInterval(() => look('change'), wait.pollMs);
      stops.push(() => clearInterval(poll));
    }
  });
}
