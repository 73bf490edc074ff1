// All runs of one case on one agent, and the verdict on them.
import type { RecordingPlace } from '../model/recordings/format.js';
import type { Trials } from '../scenario/trials.js';
import type { TrialVerdict } from '../scenario/trial-verdict.js';
import { distinct } from '../text/json.js';
import type { Skipped } from './case.js';
import { type ArmName, type EvalPlan, NO_GRADER } from './plan.js';
import { Draft, whyMixed } from './recordings.js';
import {
  type Arm,
  armOf,
  differenceOf,
  type EvalResult,
  type EvalRun,
  hasPassed,
  isRuledOut,
  round,
} from './result.js';
import { type Outcome, runOnce } from './run.js';
import { missesOf } from './wording.js';

/** For the install, the script and each call of the judge. */
const TIME_PER_CHORE_MS = 120_000;

export interface Evaluation {
  plan: EvalPlan;
  /** The eval file. */
  file: string;
  trials: Trials;
  recording: RecordingPlace;
  /** What is done with it. */
  use: 'record' | 'replay' | undefined;
  threshold: number | undefined;
  onRun?: (arm: ArmName, status: TrialVerdict['status']) => void;
}

export type EvalScore = Pick<EvalResult, 'status' | 'reason' | 'skipped' | 'with' | 'without' | 'difference'>;

async function runArm(
  arm: ArmName,
  { plan, file, trials, recording, onRun }: Evaluation,
): Promise<{ arm: Arm; skipped: Skipped[] }> {
  const chores = 2 + plan.graders.filter(({ type }) => type === 'llm').length;
  const timeoutMs = plan.task.timeoutMs + chores * TIME_PER_CHORE_MS;
  const outcomes: Outcome[] = [];
  const verdicts = await trials.series(
    {
      label: arm,
      count: plan.runs[arm],
      timeoutMs,
      recording,
      onVerdict: ({ status }) => onRun?.(arm, status),
    },
    async (scenario, index) => {
      const { run } = (outcomes[index] = await runOnce(plan, arm, file, scenario));
      if (run && !hasPassed(run)) throw new Error(missesOf(run).join('\n'));
    },
  );
  const runs = verdicts.flatMap(({ status, reason }, index): EvalRun | [] =>
    status === 'error' || !outcomes[index] ? { error: reason } : (outcomes[index].run ?? []),
  );
  return { arm: armOf(runs), skipped: outcomes.flatMap(({ skipped }) => skipped) };
}

/** Each different line once, with how many runs had it. */
function tally(lines: string[]): string[] {
  const count = (line: string): number => lines.filter((one) => one === line).length;
  return [...new Set(lines)].slice(0, 5).map((line) => `${count(line)}× ${line}`);
}

/** Why the runs with the plugin are not good enough. */
function shortfallOf({ runs }: Arm, score: number, { plan, threshold }: Evaluation): string | undefined {
  const byMajority = threshold === undefined && plan.task.kind === 'trigger';
  const least = threshold ?? 1;
  if (byMajority ? score <= 0.5 : score < least)
    return `The score is ${score.toFixed(2)}, and it takes ${byMajority ? 'more than 0.5' : least}.`;
  const right = runs.filter((run) => 'score' in run && !isRuledOut(run)).length;
  if (round(right / runs.length) >= least) return undefined;
  return `The skill was loaded or left alone as the entry says in ${right} of ${runs.length} runs, and it takes a share of ${least}.`;
}

async function runArms(evaluation: Evaluation): Promise<EvalScore> {
  const { plan } = evaluation;
  const { arm: own, skipped } = await runArm('with', evaluation);
  const allSkipped = distinct([...plan.skipped, ...skipped]);
  const without = plan.arms.includes('without') ? (await runArm('without', evaluation)).arm : undefined;
  const difference = own.mean && without?.mean && differenceOf(own.mean, without.mean);
  const ended = (status: EvalScore['status'], lines: string[]): EvalScore => ({
    ...{ status, reason: lines.join('\n'), skipped: allSkipped },
    ...{ with: own, without, difference },
  });

  const runs = [...own.runs, ...(without?.runs ?? [])];
  const errors = runs.flatMap((run) => ('error' in run ? run.error : []));
  if (errors.length > 0)
    return ended('error', [`${errors.length} of ${runs.length} runs ended in an error.`, ...tally(errors)]);
  if (!own.mean) return ended('skipped', [NO_GRADER]);
  const shortfall = shortfallOf(own, own.mean.score, evaluation);
  if (!shortfall) return ended('passed', []);
  return ended('failed', [
    shortfall,
    ...tally(own.runs.flatMap((run) => ('score' in run ? missesOf(run) : []))),
  ]);
}

export async function evaluate(evaluation: Evaluation): Promise<EvalScore> {
  const { plan, recording, use } = evaluation;
  const mixed = use === 'replay' && whyMixed(recording, plan.arms);
  if (mixed) return { status: 'error', reason: mixed, skipped: plan.skipped };
  if (use !== 'record') return runArms(evaluation);

  const draft = new Draft(recording, plan);
  const score = await runArms({ ...evaluation, recording: draft.place }).catch((error: unknown) => {
    draft.settle();
    throw error;
  });
  const note = draft.settle();
  if (!note) return score;
  return { ...score, status: 'error', reason: `${score.reason}\n${note}`.trim() };
}
