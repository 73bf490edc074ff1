import type { ModelCall } from '../protocols/conversation.js';
import { messageOf } from '../text/json.js';
import type { Secrets } from '../text/secrets.js';
import { Signal } from '../wait/wait.js';
import { type Action, type ActionRecord, type ActionRunner, shownArguments } from './action.js';
import type { ProgramRecord } from './program-record.js';

/** A failure that nobody was awaiting, such as an unmatched request. It fails the test at the end. */
export interface Problem {
  message: string;
  /** The test has already got it as an error, and may have caught it. */
  raised: boolean;
}

/** All that happened in one test. Error messages, attachments and the trace are views of it. Times are on the `performance.now()` clock. */
export class Timeline {
  readonly startedAt = performance.now();
  readonly programs: ProgramRecord[] = [];
  readonly calls: ModelCall[] = [];
  readonly problems: Problem[] = [];
  /** Fires on a model call, an exit and the end of the test. @internal */
  readonly changed = new Signal();
  /** What was started and must be wound down in good order, before the rest is killed. The last comes first. @internal */
  readonly beforeEnd: (() => unknown)[] = [];
  ended = false;
  readonly #actions: ({ action: Action } & Pick<ActionRecord, 'startedAt' | 'endedAt' | 'error'>)[] = [];

  readonly secrets: Secrets;

  /** @internal */
  constructor(
    secrets: Secrets,
    private readonly runAction: ActionRunner = (_action, body) => body(),
  ) {
    this.secrets = secrets;
  }

  /** What the test did and waited for, in the order in which it began. */
  get actions(): ActionRecord[] {
    const { secrets } = this;
    // Masked now, since a value may have been marked as secret after it was used.
    return this.#actions.map(({ action: { method, args, title, program }, error, ...times }) => ({
      method,
      args: shownArguments(args, secrets),
      title: secrets.mask(title),
      program: program?.name,
      ...times,
      ...(error !== undefined && { error: secrets.mask(error) }),
    }));
  }

  /** Runs `body` as an action. `failureOf` is for one that fails without throwing, as a matcher does. @internal */
  act<T>(action: Action, body: () => Promise<T>, failureOf?: (result: T) => string | undefined): Promise<T> {
    action.title = this.secrets.mask(action.title);
    const entry = { action, startedAt: performance.now() };
    this.#actions.push(entry);
    return this.runAction(action, async () => {
      let error: string | undefined;
      try {
        const result = await body();
        error = failureOf?.(result);
        return result;
      } catch (thrown) {
        error = messageOf(thrown);
        throw thrown;
      } finally {
        Object.assign(entry, { endedAt: performance.now(), error });
      }
    });
  }

  /** @internal */
  addProgram(record: ProgramRecord): ProgramRecord {
    const base = record.name;
    for (let count = 2; this.programs.some((other) => other.name === record.name); count++) {
      record.name = `${base} #${count}`;
    }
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

  /** The problems that the test has not been told of, as paragraphs. */
  openProblems(): string[] {
    return this.problems.filter((problem) => !problem.raised).map((problem) => problem.message);
  }

  /** A failure's paragraphs, followed by the open problems, which are its likeliest cause. */
  explain(...paragraphs: string[]): string {
    return this.secrets.mask([...paragraphs, ...this.openProblems()].filter(Boolean).join('\n\n'));
  }

  /** @internal */
  end(): void {
    this.ended = true;
    for (const program of this.programs) program.cutShort ??= !program.exit;
    this.changed.emit();
  }
}
