import fs from 'node:fs';
import path from 'node:path';
import { Agent } from '../agent/agent.js';
import { Cli } from '../launch/cli.js';
import type { Launcher } from '../launch/launcher.js';
import type { Access } from '../model/access.js';
import type { Model } from '../model/model.js';
import { Script } from '../model/script.js';
import { atExit } from '../process/at-exit.js';
import type { Program } from '../process/program.js';
import { ProcessTree } from '../process/tree.js';
import type { Provider } from '../providers/provider.js';
import { providerOf } from '../providers/registry.js';
import { type OpenRow, openRow, type RowPlan } from './home.js';
import { type ServiceOptions, startService } from '../service/process.js';
import { Service } from '../service/service.js';
import { readSettings, type Settings } from '../settings/settings.js';
import { Secrets } from '../text/secrets.js';
import { type ActionRunner, Timeline } from '../timeline/timeline.js';
import type { Budget } from '../tokens/budget.js';
import { Meter } from '../tokens/meter.js';
import { RunBudget } from '../tokens/run-budget.js';
import { UsageFiles } from '../tokens/usage-files.js';
import { waitUntil } from '../wait/wait.js';
import { removeFolder, removeFolderNow } from '../workspace/cleanup.js';
import { createFolders, createHome } from '../workspace/folders.js';
import { writeOwner } from '../workspace/owner.js';
import { Workspace } from '../launch/workspace.js';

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

const LAST_OUTPUT_MS = 2000;

export function cannotSkip(reason: string): never {
  throw new Error(`This test cannot run here: ${reason}`);
}

function meterFor(budget: Budget, { runCap }: Settings): Meter {
  return new Meter(budget, runCap === undefined ? undefined : new RunBudget(runCap));
}

/** Everything that one test owns, for any runner. End it with `stop`, then `remove`. */
export class Scenario {
  readonly workspace: Workspace;
  readonly model: Model;
  /** @internal */
  readonly launcher: Launcher;
  readonly #rows: OpenRow[];

  private constructor(
    /** @internal */
    readonly row: OpenRow,
    readonly provider: Provider | undefined,
    private readonly cancelLastResort: () => void,
  ) {
    this.workspace = new Workspace(row.launcher);
    this.model = row.model;
    this.launcher = row.launcher;
    this.#rows = [row];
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
    const cancelLastResort = atExit(() => {
      tree.killNow();
      removeFolderNow(folders.tempDir);
      if (!settings.keepArtifacts) removeFolderNow(folders.root);
    });
    const context = { settings, folders, rootDir, timeline, tree, usageFiles: new UsageFiles(folders), skip };
    const { budget = [], access = { kind: 'script' } } = options;
    const row = await openRow(
      { provider, budget, access },
      { context, script, meter: meterFor(budget, settings) },
    );
    return new Scenario(row, provider, cancelLastResort);
  }

  /** Another provider in the same workspace and on the same script, with a budget of its own. @internal */
  async addRow(plan: RowPlan): Promise<Launcher> {
    const { context } = this.launcher;
    const script = this.row.script.forProvider(plan.provider);
    const row = await openRow(plan, { context, script, meter: meterFor(plan.budget, context.settings) });
    this.#rows.push(row);
    return row.launcher;
  }

  /** An agent of a team: its own home, script and processes, in the same project and under the same budget. @internal */
  async addMember(agent: string, plan: RowPlan): Promise<OpenRow> {
    const { folders: common, tree, meter } = this.launcher.context;
    const home = createHome(path.join(common.root, 'homes', agent));
    const folders = { ...common, ...home, artifactsDir: path.join(common.artifactsDir, agent) };
    fs.mkdirSync(folders.artifactsDir, { recursive: true });
    const context = {
      ...this.launcher.context,
      folders,
      tree: tree.branch(),
      usageFiles: new UsageFiles(folders),
    };
    const script = new Script({ provider: plan.provider, projectDir: folders.projectDir });
    const row = await openRow(plan, { context, script, meter: meter.branch(), agent });
    this.#rows.push(row);
    return row;
  }

  /** Starts a server in the workspace, and resolves when it is ready. `stop` ends it with the rest. */
  async serve(options: ServiceOptions, onDeath?: (message: string) => void): Promise<Service> {
    const process = await startService(this.launcher, this.provider, options);
    return new Service(process, process.record, this.timeline, this.workspace, onDeath);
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
    for (const undo of timeline.beforeEnd.splice(0).reverse()) await undo();
    timeline.end();
    await tree.end();
    await Promise.all(this.#rows.map(({ gateway }) => gateway.close()));
    const allExited = (): boolean => timeline.programs.every((program) => program.exit ?? !program.terminal);
    await waitUntil({ holds: allExited, wakeOn: [timeline.changed], timeout: LAST_OUTPUT_MS });
    for (const { launcher, backend } of this.#rows) {
      const overrun = launcher.context.meter.untoldOverrun();
      if (overrun) timeline.addProblem(overrun);
      // A program that the end of the test cut short may not have come to its last request.
      const unplayed =
        timeline.programs.every((program) => !program.cutShort || program.shared) && backend.unplayed?.();
      if (unplayed) timeline.addProblem(unplayed);
    }
  }

  /** Under `record`, stores the conversations. Call it after `stop`, when the test has passed. */
  keepRecordings(): void {
    for (const { backend } of this.#rows) backend.keep?.();
  }

  /** Deletes the workspace unless it is to be kept, and says whether it is still there. */
  async remove({ keep = false }: { keep?: boolean } = {}): Promise<{ kept: boolean }> {
    const { folders, settings } = this.launcher.context;
    await removeFolder(folders.tempDir);
    const wanted = keep || settings.keepArtifacts;
    if (wanted) writeOwner(folders, true);
    const kept = wanted || !(await removeFolder(folders.root));
    this.cancelLastResort();
    return { kept };
  }
}
