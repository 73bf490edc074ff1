import type { Agent } from '../agent/agent.js';
import type { Cli } from '../launch/cli.js';
import type { Workspace } from '../launch/workspace.js';
import type { Mcp } from '../mcp/mcp.js';
import type { Model } from '../model/model.js';
import { NoModel } from '../model/gateway/no-model.js';
import type { Provider } from '../providers/provider.js';
import { checkOptions, is, type Kind, type Shape } from '../text/check.js';
import { messageOf } from '../text/json.js';
import { callSite } from '../timeline/call-site.js';
import { describeAttempts } from '../timeline/connection-attempt.js';
import type { Doubt, Timeline } from '../timeline/timeline.js';
import { describeDoubt, type Ending, endScenario } from './ending.js';
import { COMMON_OPTIONS, type Plan, planScenario, type TestOptions } from './plan.js';
import { cannotSkip, Scenario, type ScenarioOptions } from './scenario.js';

/** What `withScenario` takes. Most are the options of `use` under Playwright. */
export interface WithScenarioOptions extends Partial<TestOptions> {
  /** Names the workspace, selects budget variables and finds the recording, which needs it. */
  name?: string;
  /** A built-in provider's name, or the result of `defineProvider`. */
  provider?: string | Provider;
  /** Any of `@workflow`, `@scripted` and `@no-model`. */
  tags?: string[];
  /** Where `.e2e-runs` goes and relative paths start; by default the current folder. */
  rootDir?: string;
  /** The runner's way to skip, such as Vitest's `context.skip`. Without it a scenario that cannot run fails. */
  skip?: (reason: string) => void;
}

export const RUNNER_OPTIONS: Shape<WithScenarioOptions> = {
  ...COMMON_OPTIONS,
  name: is.text,
  tags: is.listOf(is.text),
  rootDir: is.text,
  skip: is.function,
};

/** What the body of `withScenario` gets: the fixtures of the same names. */
export interface ScenarioFixtures {
  readonly workspace: Workspace;
  readonly model: Model;
  /** The provider's own CLI. Using it skips the scenario where that is not installed. */
  readonly agent: Agent;
  /** The `program`, with the provider. */
  readonly cli: Cli;
  readonly mcp: Mcp;
}

/**
 * Runs `body` in a fresh workspace under any test runner, in the mode that `E2E_LLM` asks for. Afterwards it ends
 * every process, throws what the gateway found wrong, and removes the workspace.
 */
export async function withScenario<T>(
  options: WithScenarioOptions,
  body: (fixtures: ScenarioFixtures) => T | Promise<T>,
): Promise<T> {
  if (typeof options !== 'object' || !options || typeof body !== 'function') {
    throw new TypeError(
      "withScenario takes options and a function: withScenario({ provider: 'claude' }, async ({ agent }) => { … }).",
    );
  }
  const doubts = checkRunnerOptions('withScenario()', options, RUNNER_OPTIONS);
  const { name, rootDir = process.cwd() } = options;
  const skip = skipWith(options.skip);
  const plan = await planScenario({ ...options, names: name === undefined ? [] : [name], rootDir });
  if (plan.access.kind === 'skip') skip(plan.access.reason);

  const { secrets, keepOnFailure, strict, network, sandbox } = options;
  return runScenario(
    plan,
    { name: name ?? 'scenario', rootDir, secrets, keepOnFailure, strict, network, sandbox, skip, doubts },
    (scenario) => body(fixturesOf(scenario)),
  );
}

export function fixturesOf(scenario: Scenario): ScenarioFixtures {
  const { program } = scenario.plan;
  let agent: Agent | undefined;
  return {
    workspace: scenario.workspace,
    model: scenario.model,
    mcp: scenario.home.mcp,
    get agent() {
      return (agent ??= scenario.agent('skip'));
    },
    get cli() {
      if (program?.command) return scenario.cli(program);
      throw new TypeError("cli needs a program. Give the option { program: { command: 'dist/index.js' } }.");
    },
  };
}

/** Checks options before there is a timeline, and returns the doubts for it. */
export function checkRunnerOptions(caller: string, options: object, shape: Record<string, Kind>): Doubt[] {
  const doubts: Doubt[] = [];
  checkOptions(caller, options, shape, { addDoubt: (message) => doubts.push({ message, site: callSite() }) });
  return doubts;
}

/** The runner's way to skip. Where there is none, or it returns, the scenario fails with the reason. */
export function skipWith(skip: ((reason: string) => void) | undefined): (reason: string) => never {
  return (reason) => {
    skip?.(reason);
    return cannotSkip(reason);
  };
}

interface RunScenarioOptions
  extends Omit<ScenarioOptions, keyof Plan>, Pick<Ending, 'keepOnFailure' | 'strict'> {
  /** Those that came up before the scenario was open. */
  doubts: Doubt[];
  skip: (reason: string) => never;
}

/** Opens a planned scenario, runs `body` and ends it, for a runner whose tests fail by throwing. */
export async function runScenario<T>(
  plan: Plan,
  { keepOnFailure, strict, doubts, ...options }: RunScenarioOptions,
  body: (scenario: Scenario) => T | Promise<T>,
): Promise<T> {
  let skipped = false;
  const skip = (reason: string): never => {
    skipped = true;
    return options.skip(reason);
  };
  const scenario = await Scenario.open({ ...options, ...plan, skip });
  for (const doubt of doubts) scenario.timeline.addDoubt(doubt.message, doubt);
  const [outcome] = await Promise.allSettled([(async () => body(scenario))()]);
  const thrown: unknown[] = outcome.status === 'rejected' ? [outcome.reason] : [];

  // A scenario with no model may run for as long as it needs none.
  const { backend, access } = scenario.home.lane;
  const lacking = access.kind === 'skip' && backend instanceof NoModel && backend.wasNeeded && access.reason;
  const failedStatus = skipped ? 'skipped' : 'failed';
  const status = lacking ? 'skipped' : thrown.length > 0 ? failedStatus : 'passed';
  const { problems, kept } = await endScenario(scenario, {
    status,
    errors: thrown.map(messageOf),
    keepOnFailure,
    strict,
    reports: { 'report the doubts': () => status !== 'skipped' && warnOf(scenario.timeline) },
  });
  if (kept) console.log(`The workspace is kept: ${scenario.workspace.root}`);

  if (lacking) options.skip(lacking);
  if (outcome.status === 'fulfilled') {
    if (problems.length > 0) throw new Error(problems.join('\n\n'));
    return outcome.value;
  }
  const [error] = thrown;
  // An unmatched request is the likeliest cause of whatever failed.
  const attempts = describeAttempts(scenario.workspace.connectionsAsKept);
  const notes = [...problems, ...(attempts ? [`Connections:\n${attempts}`] : [])];
  if (error instanceof Error && notes.length > 0) error.message = [error.message, ...notes].join('\n\n');
  throw scenario.timeline.secrets.maskError(error);
}

function warnOf({ doubts, secrets }: Timeline): void {
  for (const doubt of doubts) console.warn(`warning: ${secrets.mask(describeDoubt(doubt))}`);
}
