// What `fleetwright eval --json` prints, and how its figures come about.
import { pathFrom } from '../files/paths.js';
import type { Mode } from '../settings/settings.js';
import { rateOf } from '../text/rate.js';
import { type Eval, isTask, type Skipped, type Task } from './case.js';

/** Tokens and dollars are the agent's, without the judge's. */
export interface Figures {
  /** From 0 to 1: the weighted share of the graders that passed. */
  score: number;
  tokens: number;
  /** `null` for a model with no known price. */
  cost: number | null;
}

export interface GradedRun extends Figures {
  /** Set when the agent was stopped. */
  endedBy?: 'skill' | 'max_turns' | 'mock';
  graders: {
    name: string;
    weight: number;
    scored: boolean;
    /** The case fails with it, whatever the score. */
    decides?: true;
    passed: boolean;
    reason: string;
  }[];
}

export const isRuledOut = ({ graders }: GradedRun): boolean =>
  graders.some(({ decides, passed }) => decides && !passed);

export const hasPassed = (run: GradedRun): boolean => run.score === 1 && !isRuledOut(run);

export type EvalRun = GradedRun | { error: string };

/** The runs with the plugin, or those without. */
export interface Arm {
  /** Of the graded runs. It is missing when there are none. */
  mean?: Figures;
  /** The runs with a score of 1 that no grader has ruled out. */
  passed: number;
  failed: number;
  errors: number;
  /** Wilson's, for the share that passed. */
  interval: [number, number];
  runs: EvalRun[];
}

export interface EvalResult {
  /** `null` under `mock`, when no agent is installed. */
  agent: string | null;
  name: string;
  file: string;
  line: number;
  kind: Task['kind'] | null;
  /** `valid` is the most that `mock` can say. */
  status: 'passed' | 'failed' | 'error' | 'broken' | 'skipped' | 'valid';
  reason: string;
  skipped: Skipped[];
  with?: Arm;
  without?: Arm;
  difference?: Figures;
}

/** The means of the cases that have both arms. */
export interface Comparison {
  cases: number;
  with: Figures;
  without: Figures;
  difference: Figures;
}

export interface EvalReport {
  version: 1;
  /** A signal stopped the command. The cases that it had not finished are skipped. */
  interrupted?: true;
  mode: Mode;
  /** How many runs of an agent were planned, or under `mock` would be. */
  runs: number;
  cases: EvalResult[];
  agents: Record<string, Comparison>;
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
/** Takes away what the order of a sum has left. */
export const round = (value: number): number => Number(value.toFixed(9)) + 0;

function combine(all: Figures[], into: (values: number[]) => number): Figures {
  const costs = all.flatMap(({ cost }) => cost ?? []);
  return {
    score: round(into(all.map(({ score }) => score))),
    tokens: round(into(all.map(({ tokens }) => tokens))),
    cost: costs.length === all.length ? round(into(costs)) : null,
  };
}

const meanOf = (all: Figures[]): Figures => combine(all, (values) => sum(values) / values.length);

export const differenceOf = (one: Figures, other: Figures): Figures =>
  combine([one, other], ([first = 0, second = 0]) => first - second);

export function armOf(runs: EvalRun[]): Arm {
  const graded = runs.filter((run) => 'score' in run);
  const passed = graded.filter(hasPassed).length;
  return {
    mean: graded.length > 0 ? meanOf(graded) : undefined,
    passed,
    failed: graded.length - passed,
    errors: runs.length - graded.length,
    interval: rateOf(passed, graded.length).interval,
    runs,
  };
}

export function compare(results: EvalResult[]): Comparison | undefined {
  const pairs = results.flatMap((one) =>
    one.with?.mean && one.without?.mean ? { with: one.with.mean, without: one.without.mean } : [],
  );
  if (pairs.length === 0) return undefined;
  const means = {
    with: meanOf(pairs.map((pair) => pair.with)),
    without: meanOf(pairs.map((pair) => pair.without)),
  };
  return { cases: pairs.length, ...means, difference: differenceOf(means.with, means.without) };
}

/** All of a result that needs no run. `dir` is what its file's path starts at. */
export function headOf(
  { name, file, line, task }: Eval,
  agent: string | null,
  dir: string,
): Pick<EvalResult, 'agent' | 'name' | 'file' | 'line' | 'kind'> {
  const kind = isTask(task) ? task.kind : null;
  return { agent, name, file: pathFrom(dir, file), line, kind };
}
