import { messageOf } from '../text/json.js';

/** The steps of a teardown. One that throws is noted, and the rest are still done. */
export class Chores {
  /** What went wrong, in order. */
  readonly failures: string[] = [];

  /** `what` completes "Could not …". Resolves to `undefined` when the work threw. */
  async do<T>(what: string, work: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      if (error instanceof ChoresError) this.failures.push(...error.failures);
      else this.failures.push(`Could not ${what}: ${messageOf(error)}`);
      return undefined;
    }
  }

  /** Throws all that went wrong. */
  finish(): void {
    if (this.failures.length > 0) throw new ChoresError(this.failures);
  }
}

class ChoresError extends Error {
  constructor(readonly failures: string[]) {
    super(failures.join('\n\n'));
  }
}
