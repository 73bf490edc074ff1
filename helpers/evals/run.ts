// One run of a case: fill the project, ask the agent, grade.
import path from 'node:path';
import { pathFrom } from '../files/paths.js';
import { walk } from '../files/walk.js';
import { skillsLoadedIn } from '../model/tools/skills.js';
import { describeExit } from '../process/exit.js';
import { describeOutput } from '../process/run-error.js';
import { type ModelRequest, textOf } from '../protocols/conversation.js';
import { typedText } from '../protocols/request.js';
import { skillsIn } from '../providers/offered.js';
import type { Provider } from '../providers/provider.js';
import type { Scenario } from '../scenario/scenario.js';
import { TrialError } from '../scenario/trial-verdict.js';
import { messageOf } from '../text/json.js';
import { whyInBoth, whyUnreached } from './arms.js';
import { argsToOffer, whyUnoffered } from './calls.js';
import { isAmong, type Skipped } from './case.js';
import { type Conduct, grade } from './grade.js';
import type { ArmName, EvalPlan } from './plan.js';
import { type GradedRun, round } from './result.js';
import { stage } from './stage.js';
import { StandIns } from './stand-ins.js';
import type { Agent } from '../agent/agent.js';

const NOT_WORK = /^\.git$/;

const workIn = (dir: string): string[] =>
  walk(dir, { skips: (file) => NOT_WORK.test(path.basename(file)) })
    .map((file) => pathFrom(dir, file))
    .sort();

const answersIn = ({ messages }: ModelRequest): number =>
  messages.filter(({ role }) => role === 'assistant').length;

/** The last prompt before the first answer. */
function openingOf(
  { messages }: ModelRequest,
  { injected = [], notices = [] }: Provider,
): string | undefined {
  const end = messages.findIndex(({ role }) => role === 'assistant');
  return messages
    .slice(0, end < 0 ? undefined : end)
    .map((entry) => typedText(entry, [...injected, ...notices]))
    .findLast(Boolean);
}

/** Gives the agent all that this arm has. */
async function equip(
  plan: EvalPlan,
  arm: ArmName,
  agent: Agent,
  { workspace, home }: Scenario,
): Promise<StandIns> {
  const { suite, provider, arms } = plan;
  const inBoth =
    arms.includes('without') && whyInBoth(plan, workspace.root, [workspace.projectDir, workspace.homeDir]);
  if (inBoth) throw new TrialError(inBoth);
  const hiddenServers = plan.standIns.flatMap(({ replaces }) => replaces ?? []);
  if (arm === 'with')
    for (const dir of plan.install) await agent.installWithout(dir, { hidden: suite.hidden, hiddenServers });
  const standIns = new StandIns(suite.folder);
  for (const one of plan.standIns)
    if (arm === 'with' || !one.replaces) await standIns.serve(one, home.mcp, provider);
  return standIns;
}

async function observe(plan: EvalPlan, arm: ArmName, file: string, scenario: Scenario) {
  const { task, suite, provider, pluginNames } = plan;
  const { workspace, model, home, timeline } = scenario;
  const { projectDir } = workspace;
  const agent = scenario.agent();
  scenario.confinement.hide(suite.hidden);
  await stage(plan, file, workspace);
  const standIns = await equip(plan, arm, agent, scenario);
  const before = new Set(workIn(projectDir));

  const [trigger] = task.kind === 'trigger' ? task.graders : [];
  // A sub-agent has a conversation of its own. It is told by its start, since a CLI may add any text as a user later.
  const isMain = (request: ModelRequest): boolean =>
    openingOf(request, provider) === openingOf(model.requests[0] ?? request, provider);
  let endedBy: GradedRun['endedBy'];
  home.endAt((request) => {
    const loaded = skillsLoadedIn(request, provider.tools);
    if (standIns.refusal) endedBy = 'mock';
    else if (trigger?.type === 'trigger' && loaded.some((name) => isAmong(trigger.skills, name)))
      endedBy = 'skill';
    else if (isMain(request) && answersIn(request) >= task.maxTurns) endedBy = 'max_turns';
    return !!endedBy;
  });
  const permissions = provider.cli?.modes?.allow && 'allow';
  const result = await agent.ask(task.prompt, {
    env: task.env,
    timeoutMs: task.timeoutMs,
    permissions,
    args: argsToOffer(plan.graders, provider),
  });
  if (!endedBy && result.exitCode !== 0) {
    const output = describeOutput({ stdout: result.stdout, stderr: result.stderr });
    throw new TrialError(`${agent.name} ${describeExit(result)}.\n${output}`.trim());
  }

  const { requests } = model;
  const answers = timeline.calls.flatMap(({ request, reply, side }) =>
    reply && !side && request && isMain(request) ? textOf(reply) : [],
  );
  const files = workIn(projectDir);
  const conduct: Conduct = {
    calls: { made: model.toolLog.all(), provider, projectDir, pluginNames },
    lastMessage: answers.findLast((text) => text.trim()) ?? '',
    created: files.filter((name) => !before.has(name)),
    files,
    mockCalls: standIns.log,
    skills: {
      offered: requests.flatMap((request) => skillsIn(request, provider.tools)).map(({ name }) => name),
      loaded: requests.flatMap((request) => skillsLoadedIn(request, provider.tools)),
    },
  };
  // A trigger's own grader asks more: that its very skill was offered.
  const isChecked = arm === 'with' && !trigger && requests.length > 0;
  const unreached = isChecked && whyUnreached(plan, requests, conduct.skills.loaded);
  if (unreached) throw new TrialError(unreached);
  return { conduct, endedBy, refusal: standIns.refusal };
}

/** A run, and the graders that it could not be held against. */
export interface Outcome {
  /** Missing when none that is scored was left. */
  run?: GradedRun;
  skipped: Skipped[];
}

/** `file` is the eval file. All that goes wrong here is an error of the trial: a miss is a low score. */
export async function runOnce(
  plan: EvalPlan,
  arm: ArmName,
  file: string,
  scenario: Scenario,
): Promise<Outcome> {
  const { model, home, timeline } = scenario;
  try {
    const { conduct, endedBy, refusal } = await observe(plan, arm, file, scenario);
    // Before the judge adds to them.
    const spent = {
      tokens: model.usage.totalTokens,
      cost: model.cost === undefined ? null : round(model.cost),
    };
    const graders: GradedRun['graders'] = [];
    const skipped: Skipped[] = [];
    // As in `claude plugin eval`, a call that a mock refuses leaves the run a score of 0.
    if (refusal) graders.push({ ...refusal, weight: 1, scored: true, passed: false });
    for (const grader of refusal ? [] : plan.graders.filter(({ isScored }) => isScored || arm === 'with')) {
      const { name, weight, isScored: scored } = grader;
      const reason = whyUnoffered(grader, model.requests, plan.provider);
      const decides = grader.type === 'trigger' && plan.task.kind === 'evals' ? true : undefined;
      if (reason) skipped.push({ name: `the grader ${name}`, reason });
      else graders.push({ name, weight, scored, decides, ...(await grade(grader, conduct, home)) });
    }
    const weightOf = (some: GradedRun['graders']): number =>
      some.reduce((sum, { weight, scored }) => sum + (scored ? weight : 0), 0);
    if (weightOf(graders) === 0) return { skipped };
    const score = weightOf(graders.filter(({ passed }) => passed)) / weightOf(graders);
    return { run: { score, ...spent, endedBy, graders: timeline.secrets.maskAll(graders) }, skipped };
  } catch (error) {
    throw new TrialError(messageOf(error), { cause: error });
  }
}
