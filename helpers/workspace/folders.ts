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
const SHORTEST_NAME_BYTES = 12;
/** On macOS the path of a socket ends at 103 bytes. This leaves room for such as /.my-plugin/daemon.sock. */
const HOME_BYTES = 80;
const LONGEST_TEMP_ROOT = 30;

/** A title as a folder name that is short and legal on every system. */
export function slug(title: string, bytes = NAME_BYTES): string {
  let name = '';
  for (const character of title
    .normalize('NFC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '-')) {
    if (Buffer.byteLength(name + character) > bytes) break;
    name += character;
  }
  return name.replace(/^-|-$/g, '') || 'scenario';
}

/** Makes `<runsDir>/<scenario>-<timestamp>` with its project, artifacts and home. */
export function createFolders(runsDir: string, scenario: string): Folders {
  fs.mkdirSync(runsDir, { recursive: true });
  const root = claimRoot(rootBase(fs.realpathSync(runsDir), scenario));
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

/** The title is cut shorter where that lets a socket fit in the home. */
function rootBase(runsDir: string, title: string): string {
  const room = HOME_BYTES - Buffer.byteLength(path.join(runsDir, `-${Date.now()}`, 'home'));
  return path.join(
    runsDir,
    slug(title, room < SHORTEST_NAME_BYTES ? NAME_BYTES : Math.min(room, NAME_BYTES)),
  );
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
  // Windows finds no folder of the user's where these two are missing.
  for (const name of process.platform === 'win32' ? ['Roaming', 'Local'] : [])
    fs.mkdirSync(path.join(homeDir, 'AppData', name), { recursive: true });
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

/** Makes a folder with a short path. On macOS the user's own temp folder takes 56 bytes. */
export function createTempDir(): string {
  const usual = fs.realpathSync(os.tmpdir());
  const isTooLong = process.platform !== 'win32' && Buffer.byteLength(usual) > LONGEST_TEMP_ROOT;
  const dir = path.join(isTooLong ? fs.realpathSync('/tmp') : usual, `fw-${randomBytes(5).toString('hex')}`);
  fs.mkdirSync(dir, { mode: 0o700 });
  return dir;
}
