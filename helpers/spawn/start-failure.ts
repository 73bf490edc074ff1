import type { Command } from '../process/command.js';
import type { Exit } from '../process/exit.js';
import { isForkOnly } from '../process/process-table.js';
import { RunError } from '../process/run-error.js';
import { messageOf } from '../text/json.js';

/** By Node's code for the error, and by the C library's words for it. */
const HINTS: [RegExp, string][] = [
  [/ENOENT|No such file/, 'The interpreter or the loader that it names is missing.'],
  [/E2BIG|too long/, 'Its arguments and environment are too long: pass the text in a file or as input.'],
];

/** What node-pty's child prints, before it exits with code 1, when it cannot become the program. */
const PTY_FAILURE = /^(?:execvp\(3\)|chdir\(2\)) failed\.: (.*)\r?\n$/;

export function startFailure({ file }: Command, cause: string): RunError {
  const hint = HINTS.find(([sign]) => sign.test(cause))?.[1] ?? '';
  return new RunError('start-failed', `Cannot start ${file}: ${cause}. ${hint}`.trimEnd());
}

/** Calls `spawn`, and makes `start-failed` of what the system refuses at once. */
export function starting<T>(command: Command, env: Record<string, string>, spawn: () => T): T {
  // A pty would cut such a value short, and Node's error would show it.
  const variable = Object.keys(env).find((name) => `${name}${env[name]}`.includes('\0'));
  if (variable) throw startFailure(command, `the variable ${variable} has a NUL character in it`);
  if (command.args.some((arg) => arg.includes('\0')))
    throw startFailure(command, 'an argument has a NUL character in it');
  try {
    return spawn();
  } catch (error) {
    throw startFailure(command, messageOf(error));
  }
}

/** Whether the child of a pty has become its program. Only Linux tells. Of one that has ended, its exit will tell. */
export function hasExecuted(pid: number): boolean {
  return process.platform !== 'linux' || !isForkOnly(pid);
}

/** Why the child of a pty, which has ended, never became its program. */
export function ptyFailureCause({ exitCode }: Exit, output: string): string | undefined {
  return exitCode === 1 ? PTY_FAILURE.exec(output)?.[1] : undefined;
}
