import type { ModelCall } from '../protocols/conversation.js';
import { messageOf } from '../text/json.js';
import type { Secrets } from '../text/secrets.js';
import { isLimit, type WaitEnd, Signal, type Wait, waitUntil } from '../wait/wait.js';
import { type Action, type ActionRecord, type ActionRunner, shownArguments } from './action.js';
import { WatchedPromise } from './awaited.js';
import { type CallSite, callSite, laterCallSite } from './call-site.js';
import type { TimedAttempt } from './connection-attempt.js';
import { describeCrash } from './crash.js';
import { hasBlocked, type HookRun } from './hook-run.js';
import type { ProgramRecord } from './program-record.js';
import type { ServedMcp } from './served-mcp.js';

/** A failure that nobody was awaiting, such as an unmatched request. It fails the test at the end. */
interface Problem {
  message: string;
  /** The test has already got it as an error, and may have caught it. */
  raised: boolean;
}

/** A sign that a test checks less than it seems to. It may be deliberate, so `strict: false` makes it a warning. */
export interface Doubt {
  message: string;
  /** The test's line that it is about, where that is known. */
  site: CallSite | undefined;
}

interface ActionEntry extends Pick<ActionRecord, 'startedAt' | 'endedAt' | 'error'> {
  action: Action;
  site: () => CallSite | undefined;
  promise?: { awaited: boolean };
}

/** After a problem the test cannot pass. This is the time that a program gets to show what it makes of it. */
export const AFTER_A_PROBLEM_MS = 1000;

/**
 * All that happened in one test. Error messages, attachments and the trace are views of it. Times are on the
 * `performance.now()` clock.
 */
export class Timeline {
  readonly secrets: Secrets;
  readonly startedAt = performance.now();
  readonly programs: ProgramRecord[] = [];
  readonly calls: ModelCall[] = [];
  /** Complete once the scenario has stopped. */
  readonly hookRuns: HookRun[] = [];
  /** What went to the proxy of the `network` option. */
  readonly connections: TimedAttempt[] = [];
  /** Each adds what one agent's hooks have noted since it was last called to `hookRuns`. */
  readonly hookReaders: (() => unknown)[] = [];
  /** The names of the MCP servers that the test has set up or scripted a call of. */
  readonly mcpServers = new Set<string>();
  /** The scripted ones among them. */
  readonly servedMcp = new Map<string, ServedMcp>();
  readonly problems: Problem[] = [];
  /** Complete once the scenario has stopped. */
  readonly doubts: Doubt[] = [];
  /** Fires on a model call, an exit, a problem and the end of the test. */
  readonly changed = new Signal();
  /** What was started and must be wound down in good order, before the rest is killed. The last comes first. */
  readonly beforeEnd: (() => unknown)[] = [];
  ended = false;
  /** The runner has ended the test, at its timeout or on a signal. */
  isCutOff = false;

  readonly #actions: ActionEntry[] = [];
  readonly #nameCounts = new Map<string, number>();
  readonly #knownDoubts = new Set<string>();

  constructor(
    secrets: Secrets,
    private readonly runAction: ActionRunner = (_action, body) => body(),
    private readonly expectTimeout?: number,
  ) {
    this.secrets = secrets;
  }

  /** An empty timeline with the same secrets and patience, as for a trial. */
  branch(runAction?: ActionRunner): Timeline {
    return new Timeline(this.secrets, runAction, this.expectTimeout);
  }

  /** What the test did and waited for, in the order in which it began. */
  get actions(): ActionRecord[] {
    const { secrets } = this;
    // Masked now, since a value may have been marked as secret after it was used.
    return this.#actions.map(({ action: { method, args, title, program }, startedAt, endedAt, error }) => ({
      method,
      args: shownArguments(args, secrets),
      title: secrets.mask(title),
      program: program?.name,
      startedAt,
      endedAt,
      ...(error !== undefined && { error: secrets.mask(error) }),
    }));
  }

  /**
   * Runs `body` as an action, and masks what it throws. Hand the promise to the test as it is, so that a missing
   * await shows. `failureOf` is for an action that fails without throwing, as a matcher does.
   */
  act<T>(action: Action, body: () => Promise<T>, failureOf?: (result: T) => string | undefined): Promise<T> {
    action.title = this.secrets.mask(action.title);
    const entry: ActionEntry = { action, site: laterCallSite(), startedAt: performance.now() };
    this.#actions.push(entry);
    const done = this.runAction(action, async () => {
      try {
        const result = await body();
        entry.error = failureOf?.(result);
        return result;
      } catch (thrown) {
        entry.error = messageOf(thrown);
        throw this.secrets.maskError(thrown);
      } finally {
        entry.endedAt = performance.now();
      }
    });
    return (entry.promise = new WatchedPromise<T>((resolve, reject) => void done.then(resolve, reject)));
  }

  /** The default timeout of a wait outside `expect`: its own, or the runner's `expect.timeout` if longer. */
  patience(ownMs: number): number {
    const { expectTimeout = ownMs } = this;
    return isLimit(expectTimeout) ? Math.max(ownMs, expectTimeout) : 0;
  }

  /** A wait of the test. It is also over when the test has ended, and soon after a problem. */
  async wait(wait: Wait): Promise<WaitEnd> {
    let timer: NodeJS.Timeout | undefined;
    let hopeless = false;
    const isOver = (): boolean => {
      if (this.problems.length > 0) {
        timer ??= setTimeout(() => {
          hopeless = true;
          this.changed.emit();
        }, AFTER_A_PROBLEM_MS);
      }
      return this.ended || hopeless || !!wait.isOver?.();
    };
    try {
      return await waitUntil({ ...wait, wakeOn: [...wait.wakeOn, this.changed], isOver });
    } finally {
      clearTimeout(timer);
    }
  }

  /** Why a `wait` ended without its condition, when its own `isOver` was not the cause. */
  reason(outcome: WaitEnd, timeout: number): string {
    if (outcome === 'timeout') return `timed out after ${timeout} ms`;
    return this.ended ? 'the test ended' : 'it stopped waiting, since the test has failed already';
  }

  addProgram(record: ProgramRecord): ProgramRecord {
    const count = (this.#nameCounts.get(record.name) ?? 0) + 1;
    this.#nameCounts.set(record.name, count);
    if (count > 1) record.name += ` #${count}`;
    this.programs.push(record);
    return record;
  }

  addProblem(message: string): Problem {
    const masked = this.secrets.mask(message);
    const known = this.problems.find((problem) => problem.message === masked);
    if (known) return known;
    const problem = { message: masked, raised: false };
    this.problems.push(problem);
    this.changed.emit();
    return problem;
  }

  /** For a problem that the test has come to await after all. It no longer cuts waits short. */
  withdrawProblem(problem: Problem): void {
    const index = this.problems.indexOf(problem);
    if (index >= 0) this.problems.splice(index, 1);
  }

  /** Without `at`, the doubt is about the test's line that is calling. */
  addDoubt(message: string, at: { site?: CallSite } = { site: callSite() }): void {
    const doubt = { message: this.secrets.mask(message), site: at.site };
    const key = JSON.stringify(doubt);
    if (!this.#knownDoubts.has(key)) this.doubts.push(doubt);
    this.#knownDoubts.add(key);
  }

  /** The payloads of the prompts that a hook has kept from the model. */
  blockedPrompts(): HookRun['input'][] {
    for (const read of this.hookReaders) read();
    return this.hookRuns.filter((run) => run.event === 'prompt' && hasBlocked(run)).map(({ input }) => input);
  }

  /** The problems that the test has not been told of, as paragraphs. */
  openProblems(): string[] {
    return this.problems.filter((problem) => !problem.raised).map((problem) => problem.message);
  }

  /** A failure's paragraphs, followed by the open problems, which are its likeliest cause. */
  explain(...paragraphs: string[]): string {
    return this.secrets.mask([...paragraphs, ...this.openProblems()].filter(Boolean).join('\n\n'));
  }

  /** Call it when the test's body is over, before anything is stopped. */
  doubtOpenActions(): void {
    for (const { action, site, promise, endedAt } of this.#actions) {
      if (action.staysOpen || (promise?.awaited && (endedAt !== undefined || this.isCutOff))) continue;
      const sign = endedAt === undefined ? 'was still under way when the test ended' : 'was never waited for';
      this.addDoubt(`"${action.title}" ${sign}. Is an await missing?`, { site: site() });
    }
  }

  /** Call it when all programs have ended. */
  doubtCrashes(): void {
    for (const program of this.programs) {
      const crash = describeCrash(program);
      if (crash) this.addDoubt(crash, program);
    }
  }

  end(): void {
    this.ended = true;
    for (const program of this.programs) program.cutShort ??= !program.exit;
    this.changed.emit();
  }
}
