// bubblewrap builds the namespaces, and each program then enters them with nsenter. Were it bubblewrap's child, the
// test's signals and Control+C would hit bubblewrap, and a death by a signal would look like an exit code.
import fs from 'node:fs';
import { findOnPath } from '../process/command.js';
import { ALLOW_NAMESPACES } from '../process/run-error.js';
import { NoSandbox, setUp } from './no-sandbox.js';
import { PRIVATE, type Reach, type Sandbox, viewOf } from './reach.js';

type Tools = Record<'bwrap' | 'nsenter' | 'unshare', string>;

const PACKAGES: Tools = { bwrap: 'bubblewrap', nsenter: 'util-linux', unshare: 'util-linux' };
const OPTION = { hide: '--tmpfs', read: '--ro-bind', write: '--bind' };

/** Leaves a process in the new namespaces for long enough to open them, and prints its pid. */
const HOLD = ['/bin/sh', '-c', 'sleep 30 </dev/null >/dev/null 2>&1 & echo $!'];

function findTools(searchPath: string): Tools {
  const find = (name: keyof Tools): string => {
    const file = findOnPath(name, name === 'bwrap' ? searchPath : `${searchPath}:/usr/bin:/bin`);
    if (file) return file;
    const fix = `Install ${PACKAGES[name]}, as with \`sudo apt-get install ${PACKAGES[name]}\`.`;
    throw new NoSandbox(`${name} is not on PATH`, fix);
  };
  return { bwrap: find('bwrap'), nsenter: find('nsenter'), unshare: find('unshare') };
}

/** Equal reaches give equal arguments. */
function mountArguments(reach: Reach): string[] {
  const { layers, covered, links } = viewOf(reach);
  return [
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    ...layers.flatMap(([file, access]) => [OPTION[access], file, ...(access === 'hide' ? [] : [file])]),
    ...covered.flatMap((file) => ['--ro-bind', '/dev/null', file]),
    ...links.flatMap(([link, text]) => ['--symlink', text, link]),
    ...layers.flatMap(([dir, access]) =>
      access === 'hide' && !PRIVATE.includes(dir) ? ['--remount-ro', dir] : [],
    ),
  ];
}

/** The namespaces of one test. They last as long as their files are open, with no process to hold them. */
export class Bubblewrap implements Sandbox {
  readonly fix = ALLOW_NAMESPACES;
  readonly intoNetwork: string[];
  readonly #tools: Tools;
  readonly #searchPath: string;
  readonly #open: number[] = [];
  /** The option of nsenter for each set of mounts. */
  readonly #views = new Map<string, string[]>();

  /** Throws `NoSandbox`. */
  constructor(searchPath: string, { closesNetwork }: { closesNetwork: boolean }) {
    this.#searchPath = searchPath;
    const { bwrap, nsenter } = (this.#tools = findTools(searchPath));
    const kinds = ['user', 'ipc', ...(closesNetwork ? ['net'] : [])];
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
    const mounts = mountArguments({ ...reach, need: [...reach.need, unshare] });
    const key = mounts.join('\0');
    const view = this.#views.get(key) ?? this.#hold([...this.intoNetwork, bwrap, ...mounts], ['mnt']);
    this.#views.set(key, view);
    const ids = [`--map-user=${process.getuid?.()}`, `--map-group=${process.getgid?.()}`];
    return [...this.intoNetwork, ...view, unshare, '--user', ...ids, `--wd=${cwd}`, '--'];
  }

  /** The kernel takes some milliseconds over each namespace, and nothing has to wait for that. */
  close(): void {
    for (const fd of this.#open.splice(0)) fs.close(fd, () => undefined);
  }

  #hold(command: string[], kinds: string[]): string[] {
    const pid = Number(setUp([...command, ...HOLD], this.fix, this.#searchPath));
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
