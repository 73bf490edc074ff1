import { checkOptions, is, type Shape } from '../text/check.js';
import { messageOf, pick } from '../text/json.js';
import { ARGUMENTS, RUN_OPTIONS, type RunOptions } from '../launch/options.js';
import type { RunResult } from '../launch/result.js';
import { describeExit } from '../process/exit.js';
import { describeOutput } from '../process/run-error.js';
import type { Provider } from '../providers/provider.js';
import { providerOf } from '../providers/registry.js';
import { summaryLine } from '../scenario/summary-line.js';
import type { Plan } from '../scenario/plan.js';
import type { Tokens } from '../tokens/meter.js';
import { type OpenProject, openProject, PLAN_OPTIONS, type PlanOptions } from './temp-project.js';

/** What `runAgentsFleet` takes. */
export interface FleetRunOptions extends RunOptions, PlanOptions {
  args?: string[];
}

/** What `runAgentsFleetProviderMatrix` takes. */
export interface MatrixOptions extends Omit<FleetRunOptions, 'provider'> {
  /** Copilot and Claude by default. */
  providers?: (string | Provider)[];
  /** Fails a provider's run by throwing. By default it must exit with 0. */
  check?: (result: RunResult, provider: string) => void | Promise<void>;
}

/** How one provider's run went. */
export interface MatrixRow {
  provider: string;
  status: 'passed' | 'failed' | 'skipped';
  result?: RunResult;
  tokens?: Tokens;
  /** Why it failed. */
  error?: Error;
  /** Why it was skipped, and the fix. */
  reason?: string;
}

const FLEET_RUN_OPTIONS: Shape<FleetRunOptions> = { ...RUN_OPTIONS, ...PLAN_OPTIONS, args: ARGUMENTS };
const { provider: PROVIDER, ...FOR_EACH_PROVIDER } = FLEET_RUN_OPTIONS;
const MATRIX_OPTIONS: Shape<MatrixOptions> = {
  ...FOR_EACH_PROVIDER,
  providers: is.listOf(PROVIDER),
  check: is.function,
};

const runOptionsIn = (options: RunOptions): RunOptions =>
  pick(options, ...(Object.keys(RUN_OPTIONS) as (keyof RunOptions)[]));

/**
 * Runs the program under test in the `withTempProject` around the call. With a `provider`, `tokenBudget` or `tags`
 * of its own, the run has its own budget.
 */
export async function runAgentsFleet(options: FleetRunOptions = {}): Promise<RunResult> {
  const { scenario, program, plan, skip } = openProject('runAgentsFleet');
  checkOptions('runAgentsFleet()', options, FLEET_RUN_OPTIONS, scenario.timeline);
  const hasOwnPlan = options.provider ?? options.tokenBudget ?? options.tags;
  const lane = hasOwnPlan ? scenario.addLane(await plan(options)) : scenario.home.lane;
  if (lane.access.kind === 'skip') skip(lane.access.reason);
  return scenario.home.cli(program, lane).run(options.args, runOptionsIn(options));
}

/**
 * Runs the program once for each provider, one after the other, and prints a line for each. A run that fails or
 * has no login does not stop the next: assert on what comes back.
 */
export async function runAgentsFleetProviderMatrix(options: MatrixOptions = {}): Promise<MatrixRow[]> {
  const project = openProject('runAgentsFleetProviderMatrix');
  checkOptions('runAgentsFleetProviderMatrix()', options, MATRIX_OPTIONS, project.scenario.timeline);
  if (options.providers?.length === 0)
    throw new TypeError('runAgentsFleetProviderMatrix() needs at least one provider.');
  const outcomes: MatrixRow[] = [];
  for (const provider of (options.providers ?? ['copilot', 'claude']).map(providerOf)) {
    const plan = await project.plan({ ...options, provider });
    const outcome = await runOn(project, provider.name, plan, options);
    console.log(
      summaryLine({
        ...plan,
        ...outcome,
        name: project.name,
        timeoutMs: options.timeoutMs ?? options.timeout,
      }),
    );
    outcomes.push(outcome);
  }
  return outcomes;
}

async function runOn(
  { scenario, program }: OpenProject,
  provider: string,
  plan: Plan,
  options: MatrixOptions,
): Promise<MatrixRow> {
  if (plan.access.kind === 'skip') return { provider, status: 'skipped', reason: plan.access.reason };

  const { check = exitedWithZero } = options;
  const lane = scenario.addLane(plan);
  const [{ timeline }, { meter }] = [scenario, lane];
  const earlier = timeline.problems.length;
  let result: RunResult | undefined;
  try {
    result = await scenario.home.cli(program, lane).run(options.args, runOptionsIn(options));
    const problems = timeline.problems.slice(earlier).map(({ message }) => message);
    if (problems.length > 0) throw new Error(problems.join('\n\n'));
    await check(result, provider);
    return { provider, status: 'passed', result, tokens: meter.spent };
  } catch (thrown) {
    const error = thrown instanceof Error ? thrown : new Error(messageOf(thrown));
    return { provider, status: 'failed', result, tokens: meter.spent, error };
  } finally {
    // They are this run's. Left on the timeline, the same problem of the next run would pass for a repeat.
    timeline.problems.splice(earlier);
  }
}

function exitedWithZero(result: RunResult, provider: string): void {
  if (result.exitCode === 0) return;
  const output = describeOutput({ stdout: result.stdout, stderr: result.stderr });
  throw new Error(`The ${provider} row ${describeExit(result)}.\n\n${output}`.trimEnd());
}
