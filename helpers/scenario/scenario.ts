import fs from 'node:fs';
import path from 'node:path';
import type { Agent } from '../agent/agent.js';
import type { Cli } from '../launch/cli.js';
import { flushCoverage } from '../launch/coverage.js';
import type { Workspace } from '../launch/workspace.js';
import type { Access } from '../model/access.js';
import type { Model } from '../model/model.js';
import { unanswered } from '../model/refusals.js';
import { atExit } from '../process/at-exit.js';
import type { Program } from '../process/program.js';
import { RunError } from '../process/run-error.js';
import { ProcessTree } from '../process/tree.js';
import type { Provider } from '../providers/provider.js';
import { providerOf } from '../providers/registry.js';
import { checkServiceOptions, type ServiceOptions } from '../service/options.js';
import { Service } from '../service/service.js';
import { readRunSettings, type RunSettings } from '../settings/settings.js';
import { Confinement } from '../spawn/confinement.js';
import { describeRefusal, type LimitOptions, type Limits, toLimits } from '../spawn/limits.js';
import { Secrets } from '../text/secrets.js';
import type { ActionRunner } from '../timeline/action.js';
import { Timeline } from '../timeline/timeline.js';
import type { Budget } from '../tokens/budget.js';
import { Meter, type Tokens } from '../tokens/meter.js';
import { DollarCap, RunBudget } from '../tokens/run-budget.js';
import { waitUntil } from '../wait/wait.js';
import { removeFolder, removeFolderNow } from '../workspace/cleanup.js';
import { createFolders, createHome, type Folders } from '../workspace/folders.js';
import { writeOwner } from '../workspace/owner.js';
import { Chores } from './chores.js';
import { Home, type HomeParts, type Lane } from './home.js';
import type { Plan } from './plan.js';
import { runsDirOf } from './runs-dir.js';

/** What `Scenario.open` takes. */
export interface ScenarioOptions extends LimitOptions {
  /** Names the workspace's folder. */
  name: string;
  /** Where `.e2e-runs`, `node_modules` and relative paths are looked for; by default the current folder. */
  rootDir?: string;
  provider?: string | Provider;
  /** It is also the provider's CLI, if it has that name. */
  program?: Program;
  /** Unlimited by default. */
  budget?: Budget;
  /** The script by default. */
  access?: Access;
  /** Masked along with the provider keys in the environment. */
  secrets?: string[];
  settings?: RunSettings;
  runAction?: ActionRunner;
  /** The runner's timeout for assertions. No wait gives up sooner by default. */
  expectTimeout?: number;
  /** Ends the test as skipped. By default it throws. */
  skip?: (reason: string) => void;
  /** In place of `network` and `sandbox`. */
  limits?: Limits;
}

const LAST_OUTPUT_MS = 2000;

export function cannotSkip(reason: string): never {
  throw new Error(`This test cannot run here: ${reason}`);
}

/** A live model may ask for any command, so it is refused before it has cost anything. */
function checkConfined({ kind }: Access, { lack }: Limits): void {
  if (lack && (kind === 'live' || kind === 'direct'))
    throw new RunError('start-failed', describeRefusal(lack));
}

function meterFor(budget: Budget, { runCap, runCapUsd }: RunSettings): Meter {
  return new Meter(budget, {
    tokens: runCap === undefined ? undefined : new RunBudget(runCap),
    dollars: runCapUsd === undefined ? undefined : new DollarCap(runCapUsd),
  });
}

/** Everything that one test owns. `endScenario` ends it. */
export class Scenario {
  readonly workspace: Workspace;
  readonly model: Model;
  readonly provider: Provider | undefined;
  /** The test's own home, as against those of a team's members. */
  readonly home: Home;

  readonly #parts: HomeParts;
  readonly #homes: Home[];
  readonly #meters: Meter[];
  readonly #cancelLastResort: () => void;

  private constructor(parts: HomeParts, home: Home, cancelLastResort: () => void) {
    this.workspace = home.workspace;
    this.model = home.model;
    this.provider = parts.plan.provider;
    this.home = home;
    this.#parts = parts;
    this.#homes = [home];
    this.#meters = [parts.meter];
    this.#cancelLastResort = cancelLastResort;
  }

  /** Makes the workspace and starts the gateway. */
  static async open(options: ScenarioOptions): Promise<Scenario> {
    const { name, rootDir = process.cwd(), settings = readRunSettings(), skip = cannotSkip } = options;
    const { budget = [], access = { kind: 'script' } } = options;
    const provider = options.provider === undefined ? undefined : providerOf(options.provider);
    const secrets = new Secrets([...settings.secrets, ...(options.secrets ?? [])]);
    const timeline = new Timeline(secrets, options.runAction, options.expectTimeout);
    const meter = meterFor(budget, settings);
    const { limits = toLimits(options, settings, rootDir) } = options;
    checkConfined(access, limits);
    return Scenario.#open(name, limits, {
      settings,
      rootDir,
      timeline,
      skip,
      meter,
      plan: { provider, program: options.program, budget, access },
    });
  }

  static async #open(
    name: string,
    limits: Limits,
    given: Omit<HomeParts, 'folders' | 'tree' | 'confinement'>,
  ): Promise<Scenario> {
    const { settings, rootDir } = given;
    const confinement = await Confinement.open(limits, given, given.timeline);
    const runsDir = runsDirOf(rootDir, settings);
    let folders: Folders;
    try {
      folders = createFolders(runsDir, name);
    } catch (error) {
      await confinement.close();
      throw error;
    }
    const tree = new ProcessTree(settings.inherited);
    tree.markFolder(folders.root);
    const cancelLastResort = atExit(() => {
      tree.killNow();
      removeFolderNow(folders.tempDir);
      if (!settings.keepArtifacts) removeFolderNow(folders.root);
    });
    const parts = { ...given, folders, tree, confinement };
    return new Scenario(parts, await Home.open(parts), cancelLastResort);
  }

  /** All that has happened in the test. */
  get timeline(): Timeline {
    return this.#parts.timeline;
  }

  get plan(): Plan {
    return this.#parts.plan;
  }

  get confinement(): Confinement {
    return this.#parts.confinement;
  }

  /** What the test has spent under its own budget. */
  get spent(): Tokens {
    return this.#parts.meter.spent;
  }

  /** Why the test may spend no more. */
  get overrun(): string | undefined {
    return this.#parts.meter.overrun;
  }

  /** Whether a real model has answered, so that `model.cost` was really spent. */
  get isPaid(): boolean {
    return this.#parts.meter.isPaid;
  }

  /** A program under test, on the scenario's provider. */
  cli(program: Program): Cli {
    return this.home.cli(program);
  }

  /** The provider's own CLI. One that is not installed is an error, or skips the test. */
  agent(whenMissing: 'throw' | 'skip' = 'throw'): Agent {
    const { provider, home } = this;
    if (!provider)
      throw new Error("An agent needs a provider. Set one, as with providerProjects(['claude']).");
    return home.agent(provider, home.locate(provider, whenMissing));
  }

  /** Starts a server in the workspace, and resolves when it is ready. `stop` ends it with the rest. */
  async serve(options: ServiceOptions, onDeath?: (message: string) => void): Promise<Service> {
    checkServiceOptions(options, this.timeline);
    const process = await this.home.serve(options);
    return new Service(process, process.record, this.timeline, this.workspace, onDeath);
  }

  /** Another plan in the same workspace and on the same script, with a budget of its own. */
  addLane(plan: Plan): Lane {
    checkConfined(plan.access, this.confinement.limits);
    const meter = meterFor(plan.budget, this.#parts.settings);
    this.#meters.push(meter);
    return this.home.addLane(plan, meter);
  }

  /** For an agent of a team: its own home, script and processes, in the same project and budget. */
  async addHome(member: string, plan: Plan): Promise<Home> {
    checkConfined(plan.access, this.confinement.limits);
    const { folders: common, tree } = this.#parts;
    const artifactsDir = path.join(common.artifactsDir, member);
    const folders = { ...common, ...createHome(path.join(common.root, 'homes', member)), artifactsDir };
    fs.mkdirSync(artifactsDir, { recursive: true });
    const meter = this.#parts.meter.branch();
    const home = await Home.open({ ...this.#parts, folders, tree: tree.branch(), plan, meter, member });
    this.#homes.push(home);
    this.#meters.push(meter);
    return home;
  }

  /** A scenario that shares nothing with this one but its provider, its budget and its secrets. */
  async openBranch(name: string, access: Access, runAction?: ActionRunner): Promise<Scenario> {
    const { timeline, meter, plan } = this.#parts;
    const branch = await Scenario.#open(name, this.confinement.limits, {
      ...this.#parts,
      timeline: timeline.branch(runAction),
      meter: meter.branch(),
      plan: { ...plan, access },
    });
    // The report names the versions that the test ran on.
    branch.timeline.beforeEnd.push(() =>
      branch.home.clis.forEach((cli, key) => this.home.clis.set(key, cli)),
    );
    return branch;
  }

  /** Ends every process and the gateway. The timeline then holds all that happened. */
  async stop(): Promise<void> {
    const { timeline } = this;
    const chores = new Chores();
    if (!timeline.ended) timeline.doubtOpenActions();
    await chores.do('write the coverage', () => flushCoverage(this.#parts.folders.tempDir));
    for (const undo of timeline.beforeEnd.splice(0).reverse()) await chores.do('wind a service down', undo);
    await chores.do('end the waits', () => timeline.end());
    await chores.do('end the processes', () => this.home.endPrograms());
    for (const home of this.#homes) await chores.do('close the gateway', () => home.closeGateway());
    const allExited = (): boolean => timeline.programs.every((program) => program.exit ?? !program.terminal);
    await waitUntil({ holds: allExited, wakeOn: [timeline.changed], timeout: LAST_OUTPUT_MS });
    await chores.do('settle the budget and the recordings', () => this.#settle());
    chores.finish();
  }

  /** Under `record`, stores the conversations. Call it after `stop`, when the test has passed. */
  keepRecordings(): void {
    for (const { backends } of this.#homes) for (const backend of backends.recordings) backend.keep?.();
  }

  /** Deletes the workspace unless it is to be kept, and says whether it is still there. */
  async remove({ keep = false }: { keep?: boolean } = {}): Promise<{ kept: boolean }> {
    const { folders, settings } = this.#parts;
    // Only now, since the evidence of a failure runs git.
    await this.confinement.close();
    await removeFolder(folders.tempDir);
    // A subject may have deleted it.
    const wanted = (keep || settings.keepArtifacts) && fs.existsSync(folders.root);
    const kept = wanted || !(await removeFolder(folders.root));
    this.#cancelLastResort();
    if (wanted) writeOwner(folders, true);
    return { kept };
  }

  #settle(): void {
    const { timeline } = this;
    timeline.doubtCrashes();
    for (const home of this.#homes) home.doubtScript();
    // The test has the answer to a request of its own in its hands.
    const refusal = unanswered(timeline.calls.filter(({ isLive, program }) => isLive && program));
    const overruns = this.#meters.map((meter) => meter.untoldOverrun());
    const recordings = this.#homes.flatMap(({ backends }) => backends.recordings);
    for (const problem of [refusal, ...overruns, ...recordings.map((backend) => backend.unplayed?.())]) {
      if (problem) timeline.addProblem(problem);
    }
  }
}
