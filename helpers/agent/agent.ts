import type { Launcher, LaunchOptions, RunOptions, RunResult, Subject } from '../launcher.js';
import { quote } from '../pattern.js';
import { RunError } from '../process/run-error.js';
import { locateCli } from '../providers/locate.js';
import type { Provider, ProviderCli } from '../providers/provider.js';
import { type AgentTerminal, waitUntilReady, withAgentControls } from './terminal.js';

export interface AgentOptions {
  /** More arguments for the CLI, such as `['--plugin-dir', dir]`. */
  args?: string[];
}

/** A provider's own CLI, unmodified. */
export class Agent {
  readonly #launcher: Launcher;
  readonly #file: string;
  readonly #cli: ProviderCli;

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

  /** Runs one prompt headless, with the tools allowed. */
  ask(prompt: string, options: RunOptions & AgentOptions = {}): Promise<RunResult> {
    const args = this.#cli.headless(prompt, options.args ?? []);
    return this.#launcher.run(this.#subject(args, `${this.name} ${quote(prompt)}`), options);
  }

  /** Starts the CLI in a terminal, and resolves when it takes input. */
  async launch(options: LaunchOptions & AgentOptions = {}): Promise<AgentTerminal> {
    const cli = this.#cli;
    const subject = this.#subject([...(cli.interactive ?? []), ...(options.args ?? [])], this.name);
    const terminal = await this.#launcher.launch(
      subject,
      { enterDelayMs: cli.enterDelayMs, ...options },
      (started) => waitUntilReady(started, cli),
    );
    return withAgentControls(terminal, this.provider, cli);
  }

  #subject(args: string[], label: string): Subject {
    return {
      name: this.name,
      label,
      command: () => ({ file: this.#file, args }),
      connect: (endpoint) => this.provider.connect(endpoint),
    };
  }
}
