// bubblewrap builds the namespaces, and each program then enters them with nsenter. Were it bubblewrap's child, the
// test's signals and Control+C would hit bubblewrap, and a death by a signal would look like an exit code.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { findOnPath } from '../process/command.js';
import { RunError } from '../process/run-error.js';
import { mountArguments, neededByPath, type Reach } from './mounts.js';

type Tools = Record<'bwrap' | 'nsenter' | 'unshare', string>;

const PACKAGES: Tools = { bwrap: 'bubblewrap', nsenter: 'util-linux', unshare: 'util-linux' };
const TIMEOUT_MS = 20_000;

/** Leaves a process in the new namespaces for long enough to open them, and prints its pid. */
const HOLD = ['/bin/sh', '-c', 'sleep 30 </dev/null >/dev/null 2>&1 & echo $!'];

const NO_NAMESPACES =
  'Allow user namespaces: on Ubuntu 24.04 with `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`, and in Docker with `--privileged`.';

/** There is no sandbox on this machine. */
export class NoSandbox extends RunError {
  constructor(
    readonly reason: string,
    readonly fix: string,
  ) {
    super(
      'start-failed',
      `The test asks for a sandbox, but ${reason}. Nothing was started without one. ${fix} Or turn the sandbox off.`,
    );
  }
}

function findTools(searchPath: string): Tools {
  if (process.platform !== 'linux')
    throw new NoSandbox('that needs Linux', 'Run it in a Linux container or machine.');
  const find = (name: keyof Tools): string => {
    const file = findOnPath(name, name === 'bwrap' ? searchPath : `${searchPath}:/usr/bin:/bin`);
    if (file) return file;
    const fix = `Install ${PACKAGES[name]}, as with \`sudo apt-get install ${PACKAGES[name]}\`.`;
    throw new NoSandbox(`${name} is not on PATH`, fix);
  };
  return { bwrap: find('bwrap'), nsenter: find('nsenter'), unshare: find('unshare') };
}

/** The namespaces of one test. They last as long as their files are open, with no process to hold them. */
export class Sandbox {
  /** Starts a command line that runs in the sandbox's network, with all the machine's files. */
  readonly intoNetwork: string[];
  readonly #tools: Tools;
  readonly #searchPath: string;
  readonly #open: number[] = [];
  /** The option of nsenter for each set of mounts. */
  readonly #views = new Map<string, string[]>();

  /** Throws `NoSandbox`. */
  constructor(searchPath: string, { ownNetwork }: { ownNetwork: boolean }) {
    this.#searchPath = searchPath;
    const { bwrap, nsenter } = (this.#tools = findTools(searchPath));
    const kinds = ['user', 'ipc', ...(ownNetwork ? ['net'] : [])];
    const unshared = kinds.map((name) => `--unshare-${name}`);
    // As root of the new user namespace, so that this one namespace owns all the others.
    const options = this.#hold(
      [bwrap, ...unshared, '--uid', '0', '--gid', '0', '--dev-bind', '/', '/'],
      kinds,
    );
    this.intoNetwork = [nsenter, '--preserve-credentials', ...options];
  }

  /**
   * Starts a command line that runs confined. Each part of it becomes the next, so the program keeps the pid. The
   * last step gives the user their own id back, in a namespace that has no power over the mounts and the network.
   */
  enter(reach: Reach, cwd: string): string[] {
    const { bwrap, unshare } = this.#tools;
    const need = [...reach.need, unshare, ...this.#searchPath.split(':').flatMap(neededByPath)];
    const mounts = mountArguments({ ...reach, need });
    const key = mounts.join('\0');
    const view = this.#views.get(key) ?? this.#hold([...this.intoNetwork, bwrap, ...mounts], ['mnt']);
    this.#views.set(key, view);
    const ids = [`--map-user=${process.getuid?.()}`, `--map-group=${process.getgid?.()}`];
    return [...this.intoNetwork, ...view, unshare, '--user', ...ids, `--wd=${cwd}`, '--'];
  }

  /** Throws `NoSandbox` unless a program can really start in it. */
  prove(): void {
    this.#run([...this.enter({ hide: [], need: [], read: [], write: [] }, '/'), '/bin/sh', '-c', ':']);
  }

  /** The kernel takes some milliseconds over each namespace, and nothing has to wait for that. */
  close(): void {
    for (const fd of this.#open.splice(0)) fs.close(fd, () => undefined);
  }

  #run([file = '', ...args]: string[]): string {
    const env = { PATH: `/usr/bin:/bin:${this.#searchPath}` };
    const { status, stdout, stderr, error } = spawnSync(file, args, {
      cwd: '/',
      env,
      encoding: 'utf8',
      timeout: TIMEOUT_MS,
    });
    if (status === 0) return stdout;
    throw new NoSandbox(`it could not be set up (${error?.message ?? stderr.trim()})`, NO_NAMESPACES);
  }

  #hold(command: string[], kinds: string[]): string[] {
    const pid = Number(this.#run([...command, ...HOLD]));
    if (!(pid > 1))
      throw new NoSandbox(`${this.#tools.bwrap} started no program`, 'Install bubblewrap again.');
    try {
      return kinds.map((kind) => {
        const file = `/proc/${pid}/ns/${kind}`;
        if (fs.readlinkSync(file) === fs.readlinkSync(`/proc/self/ns/${kind}`))
          throw new NoSandbox(`${this.#tools.bwrap} confines nothing`, 'Install bubblewrap again.');
        const fd = fs.openSync(file, 'r');
        this.#open.push(fd);
        return `--${kind === 'mnt' ? 'mount' : kind}=/proc/${process.pid}/fd/${fd}`;
      });
    } finally {
      process.kill(pid, 'SIGKILL');
    }
  }
}

const proven = new Set<string>();

/** Throws `NoSandbox` where none can be had. Once it has worked, it is not tried again. */
export function requireSandbox(searchPath: string): void {
  if (proven.has(searchPath)) return;
  const sandbox = new Sandbox(searchPath, { ownNetwork: true });
  try {
    sandbox.prove();
    proven.add(searchPath);
  } finally {
    sandbox.close();
  }
}

/** Why there is no sandbox on this machine, if there is none. */
export function sandboxLack(searchPath: string): NoSandbox | undefined {
  try {
    return void requireSandbox(searchPath);
  } catch (error) {
    if (error instanceof NoSandbox) return error;
    throw error;
  }
}
