import type { ModelCall } from '../protocols/conversation.js';
import type { Exit } from '../process/exit.js';
import type { Frame } from '../screen/frame.js';
import type { Match } from '../screen/search.js';
import { Signal } from '../wait/wait.js';
import type { Capture } from './capture.js';
import type { Secrets } from '../text/secrets.js';

/** One started program. Times here and below are on the `performance.now()` clock. */
export interface ProgramRecord {
  /** Unique within the test: `claude`, then `claude #2`. */
  name: string;
  commandLine: string;
  startedAt: number;
  /** Standard output; for a terminal, all that it printed. */
  stdout: Capture;
  stderr: Capture;
  exit?: Exit;
  /** It was still running when the test ended, so its exit is our doing. */
  cutShort?: boolean;
  /** A slice of a server that other tests use too. */
  shared?: boolean;
  terminal?: {
    input: Capture;
    /** The size at launch, then each resize. */
    sizes: { time: number; cols: number; rows: number }[];
    frame(): Frame;
  };
}

/** Something that the test did to a program, or waited for. */
export interface Action {
  title: string;
  /** The program it concerns; a start fills this in once there is one. */
  program?: ProgramRecord;
  /** It starts its program, so there is nothing to show before it. */
  starts?: boolean;
  /** It is the work of a matcher, which the runner shows as a step by itself. */
  isAssertion?: boolean;
  /** The text on the screen that it is about. */
  find?: () => Match[];
}

/** Lets a test runner show actions as its own steps. */
export type ActionRunner = <T>(action: Action, body: () => Promise<T>) => Promise<T>;

/** A failure that nobody was awaiting, such as an unmatched request. It fails the test at the end. */
export interface Problem {
  message: string;
  /** The test has already got it as an error, and may have caught it. */
  raised: boolean;
}

/** All that happened in one test. Error messages, attachments and the trace are views of it. */
export class Timeline {
  readonly startedAt = performance.now();
  readonly programs: ProgramRecord[] = [];
  readonly calls: ModelCall[] = [];
  readonly problems: Problem[] = [];
  /** Fires on a model call, an exit and the end of the test. */
  readonly changed = new Signal();
  /** What was started and must be wound down in good order, before the rest is killed. The last comes first. */
  readonly beforeEnd: (() => unknown)[] = [];
  ended = false;

  constructor(
    readonly secrets: Secrets,
    private readonly runAction: ActionRunner = (_action, body) => body(),
  ) {}

  act<T>(action: Action, body: () => Promise<T>): Promise<T> {
    action.title = this.secrets.mask(action.title);
    return this.runAction(action, body);
  }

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

  end(): void {
    this.ended = true;
    for (const program of this.programs) program.cutShort ??= !program.exit;
    this.changed.emit();
  }
}
