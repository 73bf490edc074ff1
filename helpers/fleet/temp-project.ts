import { AsyncLocalStorage } from 'node:async_hooks';
import path from 'node:path';
import { decideAccess } from '../model/access.js';
import type { Model } from '../model/model.js';
import type { RecordingPlace } from '../model/recordings/format.js';
import { recordingFile } from '../model/recordings/place.js';
import { type Program, programDirs } from '../process/program.js';
import type { Provider } from '../providers/provider.js';
import { providerOf } from '../providers/registry.js';
import type { RowPlan } from '../scenario/home.js';
import { cannotSkip, Scenario } from '../scenario/scenario.js';
import { readSettings } from '../settings/settings.js';
import { resolveBudget, type TokenBudget } from '../tokens/budget.js';
import type { Workspace } from '../launch/workspace.js';
import { agentsFleetProgram } from './program.js';

export interface RowOptions {
  /** Passed to the program as `--provider`. */
  provider?: string | Provider;
  tokenBudget?: TokenBudget;
  /** Any of `@workflow`, `@scripted` and `@no-model`. */
  tags?: string[];
}

export interface TempProjectOptions extends RowOptions {
  /** By default `agentsFleetProgram(rootDir)`. */
  program?: Program;
  /** Where `.e2e-runs` goes and relative paths start; by default the current folder. */
  rootDir?: string;
  /** The runner's way to skip, such as Vitest's `context.skip`. Without it a test that cannot run fails. */
  skip?: (reason: string) => void;
}

/** The workspace, with the model behind its gateway. */
export type TempProject = Workspace & { model: Model };

/** What `runAgentsFleet` needs to know of the `withTempProject` around it. */
export interface OpenProject {
  name: string;
  scenario: Scenario;
  program: () => Program;
  /** The project's own row, with these options in place of the project's. */
  plan: (options: RowOptions) => Promise<RowPlan>;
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
  const { rootDir = process.cwd() } = options;
  const settings = readSettings();
  const program = (): Program => options.program ?? agentsFleetProgram(rootDir);

  const skip = (reason: string): never => {
    options.skip?.(reason);
    return cannotSkip(reason);
  };

  const plan = async (own: RowOptions): Promise<RowPlan> => {
    const { provider: given = options.provider, tokenBudget = options.tokenBudget } = own;
    const provider = given === undefined ? undefined : providerOf(given);
    const tags = [...(options.tags ?? []), ...(own.tags ?? [])];
    const sdkDirs = provider ? programDirs(program(), rootDir) : [];
    const budget = resolveBudget({ names: [name], provider: provider?.name, tokenBudget }, settings);
    const recording = (): RecordingPlace => ({
      file: recordingFile(path.join(rootDir, 'e2e-recordings'), [name], provider?.name),
      command: 'the same test with E2E_LLM=record',
    });
    return { provider, budget, access: await decideAccess({ provider, tags, sdkDirs, recording }, settings) };
  };

  const row = await plan({});
  if (row.access.kind === 'skip' && !row.access.deferred) skip(row.access.reason);
  const scenario = await Scenario.open({ name, rootDir, settings, skip, ...row });
  const project = Object.assign(scenario.workspace, { model: scenario.model });

  let result: T;
  try {
    result = await current.run({ name, scenario, program, plan, skip }, () => body(project));
  } catch (error) {
    const problems = await close(scenario);
    // An unmatched request is the likeliest cause of whatever failed.
    if (error instanceof Error) {
      const untold = problems.filter((problem) => !error.message.includes(problem));
      if (untold.length > 0) error.message = [error.message, ...untold].join('\n\n');
    }
    throw error;
  }
  const problems = await close(scenario);
  if (problems.length > 0) throw new Error(problems.join('\n\n'));
  scenario.keepRecordings();
  return result;
}

async function close(scenario: Scenario): Promise<string[]> {
  try {
    await scenario.stop();
    return scenario.timeline.openProblems();
  } finally {
    const { kept } = await scenario.remove();
    if (kept) console.log(`The workspace is kept: ${scenario.workspace.root}`);
  }
}
