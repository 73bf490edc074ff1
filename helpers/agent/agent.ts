import fs from 'node:fs';
import path from 'node:path';
import type { Launcher, LaunchOptions, RunOptions, RunResult, Subject } from '../launch/launcher.js';
import { quote } from '../text/pattern.js';
import { RunError } from '../process/run-error.js';
import type { Extensions } from '../providers/connection.js';
import { locateCli } from '../providers/locate.js';
import type { Provider, ProviderCli } from '../providers/provider.js';
import { type AgentTerminal, waitUntilStarted, withAgentControls } from './terminal.js';

export interface AgentOptions {
  /** More arguments for the CLI, such as `['--plugin-dir', dir]`. */
  args?: string[];
}

/** A provider's own CLI, unmodified. */
export class Agent {
  readonly #launcher: Launcher;
  readonly #file: string;
  readonly #cli: ProviderCli;
  #extensions: Extensions = {};
  #started = false;

  constructor(
    launcher: Launcher,
    readonly provider: Provider,
    readonly name = provider.name,
  ) {
    const located = locateCli(provider, launcher.context.rootDir, launcher.context.settings);
    if ('missing' in located) throw new RunError('command-not-found', located.missing);
    this.#launcher = launcher;
    this.#file = located.file;
    this.#cli = provider.cli as ProviderCli;
  }

  /** Skips the test, with the provider's own reason, when its CLI lacks a feature such as `permissions`. */
  requires(feature: string): void {
    const reason = this.provider.lacks?.[feature];
    if (reason) this.#launcher.context.skip(reason);
  }

  /** Adds MCP servers or a hook, in the provider's own config. Call it before the CLI is first started. */
  configure({ shellHook, mcpServers }: Extensions): void {
    if (this.#started)
      throw new Error('agent.configure() came after the CLI had read its config. Call it first.');
    const hook = shellHook && path.resolve(this.#launcher.context.folders.projectDir, shellHook);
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
    return this.#launcher.run(this.#subject(args, `${this.name} ${quote(prompt)}`), {
      ...options,
      input: piped,
    });
  }

  /** Starts the CLI in a terminal, and resolves when it takes input. */
  async launch(options: LaunchOptions & AgentOptions = {}): Promise<AgentTerminal> {
    const cli = this.#cli;
    const subject = this.#subject([...(cli.interactive ?? []), ...(options.args ?? [])], this.name);
    const terminal = await this.#launcher.launch(
      subject,
      { enterDelayMs: cli.enterDelayMs, keysBeforeEnter: cli.keysBeforeEnter, ...options },
      (started) => waitUntilStarted(started, cli),
    );
    return withAgentControls(terminal, this.provider, cli);
  }

  #subject(args: string[], label: string): Subject {
    this.#started = true;
    return {
      name: this.name,
      label,
      command: () => ({ file: this.#file, args }),
      connect: (endpoint) => this.provider.connect({ ...endpoint, extensions: this.#extensions }),
    };
  }
}
