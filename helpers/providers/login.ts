import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { selfAndAncestors } from '../files/paths.js';
import { findOnPath } from '../process/command.js';
import type { AuthCommand, ProviderAuth } from './provider.js';
import type { RunSettings } from '../settings/settings.js';
import { oncePerRun } from '../settings/run-folder.js';

/** The variables that carry a login, or why there is none and how to get one. */
type Login = { env: Record<string, string> } | { missing: string };

const COMMAND_TIMEOUT_MS = 15_000;

/** A token stays in the memory of the worker that fetched it. */
const fetchedTokens = new Map<string, Promise<string | undefined>>();

/** Looks for a login in the runner's variables, then in a credentials file, then through a command. */
export async function findLogin(
  name: string,
  auth: ProviderAuth,
  sdkDirs: string[],
  settings: RunSettings,
): Promise<Login> {
  const { sdk, variables, status, olderStatus, token, fix } = auth;
  if (sdk && sdkDirs.length > 0 && !isInstalled(sdk, sdkDirs)) {
    return { missing: `${sdk} is not installed. Run \`npm install -D ${sdk}\`.` };
  }

  const valueOf = (variable: string): string => settings.runnerEnv[variable]?.trim() ?? '';
  const given = variables.find(valueOf);
  if (given) return { env: { [given]: valueOf(given) } };
  const stored = auth.storedToken?.(settings.runnerEnv);
  if (stored) return { env: { [variables[0]]: stored } };

  const without = (cause: string): Login => ({ missing: `${name} has no usable login: ${cause}. ${fix}` });
  if (!status) return without(`${variables.join(' or ')} is not set`);
  if (!locate(status, settings)) return without(`${status[0]} is not on PATH`);
  const loggedIn = await oncePerRun(`auth-${name}`, async () => {
    const { stdout, stderr } = await outputOf(status, settings);
    const isOlder = olderStatus && /unknown (flag|option)/i.test(stderr);
    return (isOlder ? (await outputOf(olderStatus, settings)).stdout : stdout) !== undefined;
  });
  if (!loggedIn) return without(`\`${(olderStatus ?? status).join(' ')}\` failed`);
  if (!token) return without(`\`${status.join(' ')}\` succeeds, but its token cannot be read`);

  if (!fetchedTokens.has(name))
    fetchedTokens.set(
      name,
      outputOf(token, settings).then(({ stdout }) => stdout),
    );
  const fetched = await fetchedTokens.get(name);
  return fetched ? { env: { [variables[0]]: fetched } } : without(`\`${token.join(' ')}\` gave no token`);
}

function isInstalled(name: string, dirs: string[]): boolean {
  return dirs.flatMap(selfAndAncestors).some((dir) => fs.existsSync(path.join(dir, 'node_modules', name)));
}

function locate([command]: AuthCommand, settings: RunSettings): string | undefined {
  return findOnPath(command, settings.inherited['PATH'] ?? '');
}

interface Output {
  /** Missing when the command failed. */
  stdout?: string;
  stderr: string;
}

/** It runs as the user, since the login is theirs. */
function outputOf(command: AuthCommand, settings: RunSettings): Promise<Output> {
  const options = { env: settings.runnerEnv, timeout: COMMAND_TIMEOUT_MS, killSignal: 'SIGKILL' } as const;
  return new Promise<Output>((resolve) => {
    const child = execFile(
      locate(command, settings) ?? command[0],
      command.slice(1),
      options,
      (error, stdout, stderr) => resolve({ stdout: error ? undefined : stdout.trim(), stderr }),
    );
    child.stdin?.end();
    // Windows throws at once for a file that only a shell can start.
  }).catch(() => ({ stderr: '' }));
}
