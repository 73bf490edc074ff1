import path from 'node:path';
import type { Launcher, Startable } from './launcher.js';
import type { LaunchOptions, RunOptions, RunResult } from './options.js';
import { commandLine } from '../process/command.js';
import { type Program, resolveProgram } from '../process/program.js';
import { programConnection } from '../providers/connection.js';
import type { Provider } from '../providers/provider.js';
import type { Terminal } from '../terminal/terminal.js';

/** The configured `program`, with the project's provider. */
export class Cli {
  readonly #launcher: Launcher;
  readonly #program: Program;
  readonly #provider: Provider | undefined;
  readonly #rootDir: string;

  /** @internal */
  constructor(launcher: Launcher, program: Program, provider: Provider | undefined, rootDir: string) {
    this.#rootDir = rootDir;
    this.#launcher = launcher;
    this.#program = program;
    this.#provider = provider;
  }

  /** Runs the program to its end. */
  run(args: string[] = [], options: RunOptions = {}): Promise<RunResult> {
    return this.#launcher.run(this.#startable('cli.run', args, options), options);
  }

  /** Starts the program in a terminal. */
  launch(args: string[] = [], options: LaunchOptions = {}): Promise<Terminal> {
    return this.#launcher.launch(this.#startable('cli.launch', args, options), options);
  }

  #startable(method: string, args: string[], options: object): Startable {
    if (!Array.isArray(args))
      throw new TypeError("The arguments must be an array of strings, such as ['-p', 'hello'].");
    const [program, provider] = [this.#program, this.#provider];
    const flags = provider && program.providerFlag ? [program.providerFlag, provider.name] : [];
    const name = program.name ?? path.basename(program.command);
    return {
      call: { method, args: [args, options] },
      name,
      takesLogin: true,
      label: commandLine(name, [...(program.args ?? []), ...flags, ...args]),
      command: () => {
        const resolved = resolveProgram(program, this.#rootDir);
        return { file: resolved.file, args: [...resolved.args, ...flags, ...args] };
      },
      connect: programConnection(provider),
    };
  }
}
