import { Cli } from '../launch/cli.js';
import { messageOf } from '../text/json.js';
import type { RunOptions, RunResult } from '../launch/launcher.js';
import { describeExit } from '../process/exit.js';
import { describeOutput } from '../process/run-error.js';
import type { Provider } from '../providers/provider.js';
import { providerOf } from '../providers/registry.js';
import { rowLine } from '../scenario/summary-line.js';
import type { RowPlan } from '../scenario/home.js';
import type { Tokens } from '../tokens/meter.js';
import { type OpenProject, openProject, type RowOptions } from './temp-project.js';

export interface FleetRunOptions extends RunOptions, RowOptions {
  args?: string[];
}

export interface MatrixOptions extends Omit<FleetRunOptions, 'provider'> {
  /** Copilot and Claude by default. */
  providers?: (string | Provider)[];
  /** Fails the row by throwing. By default a row must exit with 0. */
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

/**
 * Runs the program under test in the `withTempProject` around the call. With a `provider`, `tokenBudget` or `tags`
 * of its own, the run is a row with its own budget.
 */
export async function runAgentsFleet(options: FleetRunOptions = {}): Promise<RunResult> {
  const { scenario, program, plan, skip } = openProject('runAgentsFleet');
  const isOwnRow = options.provider ?? options.tokenBudget ?? options.tags;
  const row = isOwnRow ? await plan(options) : undefined;
  const { access } = row ?? scenario.launcher.context;
  if (access.kind === 'skip') skip(access.reason);
  const cli = row ? new Cli(await scenario.addRow(row), program(), row.provider) : scenario.cli(program());
  return cli.run(options.args, options);
}

/**
 * Runs the program once for each provider, one after the other, and prints a line for each. A row that fails or
 * has no login does not stop the next: assert on the rows that come back.
 */
export async function runAgentsFleetProviderMatrix(options: MatrixOptions = {}): Promise<MatrixRow[]> {
  const project = openProject('runAgentsFleetProviderMatrix');
  const rows: MatrixRow[] = [];
  for (const provider of (options.providers ?? ['copilot', 'claude']).map(providerOf)) {
    const plan = await project.plan({ ...options, provider });
    const row = await runRow(project, provider.name, plan, options);
    console.log(rowLine({ ...plan, ...row, name: project.name, timeoutMs: options.timeoutMs }));
    rows.push(row);
  }
  return rows;
}

async function runRow(
  { scenario, program }: OpenProject,
  provider: string,
  plan: RowPlan,
  options: MatrixOptions,
): Promise<MatrixRow> {
  if (plan.access.kind === 'skip') return { provider, status: 'skipped', reason: plan.access.reason };

  const { check = exitedWithZero } = options;
  const launcher = await scenario.addRow(plan);
  const { timeline, meter } = launcher.context;
  const earlier = timeline.problems.length;
  let result: RunResult | undefined;
  try {
    result = await new Cli(launcher, program(), plan.provider).run(options.args, options);
    const problems = timeline.problems.slice(earlier).map(({ message }) => message);
    if (problems.length > 0) throw new Error(problems.join('\n\n'));
    await check(result, provider);
    return { provider, status: 'passed', result, tokens: meter.spent };
  } catch (thrown) {
    const error = thrown instanceof Error ? thrown : new Error(messageOf(thrown));
    return { provider, status: 'failed', result, tokens: meter.spent, error };
  } finally {
    // They are this row's. Left on the timeline, the same problem of the next row would pass for a repeat.
    timeline.problems.splice(earlier);
  }
}

function exitedWithZero(result: RunResult, provider: string): void {
  if (result.exitCode === 0) return;
  const output = describeOutput({ stdout: result.stdout, stderr: result.stderr });
  throw new Error(`The ${provider} row ${describeExit(result)}.\n\n${output}`.trimEnd());
}
