// What git would commit of a folder, which is what the users of a plugin get.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isWithin, realPathOf, selfAndAncestors } from '../files/paths.js';
import { RESULT_FOLDERS, TOOL_FOLDERS, walk } from '../files/walk.js';
import { initRepository } from '../workspace/git.js';
import { askGit, isEnvFile, topOf } from '../workspace/git-files.js';
import { isSkill } from './skills.js';

/** The tracked files at `target`, and those that `git add` would take. `top` is the top of the working tree. */
function listFiles(top: string, target: string, gitDir?: string): string[] {
  const place = gitDir ? [`--git-dir=${gitDir}`, `--work-tree=${top}`] : [];
  const flags = [
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
    ...TOOL_FOLDERS.map((name) => `--exclude=${name}`),
  ];
  const listed = askGit(top, [...place, 'ls-files', ...flags, '--', path.relative(top, target) || '.']);
  if (listed === undefined)
    throw new Error(`git cannot list the files of ${target}. \`git status\` there shows why.`);
  return [...new Set(listed.split('\0'))].filter(Boolean).flatMap((name) => {
    const file = path.resolve(top, name);
    // A tracked file may be gone, or a link may have taken the place of its folder.
    if (realPathOf(path.dirname(file)) !== path.dirname(file)) return [];
    const stats = fs.lstatSync(file, { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return stats ? file : [];
    // A repository within this one. A worktree is neither tracked nor a repository of its own.
    const dotGit = fs.lstatSync(path.join(file, '.git'), { throwIfNoEntry: false });
    const isOwn = dotGit && (dotGit.isDirectory() || !name.endsWith('/'));
    return isOwn ? listFiles(file, file) : [];
  });
}

/** For a folder that no repository has files of. Its own .gitignore files hold, and nothing vouches for a .env. */
function listAlone(dir: string): string[] {
  const empty = fs.mkdtempSync(path.join(os.tmpdir(), 'fleetwright-git-'));
  try {
    initRepository(empty);
    return listFiles(dir, dir, path.join(empty, '.git')).filter((file) => !isEnvFile(path.basename(file)));
  } finally {
    fs.rmSync(empty, { recursive: true, force: true });
  }
}

/** The files that git would commit in a folder, and around it. All paths that it gives are real ones. */
export class Repository {
  /** What the test has named, though git ignores it. */
  readonly included: string[];
  readonly #dir: string;
  /** No link is followed out of this folder. */
  readonly #top: string;
  readonly #files: string[];
  #paths: Set<string> | undefined;

  /** `include` are paths from `dir`. */
  constructor(dir: string, include: string[] = []) {
    const real = (this.#dir = fs.realpathSync(dir));
    const top = topOf(real);
    const listed = top && isWithin(top, real) ? listFiles(top, real) : [];
    this.#top = top && listed.length > 0 ? top : real;
    this.included = include.flatMap((name) => {
      const file = path.resolve(real, name);
      const folder = realPathOf(path.dirname(file));
      if (folder && isWithin(real, folder) && fs.existsSync(file))
        return walk(path.join(folder, path.basename(file)), {
          skips: (one) => path.basename(one) === '.git',
        });
      throw new Error(`${name} in the option include is not in ${dir}. Give a path from that folder.`);
    });
    const results = RESULT_FOLDERS.map((name) => path.join(real, name)).filter((folder) => !isSkill(folder));
    const own = (listed.length > 0 ? listed : listAlone(real)).filter(
      (file) => !results.some((folder) => isWithin(folder, file)),
    );
    this.#files = [...new Set([...own, ...this.included])];
  }

  /** The files and links at a real path. There are none outside the repository. */
  filesAt(target: string): string[] {
    if (isWithin(this.#dir, target)) return this.#files.filter((file) => isWithin(target, file));
    return isWithin(this.#top, target) ? listFiles(this.#top, target) : [];
  }

  /** Whether users get this file, or something in this folder. The path may lead through links. */
  has(file: string): boolean {
    const real = realPathOf(file);
    if (!real) return false;
    this.#paths ??= new Set(this.#files.flatMap(selfAndAncestors));
    return isWithin(this.#dir, real) ? this.#paths.has(real) : this.filesAt(real).length > 0;
  }
}
