// What a project is built with, as far as `init` must know it.
import fs from 'node:fs';
import path from 'node:path';
import { jsonIn } from '../files/data.js';
import { textIn } from '../files/text.js';
import { toml } from '../libraries/lazy.js';
import { selfAndAncestors } from '../files/paths.js';
import { asObject, asObjects, asString, type JsonObject, messageOf } from '../text/json.js';

/** The project's own program. */
export interface Bin {
  name: string;
  /** Its built file, from the project's folder. */
  file: string;
  /** The command that builds it, when that is no script of package.json. */
  build?: string;
  /** What differs there. The config serves both, since the workflow runs on Linux. */
  windows?: { file: string; build?: string };
}

/** A package manager's commands. */
export interface PackageManager {
  /** The steps of a workflow that make it available. */
  setup: JsonObject[];
  install: string;
  add: string;
  run: string;
  exec: string;
}

const COREPACK = { run: 'corepack enable' };
const LOCKFILES = {
  pnpm: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'],
  yarn: ['yarn.lock'],
  npm: ['package-lock.json'],
};

/** The nearest folder that names one decides, since in a workspace that is the root. A package that `isAlone` belongs to none. */
export function packageManagerOf(rootDir: string, isAlone = false): PackageManager {
  for (const dir of isAlone ? [] : selfAndAncestors(rootDir)) {
    const has = (file: string): boolean => fs.existsSync(path.join(dir, file));
    const [declared] = asString(jsonIn(path.join(dir, 'package.json'))?.['packageManager']).split('@');
    const name = declared || Object.entries(LOCKFILES).find(([, files]) => files.some(has))?.[0];
    if (name === 'pnpm') {
      const setup = [declared ? COREPACK : { uses: 'pnpm/action-setup@v6', with: { version: 10 } }];
      return { setup, install: 'pnpm install', add: 'pnpm add -D', run: 'pnpm run', exec: 'pnpm exec' };
    }
    if (name === 'yarn')
      return {
        setup: [COREPACK],
        install: 'yarn install',
        add: 'yarn add -D',
        run: 'yarn run',
        exec: 'yarn',
      };
    if (name) return npm(has('package-lock.json'));
    if (has('.git')) break;
  }
  return npm(false);
}

function npm(isLocked: boolean): PackageManager {
  return {
    setup: [],
    install: isLocked ? 'npm ci' : 'npm install',
    add: 'npm install -D',
    run: 'npm run',
    exec: 'npx',
  };
}

/** Of several, the one named like the package, or else the first. */
function nodeBin(manifest: JsonObject): Bin | undefined {
  const own = asString(manifest['name']).replace(/^@[^/]+\//, '') || 'cli';
  const bins = typeof manifest['bin'] === 'string' ? { [own]: manifest['bin'] } : asObject(manifest['bin']);
  const name = own in bins ? own : Object.keys(bins)[0];
  if (name === undefined || !asString(bins[name])) return undefined;
  // A bare name would be looked for on PATH.
  return { name, file: `./${path.posix.normalize(asString(bins[name]))}` };
}

function executable(name: string, dir: string, build: string): Bin {
  return { name, file: `${dir}/${name}`, build, windows: { file: `${dir}/${name}.exe` } };
}

/** By the file that describes a project of another language. `has` looks for a path in the project. */
const OTHER_BINS: Record<string, (text: string, has: (file: string) => boolean) => Bin | undefined> = {
  'Cargo.toml': (text, has) => {
    const crate = asObject(toml.parse(text));
    const [bin = has('src/main.rs') ? asObject(crate['package']) : {}] = asObjects(crate['bin']);
    const name = asString(bin['name']);
    return executable(name, './target/debug', 'cargo build');
  },
  'go.mod': (text, has) => {
    const name = /^module\s+"?(?:\S*?\/)??([\w.-]+)(?:\/v\d+)?"?\s*$/m.exec(text)?.[1] ?? '';
    const source = has(`cmd/${name}`) ? `./cmd/${name}` : has('main.go') && '.';
    // Given a folder, Go names the file itself, with `.exe` on Windows.
    return source ? executable(name, './bin', `go build -o bin/ ${source}`) : undefined;
  },
  'pyproject.toml': (text) => {
    const [name = ''] = Object.keys(asObject(asObject(asObject(toml.parse(text))['project'])['scripts']));
    return {
      name,
      file: `./.venv/bin/${name}`,
      build: 'python3 -m venv .venv && .venv/bin/pip install -e .',
      windows: {
        file: `./.venv/Scripts/${name}.exe`,
        build: 'python -m venv .venv && .venv\\Scripts\\pip install -e .',
      },
    };
  },
};

/** The program of a Node, Rust, Go or Python project. */
export function binOf(rootDir: string, manifest: JsonObject): Bin | undefined {
  const has = (file: string): boolean => fs.existsSync(path.join(rootDir, file));
  const other = ([file, read]: [string, (typeof OTHER_BINS)[string]]): Bin | undefined => {
    try {
      return has(file) ? read(textIn(path.join(rootDir, file)), has) : undefined;
    } catch (error) {
      throw new Error(
        `${file} cannot be read. Correct it, or name the program with --program. ${messageOf(error)}`,
        { cause: error },
      );
    }
  };
  // The name goes into commands.
  return (
    nodeBin(manifest) ??
    Object.entries(OTHER_BINS)
      .map(other)
      .find((bin) => /^\w[\w.-]*$/.test(bin?.name ?? ''))
  );
}
