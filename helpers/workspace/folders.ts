import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { removeFolderNow } from './cleanup.js';
import { initRepository, writeIdentity } from './git.js';
import { writeOwner } from './owner.js';

/** The folders of one test. All are absolute and free of links. */
export interface Folders {
  root: string;
  projectDir: string;
  homeDir: string;
  fleetHome: string;
  artifactsDir: string;
  /** Outside `root` and short, because the path of a Unix socket ends at about 100 bytes. */
  tempDir: string;
}

/** Where the `.git` file at a workspace's root leads. */
export const NO_REPOSITORY = 'no-repository-above-the-project';

const NAME_BYTES = 48;
const LONGEST_TEMP_ROOT = 30;

/** A title as a folder name that is short and legal on every system. */
export function slug(title: string): string {
  let name = '';
  for (const character of title
    .normalize('NFC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '-')) {
    if (Buffer.byteLength(name + character) > NAME_BYTES) break;
    name += character;
  }
  return name.replace(/^-|-$/g, '') || 'scenario';
}

/** Makes `<runsDir>/<scenario>-<timestamp>` with its project, artifacts and home. */
export function createFolders(runsDir: string, scenario: string): Folders {
  fs.mkdirSync(runsDir, { recursive: true });
  const root = claimRoot(path.join(fs.realpathSync(runsDir), slug(scenario)));
  let tempDir: string | undefined;
  try {
    tempDir = createTempDir();
    return fillRoot(root, tempDir);
  } catch (error) {
    // Nobody else knows of these yet, and the likeliest cause is a full disk.
    for (const dir of [root, tempDir]) if (dir) removeFolderNow(dir);
    throw error;
  }
}

function fillRoot(root: string, tempDir: string): Folders {
  const projectDir = path.join(root, 'project');
  const artifactsDir = path.join(root, 'artifacts');
  writeOwner({ root, tempDir });

  // git stops searching upward at a .git file, even one that leads nowhere. Without it, git run in the home
  // folder, or in a project whose .git was removed, would work on the repository that holds the workspace.
  fs.writeFileSync(path.join(root, '.git'), `gitdir: ${NO_REPOSITORY}\n`);
  fs.mkdirSync(artifactsDir);
  initRepository(projectDir);
  return { root, projectDir, artifactsDir, tempDir, ...createHome(path.join(root, 'home')) };
}

export function createHome(homeDir: string): Pick<Folders, 'homeDir' | 'fleetHome'> {
  const fleetHome = path.join(homeDir, '.fleet');
  fs.mkdirSync(fleetHome, { recursive: true });
  // Codex does not start when its variable names a folder that is not there.
  fs.mkdirSync(path.join(homeDir, '.codex'), { recursive: true });
  writeIdentity(homeDir);
  return { homeDir, fleetHome };
}

/** mkdir fails when the name is taken, so two workers never get the same one. */
function claimRoot(base: string): string {
  for (let timestamp = Date.now(); ; timestamp++) {
    try {
      fs.mkdirSync(`${base}-${timestamp}`);
      return `${base}-${timestamp}`;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}

function createTempDir(): string {
  const tooLong = process.platform !== 'win32' && os.tmpdir().length > LONGEST_TEMP_ROOT;
  const dir = path.join(
    fs.realpathSync(tooLong ? '/tmp' : os.tmpdir()),
    `fw-${randomBytes(5).toString('hex')}`,
  );
  fs.mkdirSync(dir, { mode: 0o700 });
  return dir;
}
