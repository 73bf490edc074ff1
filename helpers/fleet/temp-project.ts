import { AsyncLocalStorage } from 'node:async_hooks';
import type { Workspace } from '../launch/workspace.js';
import type { Model } from '../model/model.js';
import type { Program } from '../process/program.js';
import { type Plan, planScenario } from '../scenario/plan.js';
import type { Scenario } from '../scenario/scenario.js';
import {
  checkRunnerOptions,
  RUNNER_OPTIONS,
  runScenario,
  skipWith,
  type WithScenarioOptions,
} from '../scenario/with-scenario.js';
import { readRunSettings } from '../settings/settings.js';
import type { Shape } from '../text/check.js';
import { pick } from '../text/json.js';
import { agentsFleetProgram } from './program.js';

/** What decides how runs of agents-fleet reach the model, and what they may spend. */
export type PlanOptions = Pick<WithScenarioOptions, 'provider' | 'tokenBudget' | 'tags'>;

/** What `withTempProject` takes. `program` is `agentsFleetProgram(rootDir)` by default. */
export type TempProjectOptions = PlanOptions &
  Pick<WithScenarioOptions, 'program' | 'rootDir' | 'skip' | 'strict' | 'network' | 'sandbox'>;

export const PLAN_OPTIONS: Shape<PlanOptions> = pick(RUNNER_OPTIONS, 'provider', 'tokenBudget', 'tags');
const TEMP_PROJECT_OPTIONS: Shape<TempProjectOptions> = {
  ...PLAN_OPTIONS,
  ...pick(RUNNER_OPTIONS, 'program', 'rootDir', 'skip', 'strict', 'network', 'sandbox'),
};

/** The workspace, with the model behind its gateway. */
export type TempProject = Workspace & { model: Model };

/** What `runAgentsFleet` needs to know of the `withTempProject` around it. */
export interface OpenProject {
  name: string;
  scenario: Scenario;
  program: Program;
  /** The project's own plan, with these options in place of the project's. */
  plan: (options: PlanOptions) => Promise<Plan>;
  skip: (reason: string) => never;
}

const current = new AsyncLocalStorage<OpenProject>();

export function openProject(caller: string): OpenProject {
  const project = current.getStore();
  if (project) return project;
  throw new Error(
    `${caller} needs a workspace. Call it inside withTempProject('my-scenario', async () => { … }).`,
  );
}

/** Runs `body` in a fresh workspace, then ends its processes and removes it. `name` selects budget variables. */
export async function withTempProject<T>(
  name: string,
  body: (project: TempProject) => T | Promise<T>,
  options: TempProjectOptions = {},
): Promise<T> {
  if (typeof name !== 'string' || typeof body !== 'function') {
    throw new TypeError(
      "withTempProject takes a name and a function: withTempProject('my-scenario', async (ctx) => { … }).",
    );
  }
  const doubts = checkRunnerOptions('withTempProject()', options, TEMP_PROJECT_OPTIONS);
  const { rootDir = process.cwd(), strict, network, sandbox } = options;
  const settings = readRunSettings();
  const { program = agentsFleetProgram(rootDir) } = options;

  const skip = skipWith(options.skip);

  const plan = (own: PlanOptions): Promise<Plan> => {
    const { provider = options.provider, tokenBudget = options.tokenBudget } = own;
    const tags = [...(options.tags ?? []), ...(own.tags ?? [])];
    const request = { provider, program, tokenBudget, tags };
    return planScenario({ ...request, names: [name], rootDir }, settings);
  };

  const planned = await plan({});
  if (planned.access.kind === 'skip' && !planned.access.deferred) skip(planned.access.reason);
  return runScenario(
    planned,
    { name, rootDir, settings, skip, strict, network, sandbox, doubts },
    (scenario) =>
      current.run({ name, scenario, program, plan, skip }, () =>
        body(Object.assign(scenario.workspace, { model: scenario.model })),
      ),
  );
}
