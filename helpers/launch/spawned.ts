import type { Readable, Writable } from 'node:stream';
import { KEEP_OPEN, startPiped } from '../spawn/piped.js';
import { messageOf } from '../text/json.js';
import type { Action } from '../timeline/action.js';
import { WatchedPromise } from '../timeline/awaited.js';
import type { Capture } from '../timeline/capture.js';
import type { Timeline } from '../timeline/timeline.js';
import { waitUntil } from '../wait/wait.js';
import type { SpawnOptions } from './options.js';
import { resultOrError, type RunResult } from './result.js';
import { inputStream, outputStream } from './streams.js';
import { type Prepared, supervise } from './supervise.js';

/** A running program that the test talks to. If it is still running when the test ends, it is ended then. */
export interface SpawnedProgram {
  /** Its standard input. What is written after it has exited is dropped. */
  readonly stdin: Writable;
  /** Its standard output from the first byte, with no secret masked. It need not be read. */
  readonly stdout: Readable;
  /** What `run` would give. A `RunError` that nothing awaits fails the test at its end. */
  readonly exited: Promise<RunResult>;
}

interface ConversationParts {
  timeline: Timeline;
  action: Action;
  /** Gets what the test writes. */
  input: Capture;
  testDir: string;
}

/** The wait for the exit of a program that has been killed. */
const LAST_EXIT_MS = 2000;

export function startConversation(
  prepared: Prepared,
  options: SpawnOptions,
  { timeline, action, input, testDir }: ConversationParts,
): SpawnedProgram {
  const { record, tree } = prepared.start;
  const piped = startPiped(prepared.start, KEEP_OPEN);
  const ending = supervise(prepared, piped.exited, options);

  /** `exited` is how the test hears of a failure. Until it waits for that, the failure is a problem. */
  const holdAsProblems = (messages: string[]): void => {
    if (exited.awaited) return;
    // The name keeps apart the like failures of two programs, of which the test may await just one.
    const note = `Nothing awaited \`exited\` of ${record.name}.`;
    const problems = messages.map((message) => timeline.addProblem(`${message}\n${note}`));
    exited.onAwaited = () => problems.splice(0).forEach((problem) => timeline.withdrawProblem(problem));
  };
  const outcome = ending.then(
    ({ faults, ...rest }) => {
      const messages = faults.map(({ message }) => message);
      if (record.cutShort) {
        // The test is over, so nothing that waits for `exited` could still fail it.
        for (const message of messages) timeline.addProblem(message);
        return resultOrError({ record, timeline, tree }, { ...rest, faults: [] }, testDir);
      }
      try {
        return resultOrError({ record, timeline, tree }, { ...rest, faults }, testDir);
      } finally {
        // Afterwards, since the error lists the open problems, and would have these twice.
        holdAsProblems(messages);
      }
    },
    (error: unknown) => {
      holdAsProblems([messageOf(error)]);
      throw error;
    },
  );
  let isSettled = false;
  const noteSettled = (): void => {
    isSettled = true;
    timeline.changed.emit();
  };
  void outcome.then(noteSettled, noteSettled);

  const step = timeline.act(action, () => outcome);
  const exited = new WatchedPromise<RunResult>((resolve, reject) => void step.then(resolve, reject));

  // What it has spent must be known before the test is judged.
  timeline.beforeEnd.push(async () => {
    if (!record.exit && piped.pid) {
      record.cutShort = true;
      await tree.end();
    }
    await waitUntil({ holds: () => isSettled, wakeOn: [timeline.changed], timeout: LAST_EXIT_MS });
  });

  return {
    stdin: inputStream(piped, input),
    stdout: outputStream(piped, record),
    exited: exited.mayGoUnawaited(),
  };
}
