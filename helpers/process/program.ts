import fs from 'node:fs';
import path from 'node:path';
import { inspect } from 'node:util';
import { check, checkOptions, type Doubter, is, type Shape } from '../text/check.js';
import { type Command, findInstalled, hasFolderPart } from './command.js';
import { RunError } from './run-error.js';

/** The CLI under test. Relative paths start at the config file. */
export interface Program {
  /** An executable, a `.js` file, or a name in `node_modules/.bin` or on PATH. */
  command: string;
  /** Put before the arguments of each run. */
  args?: string[];
  /** Variables for each run. Those of the run itself win, and `undefined` takes one out. */
  env?: Record<string, string | undefined>;
  /** The flag that takes the project's provider, such as `--provider`. */
  providerFlag?: string;
  /** What steps and messages call it; by default the command's file name. */
  name?: string;
}

const PROGRAM: Shape<Program> = {
  command: is.text,
  args: is.listOf(is.string),
  env: is.recordOf(is.optional(is.string)),
  providerFlag: is.string,
  name: is.text,
};

export function checkProgram(program: Program, doubter: Doubter): void {
  checkOptions('the program', program, PROGRAM, doubter);
  check('The command of the program', program.command, is.text);
}

export const nameOf = ({ name, command }: Program): string => name ?? path.basename(command);

const SCRIPT = /^(?!-).+\.(?:[cm]?[jt]s|py|rb|sh|jar)$/;
/** A bare word and then more, or a flag after a path. A space elsewhere may be part of a folder's name. */
const HAS_ARGUMENTS = /^\s*[\w-]+\s|\s-|\.\w+\s/;
const TAKES_CODE = new Set(['-e', '--eval', '-p', '-c']);

/** Whether a command names a file, and not something to look for. */
const isPath = (command: string): boolean => hasFolderPart(command) || SCRIPT.test(command);

/** The folders from which the program's packages may be found. */
export function programDirs({ command }: Program, rootDir: string): string[] {
  return [rootDir, path.dirname(path.resolve(rootDir, command))];
}

/** Makes the program's paths absolute, since it will run in the workspace. */
export function resolveProgram({ command, args = [] }: Program, rootDir: string): Command {
  const built = (file: string): string => {
    const absolute = path.resolve(rootDir, file);
    if (fs.existsSync(absolute)) return absolute;
    if (file === command && HAS_ARGUMENTS.test(command)) {
      const [first, ...rest] = command.trim().split(/\s+/);
      throw new RunError(
        'command-not-found',
        `There is no file ${absolute}. No shell is used, so give the arguments apart: ${inspect({ command: first, args: [...rest, ...args] }, { breakLength: Infinity })}.`,
      );
    }
    throw new RunError(
      'program-not-built',
      `The program under test is not built: ${absolute} does not exist. ` +
        'Build it first (npm run build), or correct the path in the `program` option.',
    );
  };

  const entry = args.findIndex((arg) => !arg.startsWith('-'));
  return {
    file: isPath(command) ? built(command) : (findInstalled(command, rootDir) ?? command),
    args: args.map((arg, index) => {
      if (TAKES_CODE.has(args[index - 1] ?? '')) return arg;
      if (index === entry && SCRIPT.test(arg)) return built(arg);
      const looksLikePath = hasFolderPart(arg) || path.extname(arg) !== '';
      return looksLikePath && fs.existsSync(path.resolve(rootDir, arg)) ? path.resolve(rootDir, arg) : arg;
    }),
  };
}
