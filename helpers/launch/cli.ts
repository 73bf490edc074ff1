import type { Launcher, Startable } from './launcher.js';
import type { LaunchOptions, RunOptions, SpawnOptions, Way } from './options.js';
import type { RunResult } from './result.js';
import type { SpawnedProgram } from './spawned.js';
import { commandLine } from '../process/command.js';
import { nameOf, type Program, resolveProgram } from '../process/program.js';
import { programConnection } from '../providers/connection.js';
import type { Provider } from '../providers/provider.js';
import { rejecting } from '../text/check.js';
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
    return rejecting(() => this.#launcher.run(this.#startable('run', args, options), options));
  }

  /** Starts the program for a conversation on its standard input and output. */
  spawn(args: string[] = [], options: SpawnOptions = {}): SpawnedProgram {
    return this.#launcher.spawn(this.#startable('spawn', args, options), options);
  }

  /** Starts the program in a terminal. */
  launch(args: string[] = [], options: LaunchOptions = {}): Promise<Terminal> {
    return rejecting(() => this.#launcher.launch(this.#startable('launch', args, options), options));
  }

  #startable(way: Way, args: string[], options: object): Startable {
    this.#launcher.checkStart('cli', way, args, options);
    const [program, provider] = [this.#program, this.#provider];
    const flags = provider && program.providerFlag ? [program.providerFlag, provider.name] : [];
    const name = nameOf(program);
    let build: string | undefined;
    return {
      call: { method: `cli.${way}`, args: [args, options] },
      name,
      takesLogin: true,
      env: program.env,
      label: commandLine(name, [...(program.args ?? []), ...flags, ...args]),
      command: () => {
        const resolved = resolveProgram(program, this.#rootDir);
        build = commandLine(resolved.file, resolved.args);
        return { file: resolved.file, args: [...resolved.args, ...flags, ...args] };
      },
      connect: programConnection(provider),
      onStart: (record) => void (record.build = build),
    };
  }
}
