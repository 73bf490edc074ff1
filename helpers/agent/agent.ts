import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Launcher, Startable } from '../launch/launcher.js';
import {
  ARGUMENTS,
  LAUNCH_OPTIONS,
  type LaunchOptions,
  RUN_OPTIONS,
  type RunOptions,
  type SpawnOptions,
  type StartOptions,
  type Way,
} from '../launch/options.js';
import type { RunResult } from '../launch/result.js';
import type { SpawnedProgram } from '../launch/spawned.js';
import { commandLine } from '../process/command.js';
import { check, is, rejecting, type Shape } from '../text/check.js';
import { nearestNames, quote } from '../text/pattern.js';
import type { Extensions } from '../providers/connection.js';
import type { ProviderCli, StartKind } from '../providers/cli.js';
import { knownFeatures } from '../providers/feature-names.js';
import { type Installed, startOf } from '../providers/installed.js';
import type { Provider } from '../providers/provider.js';
import type { Call } from '../timeline/action.js';
import type { HookCall } from '../timeline/hook-run.js';
import type { Timeline } from '../timeline/timeline.js';
import type { Folders } from '../workspace/folders.js';
import { withAttached } from './attachments.js';
import { connectWith, joinServers, type Servers } from './extensions.js';
import { Features } from './features.js';
import { Hooks } from './hooks/hooks.js';
import { AGENT_OPTIONS, type AgentOptions } from './options.js';
import { findPlugins, type Plugin } from '../plugin/find.js';
import { releasesOf } from '../plugin/release.js';
import type { Runner } from '../providers/plugins.js';
import { runnerOf } from './runner.js';
import {
  insist,
  install,
  INSTALL_OPTIONS,
  type Installation,
  type Installer,
  type InstallOptions,
} from './install.js';
import { Sessions } from './sessions.js';
import { type AgentStart, missingFolders, planStart } from './start.js';
import { type AgentTerminal, withAgentControls } from './terminal.js';
import { waitUntilStarted } from './waits.js';

const EXTENSIONS: Shape<Extensions> = {
  shellHook: is.text,
  hooks: is.object,
  mcpServers: is.recordOf(is.object),
  mcpUrls: is.recordOf(is.text),
};

interface AgentParts {
  launcher: Launcher;
  provider: Provider;
  installed: Installed;
  name: string;
  /** Where the config file is. */
  rootDir: string;
  folders: Folders;
  timeline: Timeline;
  backends: Installer['backends'];
  /** False on a login, which goes past the gateway. */
  seesCalls: boolean;
  /** Ends the test as skipped, in the runner's own way. */
  skip: (reason: string) => void;
}

/** A start whose prompts all come from the test, and those that it starts with. */
type Conversing = AgentStart & { prompts: string[] };

/** A provider's own CLI, unmodified. */
export class Agent {
  readonly provider: Provider;
  /** What steps and messages call it. */
  readonly name: string;
  /** @internal */
  readonly hooks: Hooks;
  /** @internal */
  readonly sessions: Sessions;
  /** For each later start. The provider's own win over these. @internal */
  variables: Record<string, string> = {};

  readonly #parts: AgentParts;
  readonly #cli: ProviderCli;
  readonly #features: Features;
  readonly #kills: (() => Promise<void>)[] = [];
  #servers: Servers = {};
  #started = false;

  /** @internal */
  constructor(parts: AgentParts) {
    this.provider = parts.provider;
    this.name = parts.name;
    this.#parts = parts;
    this.#cli = parts.provider.cli as ProviderCli;
    this.#features = new Features(parts.provider, parts.skip);
    this.sessions = new Sessions(parts.timeline, parts.seesCalls);
    this.hooks = new Hooks({ ...parts, features: this.#features });
  }

  /** @internal */
  get folders(): Folders {
    return this.#parts.folders;
  }

  /** Every run of a hook that has ended, in the order in which they began. Secrets are masked. */
  get hookCalls(): HookCall[] {
    return this.hooks.calls();
  }

  /** Skips the test, with the provider's own reason, when its CLI lacks a feature such as `permissions`. */
  requires(feature: string): void {
    check('The feature of agent.requires()', feature, is.text);
    if (!knownFeatures.has(feature)) {
      const [nearest] = nearestNames(feature, [...knownFeatures], 1);
      this.#parts.timeline.addDoubt(
        `No provider knows the feature "${feature}", so nothing skips; did you mean "${nearest}"?`,
      );
    }
    const reason = this.#features.lack(feature);
    if (reason) this.#parts.skip(reason);
  }

  /** Adds MCP servers or hooks, in the provider's own config. Call it before the CLI is first started. */
  configure(extensions: Extensions): void {
    check('The argument of agent.configure()', extensions, is.object);
    this.#parts.launcher.checkOptions('agent.configure', extensions, EXTENSIONS);
    const { mcpServers, mcpUrls } = extensions;
    for (const [name, server] of Object.entries(mcpServers ?? {})) {
      check(`The command of the MCP server ${name}`, server.command, is.text);
      check(`The args of the MCP server ${name}`, server.args, is.optional(ARGUMENTS));
    }
    if (this.#started)
      throw new Error('agent.configure() came after the CLI had read its config. Call it first.');
    this.hooks.configure(extensions);
    if (mcpServers ?? mcpUrls) this.requires('mcp');
    for (const name of Object.keys({ ...mcpServers, ...mcpUrls })) this.#parts.timeline.mcpServers.add(name);
    this.#servers = joinServers(this.#servers, extensions);
  }

  /**
   * Installs a copy of a skill, a folder of skills, a plugin or a marketplace, as its users do. A relative path
   * starts at the config. The copy has what git would commit, or of an npm package what npm would pack. The test
   * is skipped when the folder has nothing for this CLI. A plugin for another major version of it is an error.
   */
  install(dir: string | URL, options: InstallOptions = {}): Promise<void> {
    return this.installWithout(dir, {}, options);
  }

  /** Installs a copy that lacks these files, folders and MCP servers. @internal */
  installWithout(
    dir: string | URL,
    lacking: Pick<Installer, 'hidden' | 'hiddenServers'>,
    options: InstallOptions = {},
  ): Promise<void> {
    return rejecting(() => {
      check('The folder of agent.install()', dir, is.either(is.text, is.instance(URL, 'a file URL')));
      const { rootDir, timeline, launcher } = this.#parts;
      launcher.checkOptions('agent.install', options, INSTALL_OPTIONS);
      const source = path.resolve(rootDir, dir instanceof URL ? fileURLToPath(dir) : dir);
      const { plugins, lack, remote, isForOtherMajor } = findPlugins(source, this.provider, options.include);
      if (isForOtherMajor) throw new Error(`${lack}.`);
      if (lack) this.#features.skip(lack);
      launcher.hideKeysIn(source);
      const leftOut =
        remote.length > 0 ? `, without ${remote.join(', ')}, which would have to be downloaded` : '';
      return timeline.act(
        { title: `Install ${path.basename(source)}${leftOut}`, method: 'agent.install', args: [dir] },
        async () => {
          for (const group of releasesOf(plugins))
            insist(group, await this.installRelease(group, lacking), this.provider);
        },
      );
    });
  }

  /** What the CLI refuses is told, and not thrown. @internal */
  async installRelease(
    plugins: [Plugin, ...Plugin[]],
    more: Pick<Installer, 'hidden' | 'hiddenServers' | 'config'>,
  ): Promise<Installation> {
    const { folders, timeline, launcher, backends } = this.#parts;
    for (const { dir } of plugins) launcher.hideKeysIn(dir);
    const step = (args: string[], binDir: string): Startable => ({
      ...this.#command({ method: 'agent.install', args: [args] }, args, commandLine(this.name, args)),
      lastVariables: (env) => ({ PATH: binDir + path.delimiter + env['PATH'] }),
    });
    const runner = (binDir: string): Runner => ({
      ...runnerOf(this),
      run: (args, options = {}) => launcher.run(step(args, binDir), options),
      spawn: (args, options = {}) => launcher.spawn(step(args, binDir), options),
    });
    const admit = (port: number): Promise<void> => launcher.admit(port);
    const installation = await install(plugins, {
      provider: this.provider,
      folders,
      backends,
      ...more,
      runner,
      admit,
    });
    for (const { mcpServers } of installation.release?.plugins ?? [])
      for (const server of mcpServers) timeline.mcpServers.add(server);
    return installation;
  }

  /** Kills each start of the CLI so far, with all that it has left running. @internal */
  async kill(): Promise<void> {
    await Promise.all(this.#kills.splice(0).map((kill) => kill()));
  }

  /** Runs one prompt headless, with the tools allowed unless `permissions` says otherwise. */
  ask(prompt: string, options: RunOptions & AgentOptions = {}): Promise<RunResult> {
    return rejecting(() => {
      check('The prompt of agent.ask()', prompt, is.string);
      this.#parts.launcher.checkOptions('agent.ask', options, { ...RUN_OPTIONS, ...AGENT_OPTIONS });
      const headless = this.#features.field('headless');
      const start = this.#plan('agent.ask', 'headless', options);
      const text = withAttached(prompt, start.attached);
      const args = start.args((extra) => headless.call(this.#cli, text, extra));
      const piped = this.#cli.promptOnStdin
        ? [text, options.input].filter(Boolean).join('\n')
        : options.input;
      const call = { method: 'agent.ask', args: [prompt, options] };
      const startable = this.#startable(call, args, `${this.name} ${quote(prompt)}`, {
        ...start,
        prompts: [text, options.input ?? ''],
      });
      return this.#parts.launcher.run(startable, {
        ...options,
        env: { ...start.attached.env, ...options.env },
        input: piped,
      });
    });
  }

  /** Runs the CLI with just these arguments, such as `['mcp', 'list']`, in its provider's environment. */
  run(args: string[], options: RunOptions = {}): Promise<RunResult> {
    return rejecting(() => this.#parts.launcher.run(this.#withOnly('run', args, options), options));
  }

  /** Starts the CLI with just these arguments, such as `['--acp']`, for a conversation on standard input and output. */
  spawn(args: string[] = [], options: SpawnOptions = {}): SpawnedProgram {
    return this.#parts.launcher.spawn(this.#withOnly('spawn', args, options), options);
  }

  /** Starts the CLI in a terminal, and resolves when it takes input. */
  async launch(options: LaunchOptions & AgentOptions = {}): Promise<AgentTerminal> {
    this.#parts.launcher.checkOptions('agent.launch', options, { ...LAUNCH_OPTIONS, ...AGENT_OPTIONS });
    this.#features.field('ready');
    const cli = this.#cli;
    const call = { method: 'agent.launch', args: [options] };
    const start = this.#plan('agent.launch', 'interactive', options);
    const args = start.args((extra) => [...(cli.interactive ?? []), ...extra]);
    const env = { ...start.attached.env, ...options.env };
    const terminal = await this.#parts.launcher.launch(
      this.#startable(call, args, this.name, { ...start, prompts: [] }),
      { enterDelayMs: cli.enterDelayMs, keysBeforeEnter: cli.keysBeforeEnter, ...options, env, echoes: true },
      (started) => waitUntilStarted(started, cli, start.modeCue),
    );
    const { provider } = this;
    return withAgentControls(terminal, { provider, cli, features: this.#features, attached: start.attached });
  }

  #plan(method: string, kind: StartKind, options: AgentOptions & StartOptions): AgentStart {
    const { projectDir, homeDir } = this.#parts.folders;
    const cwd = path.resolve(projectDir, options.cwd ?? '.');
    const start = planStart(kind, options, {
      cli: this.#cli,
      features: this.#features,
      projectDir,
      homeDir,
      cwd,
    });
    if (start.resumes) this.sessions.checkResumable(method, this.name, cwd);
    for (const folder of missingFolders(options.args ?? [], this.#cli, cwd))
      this.#parts.timeline.addDoubt(
        `The folder ${folder} does not exist, and ${this.name} goes on without it.`,
      );
    return start;
  }

  #withOnly(way: Way, args: string[], options: object): Startable {
    this.#parts.launcher.checkStart('agent', way, args, options);
    const call = { method: `agent.${way}`, args: [args, options] };
    return this.#startable(call, args, commandLine(this.name, args));
  }

  #startable(call: Call, args: string[], label: string, start?: Conversing): Startable {
    this.#started = true;
    return this.#command(call, args, label, start);
  }

  /** By itself, it is a start that reads no hooks and no servers. */
  #command(call: Call, args: string[], label: string, start?: Conversing): Startable {
    return {
      call,
      name: this.name,
      takesLogin: true,
      label,
      ...startOf(this.#parts.installed, args),
      connect: (endpoint) => {
        const extensions = {
          ...joinServers(endpoint.extensions ?? {}, this.#servers),
          shellHook: this.hooks.unrelayed,
        };
        const { env, files } = connectWith(this.provider, endpoint, extensions, this.#features);
        return { env: { ...this.variables, ...env }, files: { ...files, ...start?.attached.files } };
      },
      lastVariables: (env, cwd) => this.hooks.prepare(args, cwd, env),
      onStart: (record, cwd, kill) => {
        this.#kills.push(kill);
        record.allowsTools = start?.allowsTools;
        const prompts = this.#parts.timeline.secrets.maskAll(start?.prompts);
        record.prompts = prompts?.map((text) => ({ text, time: record.startedAt }));
        this.sessions.add(record, cwd, !!start?.resumes);
      },
    };
  }
}
