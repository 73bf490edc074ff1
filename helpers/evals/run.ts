// One run of a case: fill the project, ask the agent, grade.
import path from 'node:path';
import { pathFrom } from '../files/paths.js';
import { walk } from '../files/walk.js';
import { skillsLoadedIn } from '../model/tools/skills.js';
import { describeExit } from '../process/exit.js';
import { describeOutput } from '../process/run-error.js';
import { textOf } from '../protocols/conversation.js';
import { skillsIn } from '../providers/offered.js';
import type { Scenario } from '../scenario/scenario.js';
import { TrialError } from '../scenario/trial-verdict.js';
import { messageOf } from '../text/json.js';
import { type Conduct, grade, isAmong } from './grade.js';
import type { ArmName, EvalPlan } from './plan.js';
import { type GradedRun, round } from './result.js';
import { stage } from './stage.js';

const NOT_WORK = /^\.git$/;

const workIn = (dir: string): string[] =>
  walk(dir, { skips: (file) => NOT_WORK.test(path.basename(file)) })
    .map((file) => pathFrom(dir, file))
    .sort();

async function observe(plan: EvalPlan, arm: ArmName, file: string, scenario: Scenario) {
  const { task, suite, provider, pluginNames } = plan;
  const { workspace, model, home, timeline } = scenario;
  const { projectDir } = workspace;
  const agent = scenario.agent();
  scenario.confinement.hide(suite.hidden);
  await stage(plan, file, workspace);
  if (arm === 'with') for (const dir of plan.install) await agent.installWithout(dir, suite.hidden);
  const before = new Set(workIn(projectDir));

  const [trigger] = task.kind === 'trigger' ? task.graders : [];
  let endedBy: GradedRun['endedBy'];
  home.endAt((request) => {
    const loaded = skillsLoadedIn(request, provider.tools);
    if (trigger?.type === 'trigger' && loaded.some((name) => isAmong(trigger.skills, name)))
      endedBy = 'skill';
    // A sub-agent has a prompt and turns of its own.
    else if (request.user === model.requests[0]?.user && request.turn > task.maxTurns) endedBy = 'max_turns';
    return !!endedBy;
  });
  const permissions = provider.cli?.modes?.allow && 'allow';
  const result = await agent.ask(task.prompt, { env: task.env, timeoutMs: task.timeoutMs, permissions });
  if (!endedBy && result.exitCode !== 0) {
    const output = describeOutput({ stdout: result.stdout, stderr: result.stderr });
    throw new TrialError(`${agent.name} ${describeExit(result)}.\n${output}`.trim());
  }

  const { requests } = model;
  const prompt = requests[0]?.user;
  const answers = timeline.calls.flatMap(({ request, reply, side }) =>
    reply && !side && request?.user === prompt ? textOf(reply) : [],
  );
  const conduct: Conduct = {
    calls: { made: model.toolLog.all(), provider, projectDir, pluginNames },
    lastMessage: answers.findLast((text) => text.trim()) ?? '',
    created: workIn(projectDir).filter((name) => !before.has(name)),
    skills: {
      offered: requests.flatMap((request) => skillsIn(request, provider.tools)).map(({ name }) => name),
      loaded: requests.flatMap((request) => skillsLoadedIn(request, provider.tools)),
    },
  };
  return { conduct, endedBy };
}

/** `file` is the eval file. All that goes wrong here is an error of the trial: a miss is a low score. */
export async function runOnce(
  plan: EvalPlan,
  arm: ArmName,
  file: string,
  scenario: Scenario,
): Promise<GradedRun> {
  const { model, home, timeline } = scenario;
  try {
    const { conduct, endedBy } = await observe(plan, arm, file, scenario);
    // Before the judge adds to them.
    const spent = {
      tokens: model.usage.totalTokens,
      cost: model.cost === undefined ? null : round(model.cost),
    };
    const graders: GradedRun['graders'] = [];
    for (const grader of plan.graders.filter(({ isScored }) => isScored || arm === 'with')) {
      const { name, weight, isScored: scored } = grader;
      graders.push({ name, weight, scored, ...(await grade(grader, conduct, home)) });
    }
    const weightOf = (some: GradedRun['graders']): number =>
      some.reduce((sum, { weight, scored }) => sum + (scored ? weight : 0), 0);
    const score = weightOf(graders.filter(({ passed }) => passed)) / weightOf(graders);
    return { score, ...spent, endedBy, graders: timeline.secrets.maskAll(graders) };
  } catch (error) {
    throw new TrialError(messageOf(error), { cause: error });
  }
}
