// Asks git about a folder of the user's own.
import { spawnSync } from 'node:child_process';
import { isFolder, realPathOf } from '../files/paths.js';
import { runnerEnvironment } from '../settings/settings.js';

/** A hook that runs the tests has these set for its own repository. */
const OF_ANOTHER_REPOSITORY = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|\w+_PATHSPECS)$/;
/** With these, git runs no program that the repository names, and so it may belong to another user. */
const ONLY_READING = ['-c', 'core.fsmonitor=false', '-c', 'safe.directory=*', '--literal-pathspecs'];

/** What git prints in a folder, with the user's own config. It is `undefined` when git fails, as outside a repository. */
export function askGit(cwd: string, args: string[]): string | undefined {
  const variables = Object.entries(runnerEnvironment());
  const env = Object.fromEntries(variables.filter(([name]) => !OF_ANOTHER_REPOSITORY.test(name)));
  const options = { cwd, env, encoding: 'utf8', maxBuffer: Infinity } as const;
  const { status, stdout, error } = spawnSync('git', [...ONLY_READING, ...args], options);
  if (error)
    throw new Error(`git could not be run in ${cwd}: ${error.message}. Install it, and put it on PATH.`);
  return status === 0 ? stdout : undefined;
}

/** The real path of the top of the working tree that a folder is in. */
export function topOf(dir: string): string | undefined {
  const top = isFolder(dir) && askGit(dir, ['rev-parse', '--show-toplevel'])?.replace(/\n$/, '');
  return top ? realPathOf(top) : undefined;
}

/** A file of variables, in which people keep their keys. A sample of one is none. */
export const isEnvFile = (name: string): boolean =>
  /^(\.env(rc|\..+)?|.+\.env)$/.test(name) && !/\.(example|sample|template|dist)\b/.test(name);
