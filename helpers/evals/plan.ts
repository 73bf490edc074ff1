// What of a case carries over to one agent. It starts nothing.
import path from 'node:path';
import { pathFrom } from '../files/paths.js';
import { findPlugins } from '../plugin/find.js';
import { recordingFile } from '../model/recordings/place.js';
import type { Provider } from '../providers/provider.js';
import { labelOf } from '../providers/registry.js';
import { is, kind, type Shape } from '../text/check.js';
import { toolLack } from './calls.js';
import { type Eval, type Grader, RECORDINGS, type Skipped, type Suite, type Task } from './case.js';

/** What `evalCases` takes. */
export interface EvalOptions {
  /** How often each case runs. By default what its file says, or 3. */
  runs?: number;
  /** The least score that passes, from 0 to 1. By default 1, and for a trigger more than half. */
  threshold?: number;
}

export const EVAL_OPTIONS: Shape<EvalOptions> = {
  runs: is.whole(1, 1000),
  threshold: kind('a number from 0 to 1', (value) => typeof value === 'number' && value >= 0 && value <= 1),
};

export const ON_A_LOGIN = 'a login goes past the gateway, which must see a run to grade it. Set an API key.';

export type ArmName = 'with' | 'without';

export interface EvalPlan {
  task: Task;
  suite: Suite;
  provider: Provider;
  arms: ArmName[];
  /** In each arm. */
  runs: number;
  /** The folders that the arm `with` installs. */
  install: string[];
  pluginNames: string[];
  graders: (Grader & { isScored: boolean })[];
  skipped: Skipped[];
  /** Why the case does not run on this agent. */
  obstacle: string | undefined;
}

function graderLack(grader: Grader, provider: Provider): string | undefined {
  if (grader.type === 'unsupported') return grader.reason;
  if (grader.type === 'tool_used') return toolLack(grader.call.tool, provider);
  if (grader.type !== 'tool_order') return undefined;
  return toolLack(grader.before.tool, provider) ?? toolLack(grader.after.tool, provider);
}

/** An agent that cannot take the plugin still gets its skills. Throws for a broken manifest. */
function installsOf(task: Task, { subject, skills }: Suite, provider: Provider) {
  const dirs = task.plugins ?? [subject];
  const found = dirs.map((dir) => findPlugins(dir, provider));
  const pluginNames = found.flatMap(({ plugins }) => plugins.map(({ name }) => name));
  const lack = found.find((one) => one.lack)?.lack;
  if (!lack) return { install: dirs, pluginNames, skipped: [], lack };
  // A repository may keep copies of a skill for several agents.
  const byName = new Map(skills.toReversed().map(({ dir }) => [path.basename(dir), dir]));
  const install = provider.cli?.skillsDir ? [...byName.values()].sort() : [];
  return install.length > 0
    ? {
        install,
        pluginNames: [path.basename(subject)],
        skipped: [{ name: 'all but the skills', reason: lack }],
      }
    : { install, pluginNames, skipped: [], lack };
}

/** With `compares`, a case also runs without the plugin. A trigger never does: there is no skill to load. */
export function planEval(
  task: Task,
  suite: Suite,
  provider: Provider,
  { runs = task.runs, compares = false }: EvalOptions & { compares?: boolean },
): EvalPlan {
  const { install, pluginNames, skipped, lack } = installsOf(task, suite, provider);
  const arms: ArmName[] = compares && task.kind !== 'trigger' ? ['with', 'without'] : ['with'];
  const scoresAll = arms.length === 1 || task.graders.every(({ isWithOnly }) => isWithOnly);
  const lacking = task.graders.flatMap((grader) => {
    const reason = graderLack(grader, provider);
    return reason ? { name: `the grader ${grader.name}`, reason } : [];
  });
  const graders = task.graders
    .filter((grader) => !graderLack(grader, provider))
    .map((grader) => ({ ...grader, isScored: scoresAll || !grader.isWithOnly }));
  // That the skill was called says nothing about what the other graders wanted.
  const isGraded =
    graders.some(({ isWithOnly }) => !isWithOnly) || (graders.length > 0 && lacking.length === 0);
  const obstacles = [
    task.obstacle,
    lack,
    !isGraded && 'it has no grader that can run',
    task.instructions && !provider.cli?.instructionsFile && `${provider.name} has no file for instructions`,
  ];
  return {
    ...{ task, suite, provider, arms, runs, install, pluginNames, graders },
    skipped: [...skipped, ...lacking, ...task.skipped],
    obstacle: obstacles.find((one): one is string => !!one),
  };
}

/** Each run's recording has its arm and its number after this name. */
export function recordingOf({ id, file, suite: { folder } }: Eval, provider: Provider): string {
  const titles = [pathFrom(folder, file), id];
  return recordingFile(path.join(folder, RECORDINGS), titles, labelOf(provider));
}
