import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { deflateSync } from 'node:zlib';

const NAME = 'fleetwright';
const EMAIL = 'fleetwright@example.invalid';

/** Set in both the home and the repository, so that it wins over the machine's system config. */
const IDENTITY = `[user]
\tname = ${NAME}
\temail = ${EMAIL}
[commit]
\tgpgsign = false
[tag]
\tgpgsign = false
[init]
\tdefaultBranch = main
[core]
\tautocrlf = false
[gc]
\tauto = 0
`;

function looseObject(type: string, content: string): { id: string; file: string; bytes: Buffer } {
  const raw = `${type} ${Buffer.byteLength(content)}\0${content}`;
  const id = createHash('sha1').update(raw).digest('hex');
  return { id, file: `objects/${id.slice(0, 2)}/${id.slice(2)}`, bytes: deflateSync(raw) };
}

const signature = `${NAME} <${EMAIL}> 1700000000 +0000`;
const emptyTree = looseObject('tree', '');
const firstCommit = looseObject(
  'commit',
  `tree ${emptyTree.id}\nauthor ${signature}\ncommitter ${signature}\n\nInitial commit\n`,
);

/** What every project starts from. git knows it also in a repository that a program has made anew. */
export const EMPTY_TREE = emptyTree.id;

/** What `git init` finds out about the system's usual file system. */
const CORE: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['filemode = true', 'ignorecase = true', 'precomposeunicode = true'],
  win32: ['filemode = false', 'ignorecase = true'],
};
const core = ['repositoryformatversion = 0', ...(CORE[process.platform] ?? ['filemode = true'])];

const REPOSITORY: [string, string | Buffer][] = [
  ['HEAD', 'ref: refs/heads/main\n'],
  ['config', `[core]\n\t${core.join('\n\t')}\n${IDENTITY}`],
  ['refs/heads/main', `${firstCommit.id}\n`],
  [emptyTree.file, emptyTree.bytes],
  [firstCommit.file, firstCommit.bytes],
];

/**
 * Writes a repository with one empty commit. No git process runs, so no config, template or hook of the user
 * is read, and it takes under a millisecond.
 */
export function initRepository(projectDir: string): void {
  fs.mkdirSync(path.join(projectDir, '.git', 'hooks'), { recursive: true });
  for (const [name, content] of REPOSITORY) {
    const file = path.join(projectDir, '.git', name);
    if (name.includes('/')) fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
  }
}

export function writeIdentity(homeDir: string): void {
  // An empty helper drops the system's, which on macOS stores passwords in the user's keychain.
  fs.writeFileSync(path.join(homeDir, '.gitconfig'), `${IDENTITY}[credential]\n\thelper =\n`);
}
