import path from 'node:path';
import { Agent } from './agent/agent.js';
import { Cli } from './cli.js';
import { Launcher } from './launcher.js';
import { dispatcher } from './model/dispatch.js';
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
import { Meter } from './tokens/meter.js';
import { waitUntil } from './wait.js';
import { removeFolder } from './workspace/cleanup.js';
import { createFolders } from './workspace/folders.js';
import { Workspace } from './workspace/workspace.js';

export interface ScenarioOptions {
  /** Names the workspace's folder. */
  name: string;
  /** Where `.e2e-runs`, `node_modules` and relative paths are looked for; by default the current folder. */
  rootDir?: string;
  provider?: string | Provider;
  settings?: Settings;
  runAction?: ActionRunner;
  /** Ends the test as skipped. By default it throws. */
  skip?: (reason: string) => void;
}

const LAST_OUTPUT_MS = 2000;

function cannotSkip(reason: string): never {
  throw new Error(`This test cannot run here: ${reason}`);
}

/** Everything that one test owns, for any runner. End it with `stop`, then `remove`. */
export class Scenario {
  readonly workspace: Workspace;

  private constructor(
    readonly launcher: Launcher,
    readonly model: Model,
    readonly provider: Provider | undefined,
    private readonly gateway: Gateway,
  ) {
    this.workspace = new Workspace(launcher);
  }

  static async open(options: ScenarioOptions): Promise<Scenario> {
    const { name, rootDir = process.cwd(), settings = readSettings(), skip = cannotSkip } = options;
    const provider = options.provider === undefined ? undefined : providerOf(options.provider);
    const timeline = new Timeline(new Secrets(settings.secrets), options.runAction);
    const folders = createFolders(settings.runsDir ?? path.join(rootDir, '.e2e-runs'), name);
    const meter = new Meter();
    const script = new Script({ provider, projectDir: folders.projectDir });
    const gateway = await startGateway(dispatcher({ backend: script, meter, provider, timeline }));
    const tree = new ProcessTree(settings.inherited);
    const launcher = new Launcher({
      settings,
      folders,
      rootDir,
      timeline,
      tree,
      meter,
      gatewayUrl: gateway.url,
      skip,
    });
    return new Scenario(launcher, new Model(gateway.url, script, meter, timeline), provider, gateway);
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
    await this.gateway.close();
    const allExited = (): boolean => timeline.programs.every((program) => program.exit ?? !program.terminal);
    await waitUntil({ holds: allExited, wakeOn: [timeline.changed], timeout: LAST_OUTPUT_MS });
  }

  /** Deletes the workspace unless it is to be kept, and says whether it is still there. */
  async remove(): Promise<{ kept: boolean }> {
    const { folders, settings } = this.launcher.context;
    await removeFolder(folders.tempDir);
    return { kept: settings.keepArtifacts || !(await removeFolder(folders.root)) };
  }
}
