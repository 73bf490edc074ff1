import path from 'node:path';
import { Agent } from './agent/agent.js';
import { Cli } from './cli.js';
import { Launcher, type LauncherContext } from './launcher.js';
import type { Access } from './model/access.js';
import { backendFor } from './model/backend.js';
import { dispatcher } from './model/dispatch.js';
import type { Backend } from './model/exchange.js';
import { type Gateway, startGateway } from './model/gateway.js';
import { Model } from './model/model.js';
import { Script } from './model/script.js';
import type { Program } from './process/program.js';
import { ProcessTree } from './process/tree.js';
import type { Provider } from './providers/provider.js';
import { providerOf } from './providers/registry.js';
import { readSettings, type Settings } from './settings.js';
import { Secrets } from './timeline/secrets.js';
import { type ActionRunner, Timeline } from './timeline/timeline.js';
import type { Budget } from './tokens/budget.js';
import { Meter } from './tokens/meter.js';
import { RunBudget } from './tokens/run-budget.js';
import { UsageFiles } from './tokens/usage-files.js';
import { waitUntil } from './wait.js';
import { removeFolder } from './workspace/cleanup.js';
import { createFolders, placesOf } from './workspace/folders.js';
import { Workspace } from './workspace/workspace.js';

export interface ScenarioOptions {
  /** Names the workspace's folder. */
  name: string;
  /** Where `.e2e-runs`, `node_modules` and relative paths are looked for; by default the current folder. */
  rootDir?: string;
  provider?: string | Provider;
  /** Unlimited by default. */
  budget?: Budget;
  /** The script by default. */
  access?: Access;
  /** Masked along with the provider keys in the environment. */
  secrets?: string[];
  settings?: Settings;
  runAction?: ActionRunner;
  /** Ends the test as skipped. By default it throws. */
  skip?: (reason: string) => void;
}

/** What is settled about a test on one provider before it starts. */
export interface RowPlan {
  provider: Provider | undefined;
  budget: Budget;
  access: Access;
}

interface OpenRow {
  launcher: Launcher;
  gateway: Gateway;
  backend: Backend;
}

type SharedContext = Omit<LauncherContext, 'meter' | 'access' | 'gatewayUrl'>;

const LAST_OUTPUT_MS = 2000;

export function cannotSkip(reason: string): never {
  throw new Error(`This test cannot run here: ${reason}`);
}

async function openRow(shared: SharedContext, script: Script, plan: RowPlan): Promise<OpenRow> {
  const { provider, budget, access } = plan;
  const { timeline } = shared;
  if (access.kind === 'direct') for (const token of Object.values(access.env)) timeline.secrets.add(token);
  const { settings, folders, rootDir } = shared;
  const meter = new Meter(budget, settings.runCap === undefined ? undefined : new RunBudget(settings.runCap));
  const places = (): Record<string, string> => placesOf(folders, gateway.url);
  const backend = backendFor(access, { script, provider, secrets: timeline.secrets, rootDir, places });
  const gateway = await startGateway(dispatcher({ backend, meter, provider, timeline }));
  return { gateway, backend, launcher: new Launcher({ ...shared, meter, access, gatewayUrl: gateway.url }) };
}

/** Everything that one test owns, for any runner. End it with `stop`, then `remove`. */
export class Scenario {
  readonly workspace: Workspace;

  private constructor(
    readonly launcher: Launcher,
    readonly model: Model,
    readonly provider: Provider | undefined,
    private readonly script: Script,
    private readonly rows: OpenRow[],
  ) {
    this.workspace = new Workspace(launcher);
  }

  static async open(options: ScenarioOptions): Promise<Scenario> {
    const { name, rootDir = process.cwd(), settings = readSettings(), skip = cannotSkip } = options;
    const provider = options.provider === undefined ? undefined : providerOf(options.provider);
    const timeline = new Timeline(
      new Secrets([...settings.secrets, ...(options.secrets ?? [])]),
      options.runAction,
    );
    const folders = createFolders(settings.runsDir ?? path.join(rootDir, '.e2e-runs'), name);
    const script = new Script({ provider, projectDir: folders.projectDir });
    const tree = new ProcessTree(settings.inherited);
    const shared = { settings, folders, rootDir, timeline, tree, usageFiles: new UsageFiles(folders), skip };
    const { budget = [], access = { kind: 'script' } } = options;
    const row = await openRow(shared, script, { provider, budget, access });
    const model = new Model(row.gateway.url, script, row.launcher.context.meter, timeline);
    return new Scenario(row.launcher, model, provider, script, [row]);
  }

  /** Another provider in the same workspace and on the same script, with a budget of its own. @internal */
  async addRow(plan: RowPlan): Promise<Launcher> {
    const row = await openRow(this.launcher.context, this.script.forProvider(plan.provider), plan);
    this.rows.push(row);
    return row.launcher;
  }

  get timeline(): Timeline {
    return this.launcher.context.timeline;
  }

  cli(program: Program): Cli {
    return new Cli(this.launcher, program, this.provider);
  }

  agent(): Agent {
    if (!this.provider)
      throw new Error("An agent needs a provider. Set one, as with providerProjects(['claude']).");
    return new Agent(this.launcher, this.provider);
  }

  /** Ends every process and the gateway. The timeline then holds all that happened. */
  async stop(): Promise<void> {
    const { timeline, tree } = this.launcher.context;
    timeline.end();
    await tree.end();
    await Promise.all(this.rows.map(({ gateway }) => gateway.close()));
    const allExited = (): boolean => timeline.programs.every((program) => program.exit ?? !program.terminal);
    await waitUntil({ holds: allExited, wakeOn: [timeline.changed], timeout: LAST_OUTPUT_MS });
    for (const { launcher, backend } of this.rows) {
      const overrun = launcher.context.meter.untoldOverrun();
      if (overrun) timeline.addProblem(overrun);
      // A program that the end of the test cut short may not have come to its last request.
      const unplayed = timeline.programs.every((program) => !program.cutShort) && backend.unplayed?.();
      if (unplayed) timeline.addProblem(unplayed);
    }
  }

  /** Under `record`, stores the conversations. Call it after `stop`, when the test has passed. */
  keepRecordings(): void {
    for (const { backend } of this.rows) backend.keep?.();
  }

  /** Deletes the workspace unless it is to be kept, and says whether it is still there. */
  async remove(): Promise<{ kept: boolean }> {
    const { folders, settings } = this.launcher.context;
    await removeFolder(folders.tempDir);
    return { kept: settings.keepArtifacts || !(await removeFolder(folders.root)) };
  }
}
