import fs from 'node:fs';
import path from 'node:path';
import { selfAndAncestors } from '../files/paths.js';
import { which } from '../libraries/lazy.js';
import { shimTarget } from './cmd-shim.js';
import { whyNotRunnable } from './executable.js';
import { RunError } from './run-error.js';

/** What is handed to the operating system. No shell ever sees it. */
export interface Command {
  file: string;
  args: string[];
}

export const NODE_SCRIPT = /\.[cm]?js$/;
const TYPESCRIPT = /\.[cm]?tsx?$/;

export function hasFolderPart(command: string): boolean {
  return path.basename(command) !== command;
}

export function findOnPath(name: string, searchPath: string): string | undefined {
  return which.sync(name, { path: searchPath || path.delimiter, nothrow: true }) ?? undefined;
}

/** Looks in the `node_modules/.bin` of `rootDir` and of the folders above it. */
export function findInstalled(name: string, rootDir: string): string | undefined {
  const folders = selfAndAncestors(rootDir).map((dir) => path.join(dir, 'node_modules', '.bin'));
  return findOnPath(name, folders.join(path.delimiter));
}

/** Finds the file to start, so that a missing command is an error before anything runs. */
export function resolveCommand({ file, args }: Command, cwd: string, searchPath: string): Command {
  if (!Array.isArray(args) || args.some((arg) => typeof arg !== 'string')) {
    throw new TypeError(`The arguments of ${file} must be an array of strings, such as ['-p', 'hello'].`);
  }
  if (!fs.statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new RunError('start-failed', `Cannot start ${file}: the folder ${cwd} (cwd) does not exist.`);
  }
  const found = hasFolderPart(file) ? path.resolve(cwd, file) : findOnPath(file, searchPath);
  if (!found || !fs.statSync(found, { throwIfNoEntry: false })?.isFile()) {
    const where = found ? `there is no file ${found}` : 'it is not on PATH';
    const fix = /\s/.test(file)
      ? 'No shell is used: give the command alone, and its arguments as an array.'
      : 'Install it, or give its full path.';
    throw new RunError('command-not-found', `Command not found: ${file} (${where}). ${fix}`);
  }
  if (/\.(cmd|bat)$/i.test(found)) {
    const { file: target, nodeFlags } = shimTarget(found);
    return nodeFlags
      ? { file: process.execPath, args: [...nodeFlags, target, ...args] }
      : { file: target, args };
  }
  if (NODE_SCRIPT.test(found)) return { file: process.execPath, args: [found, ...args] };
  if (TYPESCRIPT.test(found) && !fs.readFileSync(found, 'utf8').startsWith('#!')) {
    throw new RunError(
      'start-failed',
      `Cannot start ${found}: it is TypeScript. Name the built file, or have a runner start it, as in { command: 'tsx', args: ['src/cli.ts'] }.`,
    );
  }
  try {
    fs.accessSync(found, fs.constants.X_OK);
  } catch {
    throw new RunError('start-failed', `Cannot start ${found}: it is not executable. Run chmod +x on it.`);
  }
  const folders = searchPath.split(path.delimiter).map((dir) => path.resolve(cwd, dir));
  const isOnPath = (name: string): boolean => !!findOnPath(name, folders.join(path.delimiter));
  const reason = whyNotRunnable(found, { cwd, isOnPath });
  if (reason) throw new RunError('start-failed', `Cannot start ${found}: ${reason}.`);
  return { file: found, args };
}

/** One word for a POSIX shell, in single quotes, where it expands nothing. */
export function shellWord(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** The command as a person would type it, for titles and messages. */
export function commandLine(name: string, args: string[]): string {
  return [name, ...args]
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : shellWord(word).replaceAll('\n', '\\n')))
    .join(' ');
}
