// npm runs as the user, so that their registry, proxy and cache apply.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { resolveCommand } from '../process/command.js';
import type { RunSettings } from '../settings/settings.js';

const QUIET = ['--no-audit', '--no-fund', '--no-update-notifier', '--loglevel=error'];

interface NpmOptions {
  cwd?: string;
  /** In the place of the runner's variables. */
  env?: NodeJS.ProcessEnv;
  /** Ends it early. */
  stop?: AbortSignal;
}

/** Gives what it has printed, and throws with its words when it fails. */
export async function npm(
  args: string[],
  { runnerEnv, inherited }: RunSettings,
  { cwd = process.cwd(), env = runnerEnv, stop }: NpmOptions = {},
): Promise<string> {
  stop?.throwIfAborted();
  const searchPath = [inherited['PATH'], path.dirname(process.execPath)].join(path.delimiter);
  const command = resolveCommand({ file: 'npm', args: [...args, ...QUIET] }, cwd, searchPath);
  const child = spawn(command.file, command.args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
  let [output, errors] = ['', ''];
  child.stdout.setEncoding('utf8').on('data', (text: string) => (output += text));
  child.stderr.setEncoding('utf8').on('data', (text: string) => (errors += text));
  const end = (): boolean => child.kill();
  stop?.addEventListener('abort', end);
  await once(child, 'close').finally(() => stop?.removeEventListener('abort', end));
  if (child.exitCode === 0) return output;
  throw new Error(`npm failed.\n${errors.trim()}`);
}
