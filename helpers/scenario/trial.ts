import { stripAnsi } from '../libraries/lazy.js';
import type { Access } from '../model/access.js';
import type { RecordingPlace } from '../model/recordings/format.js';
import type { ActionRunner } from '../timeline/action.js';
import { after } from '../wait/clock.js';
import { isLimit } from '../wait/wait.js';
import { endScenario } from './ending.js';
import type { Scenario } from './scenario.js';
import { type BodyOutcome, TrialError, type TrialVerdict, verdictOf } from './trial-verdict.js';

/** How a runner shows one trial. */
export interface TrialStage {
  runAction?: ActionRunner;
  /** Called while the trial's workspace still exists. */
  report?: (scenario: Scenario, verdict: TrialVerdict) => unknown;
}

export interface TrialRequest extends TrialStage {
  /** Names its workspace and its recording, such as `trial-3`. */
  name: string;
  /** What its recording is named after, if not that of the test. */
  recording?: RecordingPlace;
  timeoutMs: number;
  keepOnFailure: boolean;
  /** Whether the test has been skipped meanwhile. */
  isSkipped: () => boolean;
}

function withOwnRecording(access: Access, name: string, place?: RecordingPlace): Access {
  if (!('recording' in access) || !access.recording) return access;
  const file = (place ?? access.recording).file.replace(/(\.json)?$/, `.${name}.json`);
  return { ...access, recording: { ...access.recording, ...place, file } };
}

async function withinTime(work: () => unknown, timeoutMs: number): Promise<BodyOutcome> {
  let cancel: (() => void) | undefined;
  const limit = new Promise((_, reject) => {
    const late = (): void => reject(new TrialError(`The trial timed out after ${timeoutMs} ms (timeoutMs).`));
    if (isLimit(timeoutMs)) cancel = after(timeoutMs, late);
  });
  const [outcome] = await Promise.allSettled([Promise.race([Promise.resolve().then(work), limit])]);
  cancel?.();
  return outcome;
}

/** Runs `body` in a scenario of its own, under the budget of `parent`. It rejects only when the test is skipped. */
export async function runTrial(
  parent: Scenario,
  { name, recording, runAction, report, timeoutMs, keepOnFailure, isSkipped }: TrialRequest,
  body: (scenario: Scenario) => unknown,
): Promise<TrialVerdict> {
  const access = withOwnRecording(parent.plan.access, name, recording);
  const scenario = await parent.openBranch(name, access, runAction);
  // The end of the test, as by its timeout, waits for this.
  let endEarly = (): void => undefined;
  const testEnded = new Promise((_, reject) => {
    endEarly = () => reject(new TrialError('The test ended before the trial did.'));
  });

  const run = async (): Promise<TrialVerdict> => {
    const outcome = await withinTime(() => Promise.race([body(scenario), testEnded]), timeoutMs);
    if (outcome.status === 'rejected' && isSkipped()) {
      await endScenario(scenario, { status: 'skipped' });
      throw outcome.reason;
    }
    // What fails here fails again in `endScenario`, which reports it.
    await scenario.stop().catch(() => undefined);
    const { status, reason } = verdictOf(scenario, outcome);
    const verdict = { status, reason: stripAnsi(reason) };
    const { problems, kept } = await endScenario(scenario, {
      status: status === 'passed' ? 'passed' : 'failed',
      keepOnFailure,
      // Its doubts are those of the test.
      strict: false,
      reports: {
        // A miss is an answer too, and a replay must repeat it.
        'store the recording': () => status === 'failed' && scenario.keepRecordings(),
        'report the trial': () => report?.(scenario, verdict),
      },
    });
    if (kept) console.log(`The workspace of ${name} is kept: ${scenario.workspace.root}`);
    // A miss may well leave a rule unused, and an error leaves anything.
    if (status === 'passed')
      for (const doubt of scenario.timeline.doubts) parent.timeline.addDoubt(doubt.message, doubt);
    return status === 'error' || problems.length === 0
      ? verdict
      : { status: 'error', reason: problems.join('\n\n') };
  };

  const done = run();
  parent.timeline.beforeEnd.push(() => {
    endEarly();
    return Promise.allSettled([done, testEnded]);
  });
  return done;
}
