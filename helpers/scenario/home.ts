import { Agent } from '../agent/agent.js';
import { setSurroundings } from '../evidence/steady-context.js';
import { Cli } from '../launch/cli.js';
import { Launcher } from '../launch/launcher.js';
import { Workspace } from '../launch/workspace.js';
import { Mcp } from '../mcp/mcp.js';
import { Backends } from '../model/backends.js';
import { billingOf } from '../model/billing.js';
import { realModelFor } from '../model/real-model.js';
import { Player } from '../model/recordings/player.js';
import { dispatcher } from '../model/gateway/dispatch.js';
import { type Gateway, type Handler, startGateway } from '../model/gateway/server.js';
import { Model } from '../model/model.js';
import { searchPathOf } from '../workspace/version-managers.js';
import { doubtRefusals } from '../model/refusals.js';
import { Script } from '../model/script/script.js';
import { type Party, Callers } from '../model/gateway/callers.js';
import { checkProgram, type Program } from '../process/program.js';
import { RunError } from '../process/run-error.js';
import type { ProcessTree } from '../process/tree.js';
import type { ModelRequest } from '../protocols/conversation.js';
import { callNotesIn } from '../providers/call-notes.js';
import { atVersion, type Installed } from '../providers/installed.js';
import { providerKeys } from '../providers/keys.js';
import { locateCli } from '../providers/locate.js';
import type { Provider } from '../providers/provider.js';
import type { ServiceOptions } from '../service/options.js';
import { type ServiceProcess, startService } from '../service/process.js';
import type { RunSettings } from '../settings/settings.js';
import type { Confinement } from '../spawn/confinement.js';
import type { Timeline } from '../timeline/timeline.js';
import type { Meter } from '../tokens/meter.js';
import { UsageFiles } from '../tokens/usage-files.js';
import type { Folders } from '../workspace/folders.js';
import { placesOf } from '../workspace/placeholders.js';
import type { Plan } from './plan.js';

export interface HomeParts {
  settings: RunSettings;
  /** Where the config file is. */
  rootDir: string;
  timeline: Timeline;
  /** Ends the test as skipped, in the runner's own way. */
  skip: (reason: string) => void;
  folders: Folders;
  tree: ProcessTree;
  confinement: Confinement;
  plan: Plan;
  meter: Meter;
  /** The team's agent who lives here. */
  member?: string;
}

/** Programs on one plan: they share a provider, a way to the model and a budget. */
export interface Lane extends Plan, Party {}

/**
 * One home folder and its gateway. A CLI may keep the gateway's address in its config, so all lanes of a home use
 * the same one, and the key tells them apart.
 */
export class Home {
  static readonly #byModel = new WeakMap<Model, Home>();

  readonly model: Model;
  readonly workspace: Workspace;
  /** The lane of the home's own plan. */
  readonly lane: Lane;
  readonly backends: Backends;
  /** The CLIs that the test has asked for. */
  readonly clis = new Map<Provider, Installed>();

  readonly #parts: HomeParts;
  readonly #gateway: Gateway;
  readonly #script: Script;
  readonly #callers: Callers;
  readonly #usageFiles: UsageFiles;
  /** The placeholders in its recordings. */
  readonly #places: Record<string, string>;
  readonly #dispatch: Handler;
  /** Outside `mock` the script is ignored, so its rules need not be used. */
  #isScripted = false;
  /** The home whose test has borrowed the service that runs here. */
  #borrower: Home | undefined;
  #judgeKey: string | undefined;
  #mcp: Mcp | undefined;

  private constructor(parts: HomeParts, gateway: Gateway) {
    const { timeline, folders, rootDir, plan, meter, member } = parts;
    this.#parts = parts;
    this.#gateway = gateway;
    this.#script = new Script({
      provider: plan.provider,
      projectDir: folders.projectDir,
      mcpServers: timeline.mcpServers,
      skip: parts.skip,
    });
    this.#usageFiles = new UsageFiles(folders);
    this.#places = placesOf(folders, gateway.url);
    this.backends = new Backends(this.#script, timeline, rootDir, this.#places);
    this.lane = this.addLane(plan, meter);
    this.#callers = new Callers(this.lane);
    this.#dispatch = dispatcher(this.#callers, timeline, member);
    this.model = new Model(
      gateway.url,
      this.#callers.ownKey,
      this.#script,
      meter,
      timeline,
      () => callNotesIn(folders),
      member,
    );
    setSurroundings(this.model, { places: this.#places, rootDir, clis: this.clis, provider: plan.provider });
    this.workspace = this.#workspaceIn(folders);
    Home.#byModel.set(this.model, this);
  }

  /** Every model is made by a home. */
  static of(model: Model): Home {
    return Home.#byModel.get(model) as Home;
  }

  static async open(parts: HomeParts): Promise<Home> {
    const gateway = await startGateway((...request) => (home.#borrower ?? home).#dispatch(...request));
    const home: Home = new Home(parts, gateway);
    await parts.confinement.network?.admit(Number(new URL(gateway.url).port));
    return home;
  }

  /** The team's agent who lives here. */
  get member(): string | undefined {
    return this.#parts.member;
  }

  /** For the calls of a judge, which are metered and recorded, and are not among `model.requests`. */
  get judgeKey(): string {
    return (this.#judgeKey ??= this.#callers.admit(
      { ...this.lane, provider: undefined, isAside: true },
      Object.assign(this.lane.meter.open(), { running: false, program: 'the judge' }),
    ));
  }

  get mcp(): Mcp {
    return (this.#mcp ??= new Mcp(this.#parts.timeline, this.launcher()));
  }

  skip(reason: string): void {
    this.#parts.skip(reason);
  }

  /** Ends a program at the first request that `isLast` accepts. That request is seen, and not answered. */
  endAt(isLast: (request: ModelRequest) => boolean): void {
    this.#callers.endsAt = isLast;
  }

  addLane(plan: Plan, meter: Meter): Lane {
    const { timeline, settings } = this.#parts;
    const tokens = plan.access.kind === 'direct' ? Object.values(plan.access.env) : [];
    for (const secret of [...providerKeys(settings.runnerEnv), ...tokens]) timeline.secrets.add(secret);
    this.#isScripted ||= plan.access.kind === 'script';
    const chosen = realModelFor(plan.access, plan.provider, settings);
    const backend = this.backends.for(plan.access, plan.provider, chosen);
    const realModel = Player.recordingOf(backend)?.choice ?? chosen;
    return { ...plan, meter, realModel, backend, billingOf: (exchange) => billingOf(plan.access, exchange) };
  }

  cli(program: Program, lane = this.lane): Cli {
    checkProgram(program, this.#parts.timeline);
    return new Cli(this.launcher(lane), program, lane.provider, this.#parts.rootDir);
  }

  agent(provider: Provider, installed: Installed): Agent {
    const { folders, timeline, skip, member: name = provider.name } = this.#parts;
    return new Agent({
      launcher: this.launcher(),
      provider: atVersion(provider, installed.version),
      installed,
      name,
      rootDir: this.#parts.rootDir,
      folders,
      timeline,
      backends: this.backends,
      seesCalls: this.lane.access.kind !== 'direct',
      skip,
    });
  }

  /** A provider's CLI. One that is not installed is an error, or skips the test. */
  locate(provider: Provider, whenMissing: 'throw' | 'skip'): Installed {
    const { rootDir, settings, skip, plan } = this.#parts;
    const located = locateCli(provider, rootDir, settings, plan.program);
    if ('file' in located) {
      this.clis.set(provider, located);
      return located;
    }
    if (whenMissing === 'skip') skip(located.missing);
    throw new RunError('command-not-found', located.missing);
  }

  serve(options: ServiceOptions): Promise<ServiceProcess> {
    const { rootDir, timeline } = this.#parts;
    return startService(options, {
      launcher: this.launcher(),
      workspace: this.workspace,
      timeline,
      rootDir,
      gatewayUrl: this.model.url,
      provider: this.lane.provider,
      locate: (provider) => this.locate(provider, 'skip'),
    });
  }

  /**
   * Until the test ends, this home's lane serves the service that runs in `host` with `key`. Returns the service's
   * workspace, whose programs belong to this test.
   */
  borrow(host: Home, key: string): Workspace {
    const { folders } = host.#parts;
    this.#callers.admit(this.lane, this.lane.meter.open(), key);
    this.#script.workIn(folders.projectDir);
    for (const [text, placeholder] of Object.entries(host.#places)) {
      this.#places[text] = placeholder.replace('<', '<service-');
    }
    host.#borrower = this;
    const { network } = host.#parts.confinement;
    if (network) network.timeline = this.#parts.timeline;
    this.#parts.timeline.beforeEnd.push(() => {
      host.#borrower = undefined;
      if (network) network.timeline = host.#parts.timeline;
    });
    return this.#workspaceIn(folders);
  }

  launcher(lane = this.lane, folders = this.#parts.folders): Launcher {
    const { settings, rootDir, timeline, tree, confinement } = this.#parts;
    return new Launcher({
      folders,
      rootDir,
      timeline,
      tree,
      confinement,
      coverageDir: settings.coverageDir,
      inherited: { ...settings.inherited, PATH: searchPathOf(settings) },
      realModel: lane.realModel,
      usageFiles: this.#usageFiles,
      gatewayUrl: this.#gateway.url,
      meter: lane.meter,
      login: lane.access.kind === 'direct' ? lane.access : undefined,
      issueKey: (account) => this.#callers.admit(lane, account),
    });
  }

  /** Call it when the test is over: raises the doubts about what the script was to bring about. */
  doubtScript(): void {
    const { timeline } = this.#parts;
    const blocked = timeline.blockedPrompts();
    if (this.#isScripted) {
      this.#script.doubtUnusedRules(blocked);
      return doubtRefusals(this.model);
    }
    const isSilent = timeline.calls.every(({ side }) => side) && blocked.length === 0;
    const isSeen = this.lane.access.kind === 'live' || this.lane.access.kind === 'replay';
    if (isSeen && isSilent && this.#script.awaitsRequest)
      timeline.addDoubt(
        'The test has a rule, and the model got no request. The program may have ended early.',
        {},
      );
  }

  /** Kills the programs that were started here. */
  endPrograms(): Promise<void> {
    return this.#parts.tree.end();
  }

  closeGateway(): Promise<void> {
    return this.#gateway.close();
  }

  #workspaceIn(folders: Folders): Workspace {
    return new Workspace(folders, this.launcher(this.lane, folders), this.#parts.timeline);
  }
}
