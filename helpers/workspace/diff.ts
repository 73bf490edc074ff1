import { execFile, type ExecFileException } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const MEGABYTE = 2 ** 20;
const LIMIT = 64 * MEGABYTE;
/** Files over this size come last, so that they push no small change out of sight. */
const LARGE = MEGABYTE;
const TIMEOUT_MS = 20_000;
const NAMED_IN_A_NOTE = 20;

interface Output {
  stdout: string;
  /** There was more than the limit. */
  cut: boolean;
}

type Git = (args: string[], options?: { input?: string; limit?: number }) => Promise<Output>;

interface Entry {
  name: string;
  /** The larger of its sizes now and in the commit. */
  size: number;
  /** The least that its diff can be. */
  change: number;
  /** A FIFO, a socket or a device has taken its place. */
  special: boolean;
}

/** A line that says what a text lacks. */
export const note = (text: string): string => `[fleetwright: ${text}]\n`;
export const NOTE = /^\[fleetwright: .*/m;

/**
 * All that differs from the commit `base`, untracked files included. What does not fit the limit, or cannot be read,
 * is named in a note at the end. The project's own index is left alone.
 */
export function diffSince(
  base: string,
  projectDir: string,
  env: Record<string, string>,
  limit = LIMIT,
): Promise<string> {
  return withOwnIndex(projectDir, env, async (git) =>
    diffOf(await entriesOf(git, base, projectDir), git, base, limit),
  );
}

/** Stores the project's files as a tree, which may be a `base`. No commit and no branch shows it. */
export function storeTree(projectDir: string, env: Record<string, string>): Promise<string> {
  return withOwnIndex(projectDir, env, async (git) => {
    // What it cannot add, a later diff names.
    await git(['add', '--all', '--ignore-errors']).catch(() => undefined);
    return (await git(['write-tree'])).stdout.trim();
  });
}

async function withOwnIndex(
  projectDir: string,
  env: Record<string, string>,
  work: (git: Git) => Promise<string>,
): Promise<string> {
  if (!fs.existsSync(projectDir)) throw new Error(`the project folder has been deleted: ${projectDir}`);
  const tempDir = env['TMPDIR'] ?? '';
  // A subject may have deleted it.
  fs.mkdirSync(tempDir, { recursive: true, mode: 0o700 });
  const scratch = fs.mkdtempSync(path.join(tempDir, 'fleetwright-diff-'));
  try {
    return await work(gitIn(projectDir, { ...env, GIT_INDEX_FILE: path.join(scratch, 'index') }));
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

async function diffOf(entries: Entry[], git: Git, base: string, limit: number): Promise<string> {
  const large: Entry[] = [];
  const leftOut: Entry[] = [];
  let total = 0;
  for (const entry of entries.toSorted((a, b) => a.change - b.change)) {
    total += entry.change;
    if (entry.special || total > limit) leftOut.push(entry);
    else if (entry.size > LARGE) large.push(entry);
  }

  const passes = [
    ['.', ...[...large, ...leftOut].map(({ name }) => `:(exclude,literal)${name}`)],
    large.map(({ name }) => `:(literal)${name}`),
  ];
  const notes: string[] = [];
  let diff = '';
  for (const pathspecs of passes.filter((pass) => pass.length > 0)) {
    await git(['read-tree', base]);
    // It adds all the rest before it fails, as it does on a nested repository without a commit.
    await git(['add', '--all', '--ignore-errors', '--pathspec-from-file=-', '--pathspec-file-nul'], {
      input: pathspecs.join('\0'),
    }).catch((error: Error) => notes.push(note(`changes may be missing: ${error.message}`)));
    const { stdout, cut } = await git(
      ['diff', '--cached', '--no-color', '--no-ext-diff', '--no-textconv', base],
      { limit: Math.max(1, limit - Buffer.byteLength(diff)) },
    );
    // Half a line could end in a piece of a secret that is too short to be masked.
    diff += cut ? stdout.slice(0, stdout.lastIndexOf('\n') + 1) : stdout;
    if (!cut) continue;
    notes.unshift(note(`the diff is cut here, at its limit of ${limit} bytes`));
    break;
  }

  for (const { name, size, special } of leftOut.slice(-NAMED_IN_A_NOTE)) {
    const reason = special
      ? 'it is not a regular file'
      : `its ${size} bytes do not fit the limit of ${limit}`;
    notes.push(note(`${name} is left out: ${reason}`));
  }
  if (leftOut.length > NAMED_IN_A_NOTE)
    notes.push(note(`${leftOut.length - NAMED_IN_A_NOTE} more files are left out`));
  return diff + notes.join('');
}

/** The files of the commit and the untracked ones, measured without being read. */
async function entriesOf(git: Git, base: string, projectDir: string): Promise<Entry[]> {
  const list = async (...args: string[]): Promise<string[]> =>
    (await git(args, { limit: Infinity })).stdout.split('\0').filter(Boolean);
  await git(['read-tree', base]);
  const sizes = new Map<string, number>();
  for (const name of await list('ls-files', '-z', '--others', '--exclude-standard')) sizes.set(name, 0);
  for (const line of await list('ls-tree', '-z', '-r', '--long', base)) {
    const [, size, name] = /^\S+ blob \S+ +(\d+)\t(.*)$/s.exec(line) ?? [];
    if (name) sizes.set(name, Number(size));
  }
  return [...sizes].map(([name, before]) => {
    const stats = statsOf(path.join(projectDir, name));
    const now = stats?.isFile() ? stats.size : 0;
    const special = !!stats && !stats.isFile() && !stats.isDirectory() && !stats.isSymbolicLink();
    return { name, size: Math.max(now, before), change: special ? 0 : Math.abs(now - before), special };
  });
}

function statsOf(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file);
  } catch {
    return undefined;
  }
}

function gitIn(cwd: string, env: Record<string, string>): Git {
  // Naming the repository keeps git from finding one further up when the workspace has lost its own.
  const common = ['--git-dir=.git', '--work-tree=.', '-c', 'core.quotePath=false'];
  const git: Git = (args, { input = '', limit = LIMIT } = {}) =>
    new Promise((resolve, reject) => {
      const options = { cwd, env, maxBuffer: limit, timeout: TIMEOUT_MS };
      const child = execFile('git', [...common, ...args], options, (error, stdout, stderr) => {
        const cut = error?.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER' && error.message.includes('stdout');
        if (!error || cut) resolve({ stdout, cut });
        // Control+C goes to the runner's whole process group, and was not meant for git.
        else if (error.signal === 'SIGINT') resolve(git(args, { input, limit }));
        else reject(new Error(`git ${args[0]} ${describeFailure(error, stderr)}`));
      });
      // When git ends without reading its input, its exit says why.
      child.stdin?.on('error', () => undefined).end(input);
    });
  return git;
}

function describeFailure({ killed, message }: ExecFileException, stderr: string): string {
  if (killed) return `did not end within ${TIMEOUT_MS} ms`;
  const errors = stderr.split('\n').filter((line) => /^(error|fatal):/.test(line));
  return `failed: ${errors.slice(0, 3).join('; ') || message}`;
}
