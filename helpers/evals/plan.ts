// What of a case carries over to one agent. It starts nothing.
import path from 'node:path';
import { findPlugins } from '../plugin/find.js';
import type { Provider } from '../providers/provider.js';
import { is, kind, type Shape } from '../text/check.js';
import { callsIn, toolLack } from './calls.js';
import type { CallMatch, Grader, Skipped, Suite, Task } from './case.js';
import { type StandIn, standInsFor } from './stand-ins.js';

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

export const NO_GRADER = 'it has no grader that can run';

export type ArmName = 'with' | 'without';

export interface EvalPlan {
  task: Task;
  suite: Suite;
  provider: Provider;
  arms: ArmName[];
  runs: Record<ArmName, number>;
  /** The folders that the arm `with` installs. */
  install: string[];
  pluginNames: string[];
  standIns: StandIn[];
  graders: (Grader & { isScored: boolean })[];
  skipped: Skipped[];
  /** Why the case does not run on this agent. */
  obstacle: string | undefined;
}

const readsMockCalls = (grader: Grader): boolean => 'target' in grader && grader.target === 'mock_calls';

function graderLack(grader: Grader, provider: Provider, standIns: StandIn[]): string | undefined {
  if (grader.type === 'unsupported') return grader.reason;
  if (readsMockCalls(grader) && standIns.length === 0) return 'the case has no mocks/, and so no mock_calls';
  const isMocked = (tool: string): boolean =>
    standIns.some(({ fullName }) => tool.startsWith(`mcp__${fullName}__`));
  return callsIn(grader)
    .map(({ tool }) => (isMocked(tool) ? undefined : toolLack(tool, provider)))
    .find(Boolean);
}

/** A mocked tool may be named with or without its plugin. Only the plugin can have its own servers called. */
function withStandIns(grader: Grader, standIns: StandIn[]): Grader {
  const inFull = (call: CallMatch): CallMatch => {
    const [, server, rest] = /^mcp__(.+?)(__.+)$/.exec(call.tool) ?? [];
    const standIn = standIns.find(({ name }) => name === server);
    return standIn ? { ...call, tool: `mcp__${standIn.fullName}${rest}` } : call;
  };
  if (grader.type === 'tool_used') return { ...grader, call: inFull(grader.call) };
  if (grader.type === 'tool_order')
    return { ...grader, before: inFull(grader.before), after: inFull(grader.after) };
  const isWithOnly = readsMockCalls(grader) && !grader.hasArm && standIns.every(({ replaces }) => replaces);
  return isWithOnly ? { ...grader, isWithOnly } : grader;
}

/** An agent that cannot take the plugin still gets its skills. Throws for a broken manifest. */
function installsOf(task: Task, { plugin, skills }: Suite, provider: Provider) {
  const dirs = task.plugins ?? [plugin];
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
        pluginNames: [path.basename(plugin)],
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
  const standIns = standInsFor(task.mocks ?? [], task.plugins ?? [suite.plugin], provider);
  const all = task.graders.map((grader) => withStandIns(grader, standIns));
  const lacking = all.flatMap((grader) => {
    const reason = graderLack(grader, provider, standIns);
    return reason ? { name: `the grader ${grader.name}`, reason } : [];
  });
  const able = all.filter((grader) => !graderLack(grader, provider, standIns));
  const scoresAll = arms.length === 1 || able.every(({ isWithOnly }) => isWithOnly);
  const graders = able.map((grader) => ({ ...grader, isScored: scoresAll || !grader.isWithOnly }));
  // That the skill was called says nothing about what the other graders wanted.
  const isGraded =
    graders.some((grader) => !grader.isWithOnly || readsMockCalls(grader)) ||
    (graders.length > 0 && lacking.length === 0);
  const obstacles = [
    task.obstacle,
    lack,
    standIns.length > 0 && provider.lacks?.['mcp'],
    !isGraded && NO_GRADER,
    task.instructions && !provider.cli?.instructionsFile && `${provider.name} has no file for instructions`,
  ];
  return {
    ...{ task, suite, provider, arms, install, pluginNames, standIns, graders },
    runs: { with: runs, without: runs },
    skipped: [...skipped, ...lacking, ...task.skipped],
    obstacle: obstacles.find((one): one is string => !!one),
  };
}
