// All runs of one case on one agent, and the verdict on them.
import type { RecordingPlace } from '../model/recordings/format.js';
import type { Trials } from '../scenario/trials.js';
import type { TrialVerdict } from '../scenario/trial-verdict.js';
import type { ArmName, EvalPlan } from './plan.js';
import { type Arm, armOf, differenceOf, type EvalResult, type GradedRun, type EvalRun } from './result.js';
import { runOnce } from './run.js';
import { missesOf } from './wording.js';

/** For the install, the script and each call of the judge. */
const TIME_PER_CHORE_MS = 120_000;

export interface Evaluation {
  plan: EvalPlan;
  /** The eval file. */
  file: string;
  trials: Trials;
  recording: RecordingPlace;
  threshold: number | undefined;
  onRun?: (arm: ArmName, status: TrialVerdict['status']) => void;
}

export type EvalScore = Pick<EvalResult, 'status' | 'reason' | 'skipped' | 'with' | 'without' | 'difference'>;

async function runArm(arm: ArmName, { plan, file, trials, recording, onRun }: Evaluation): Promise<Arm> {
  const chores = 2 + plan.graders.filter(({ type }) => type === 'llm').length;
  const timeoutMs = plan.task.timeoutMs + chores * TIME_PER_CHORE_MS;
  const graded: GradedRun[] = [];
  const verdicts = await trials.series(
    { label: arm, count: plan.runs, timeoutMs, recording, onVerdict: ({ status }) => onRun?.(arm, status) },
    async (scenario, index) => {
      const run = (graded[index] = await runOnce(plan, arm, file, scenario));
      if (run.score < 1) throw new Error(missesOf(run).join('\n'));
    },
  );
  return armOf(
    verdicts.map(
      ({ status, reason }, index): EvalRun => (status !== 'error' && graded[index]) || { error: reason },
    ),
  );
}

/** Each different line once, with how many runs had it. */
function tally(lines: string[]): string[] {
  const count = (line: string): number => lines.filter((one) => one === line).length;
  return [...new Set(lines)].slice(0, 5).map((line) => `${count(line)}× ${line}`);
}

export async function evaluate(evaluation: Evaluation): Promise<EvalScore> {
  const { plan, threshold } = evaluation;
  const own = await runArm('with', evaluation);
  const without = plan.arms.includes('without') ? await runArm('without', evaluation) : undefined;
  const difference = own.mean && without?.mean && differenceOf(own.mean, without.mean);
  const ended = (status: EvalScore['status'], lines: string[]): EvalScore => ({
    ...{ status, reason: lines.join('\n'), skipped: plan.skipped },
    ...{ with: own, without, difference },
  });

  const runs = [...own.runs, ...(without?.runs ?? [])];
  const errors = runs.flatMap((run) => ('error' in run ? run.error : []));
  if (errors.length > 0 || !own.mean)
    return ended('error', [`${errors.length} of ${runs.length} runs ended in an error.`, ...tally(errors)]);
  const { score } = own.mean;
  const byMajority = threshold === undefined && plan.task.kind === 'trigger';
  if (byMajority ? score > 0.5 : score >= (threshold ?? 1)) return ended('passed', []);
  return ended('failed', [
    `The score is ${score.toFixed(2)}, and it takes ${byMajority ? 'more than 0.5' : (threshold ?? 1)}.`,
    ...tally(own.runs.flatMap((run) => ('score' in run ? missesOf(run) : []))),
  ]);
}
