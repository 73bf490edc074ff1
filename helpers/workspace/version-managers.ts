// The shims of asdf and mise, and the proxies of rustup, find their tools through the home, which a test replaces.
// So each manager is asked here, as the user, and the folders that it names go before its own. A program then gets the
// versions that the user gets, and neither the manager's settings nor a way to install into the user's home.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { foldersIn } from '../files/walk.js';
import { findOnPath } from '../process/command.js';
import type { RunSettings } from '../settings/settings.js';

const TIMEOUT_MS = 10_000;

interface Manager {
  /** The folder of its installs. A manager that is asked without one would make it. */
  dataDir: (env: NodeJS.ProcessEnv, home: string) => string;
  /** Whether a folder of PATH has its shims. */
  owns: (dir: string, dataDir: string) => boolean;
  /** The folders with the real programs. `ask` gives the paths that the manager prints. */
  binDirs: (ask: (...args: string[]) => string[], dataDir: string) => string[];
}

const isShimsOf = (dir: string, dataDir: string): boolean =>
  path.resolve(dir) === path.resolve(dataDir, 'shims');

const MANAGERS: Record<string, Manager> = {
  mise: {
    dataDir: (env, home) =>
      env['MISE_DATA_DIR'] || path.join(env['XDG_DATA_HOME'] || path.join(home, '.local', 'share'), 'mise'),
    owns: isShimsOf,
    binDirs: (ask) => ask('bin-paths'),
  },
  asdf: {
    dataDir: (env, home) => env['ASDF_DATA_DIR'] || path.join(home, '.asdf'),
    owns: isShimsOf,
    // Most tools have their programs in bin/, and some, such as Go, a folder further down.
    binDirs: (ask, dataDir) =>
      foldersIn(path.join(dataDir, 'installs'))
        .flatMap((tool) => ask('where', path.basename(tool)))
        .flatMap((root) => [root, ...foldersIn(root)].map((one) => path.join(one, 'bin'))),
  },
  rustup: {
    dataDir: (env, home) => env['RUSTUP_HOME'] || path.join(home, '.rustup'),
    owns: (dir) => ['cargo', 'rustup'].every((name) => findOnPath(name, dir)),
    binDirs: (ask) => ask('which', 'cargo').map((file) => path.dirname(file)),
  },
};

/** Where a manager gives no answer, its shims fail in the test as they do for the user. */
function managedPath(searchPath: string, runnerEnv: NodeJS.ProcessEnv): string {
  const env = { ...runnerEnv, RUSTUP_AUTO_INSTALL: '0', MISE_OFFLINE: '1' };
  const dirs = searchPath.split(path.delimiter);
  for (const [name, manager] of Object.entries(MANAGERS)) {
    const dataDir = manager.dataDir(runnerEnv, runnerEnv['HOME'] || os.homedir());
    const program = fs.existsSync(dataDir) && findOnPath(name, searchPath);
    const at = program ? dirs.findIndex((dir) => path.isAbsolute(dir) && manager.owns(dir, dataDir)) : -1;
    if (!program || at < 0) continue;
    const ask = (...args: string[]): string[] => {
      const { status, stdout } = spawnSync(program, args, { env, encoding: 'utf8', timeout: TIMEOUT_MS });
      return status === 0 ? stdout.split(/\r?\n/).filter((line) => path.isAbsolute(line)) : [];
    };
    dirs.splice(at, 0, ...manager.binDirs(ask, dataDir).filter((dir) => fs.existsSync(dir)));
  }
  return dirs.join(path.delimiter);
}

const known = new Map<string, string>();

/** The runner's PATH, on which its tools work in any home. Their versions are those of the folder where the run began. */
export function searchPathOf({ inherited, runnerEnv }: RunSettings): string {
  const given = inherited['PATH'] ?? '';
  const key = `${runnerEnv['HOME']}\0${given}`;
  const found = known.get(key) ?? managedPath(given, runnerEnv);
  known.set(key, found);
  return found;
}
