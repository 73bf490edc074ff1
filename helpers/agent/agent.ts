import fs from 'node:fs';
import path from 'node:path';
import type { Launcher, Startable } from '../launch/launcher.js';
import type { LaunchOptions, RunOptions, RunResult } from '../launch/options.js';
import { quote } from '../text/pattern.js';
import type { Extensions } from '../providers/connection.js';
import type { Provider, ProviderCli } from '../providers/provider.js';
import type { Call } from '../timeline/action.js';
import { type AgentTerminal, waitUntilStarted, withAgentControls } from './terminal.js';

/** What `ask` and `launch` take beyond the options of any program. */
export interface AgentOptions {
  /** More arguments for the CLI, such as `['--plugin-dir', dir]`. */
  args?: string[];
}

export interface AgentParts {
  launcher: Launcher;
  provider: Provider;
  /** The CLI's executable. */
  file: string;
  name: string;
  projectDir: string;
  /** Ends the test as skipped, in the runner's own way. */
  skip: (reason: string) => void;
}

/** A provider's own CLI, unmodified. */
export class Agent {
  readonly provider: Provider;
  /** What steps and messages call it. */
  readonly name: string;

  readonly #parts: AgentParts;
  readonly #cli: ProviderCli;
  #extensions: Extensions = {};
  #started = false;

  /** @internal */
  constructor(parts: AgentParts) {
    this.provider = parts.provider;
    this.name = parts.name;
    this.#parts = parts;
    this.#cli = parts.provider.cli as ProviderCli;
  }

  /** Skips the test, with the provider's own reason, when its CLI lacks a feature such as `permissions`. */
  requires(feature: string): void {
    const reason = this.provider.lacks?.[feature];
    if (reason) this.#parts.skip(reason);
  }

  /** Adds MCP servers or a hook, in the provider's own config. Call it before the CLI is first started. */
  configure({ shellHook, mcpServers }: Extensions): void {
    if (this.#started)
      throw new Error('agent.configure() came after the CLI had read its config. Call it first.');
    const hook = shellHook && path.resolve(this.#parts.projectDir, shellHook);
    if (hook && !fs.existsSync(hook))
      throw new Error(`The shellHook ${hook} does not exist. Write it first.`);
    if (hook) this.requires('hooks');
    if (mcpServers) this.requires('mcp');
    this.#extensions = {
      shellHook: hook ?? this.#extensions.shellHook,
      mcpServers: { ...this.#extensions.mcpServers, ...mcpServers },
    };
  }

  /** Runs one prompt headless, with the tools allowed. */
  ask(prompt: string, options: RunOptions & AgentOptions = {}): Promise<RunResult> {
    const args = this.#cli.headless(prompt, options.args ?? []);
    const piped = this.#cli.promptOnStdin
      ? [prompt, options.input].filter(Boolean).join('\n')
      : options.input;
    const call = { method: 'agent.ask', args: [prompt, options] };
    return this.#parts.launcher.run(this.#startable(call, args, `${this.name} ${quote(prompt)}`), {
      ...options,
      input: piped,
    });
  }

  /** Starts the CLI in a terminal, and resolves when it takes input. */
  async launch(options: LaunchOptions & AgentOptions = {}): Promise<AgentTerminal> {
    const cli = this.#cli;
    const call = { method: 'agent.launch', args: [options] };
    const startable = this.#startable(call, [...(cli.interactive ?? []), ...(options.args ?? [])], this.name);
    const terminal = await this.#parts.launcher.launch(
      startable,
      { enterDelayMs: cli.enterDelayMs, keysBeforeEnter: cli.keysBeforeEnter, ...options },
      (started) => waitUntilStarted(started, cli),
    );
    return withAgentControls(terminal, this.provider, cli);
  }

  #startable(call: Call, args: string[], label: string): Startable {
    this.#started = true;
    return {
      call,
      name: this.name,
      takesLogin: true,
      label,
      command: () => ({ file: this.#parts.file, args }),
      connect: (endpoint) => this.provider.connect({ ...endpoint, extensions: this.#extensions }),
    };
  }
}
