// bubblewrap builds the namespaces, and each program then enters them with nsenter. Were it bubblewrap's child, the
// test's signals and Control+C would hit bubblewrap, and a death by a signal would look like an exit code.
import fs from 'node:fs';
import { findOnPath } from '../process/command.js';
import { ALLOW_NAMESPACES } from '../process/run-error.js';
import { NoSandbox, setUp } from './no-sandbox.js';

type Tools = Record<'bwrap' | 'nsenter' | 'unshare', string>;

const PACKAGES: Tools = { bwrap: 'bubblewrap', nsenter: 'util-linux', unshare: 'util-linux' };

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

/** Namespaces of Linux. They last as long as their files are open, with no process to hold them. */
export class Namespaces {
  readonly tools: Tools;
  readonly #open: number[] = [];

  /** Throws `NoSandbox`, as the methods do. */
  constructor(private readonly searchPath: string) {
    this.tools = findTools(searchPath);
  }

  /**
   * Makes a user namespace with these others. Gives the start of a command line that runs in them, as the root of that
   * user namespace, which so owns all that are made from there.
   */
  create(kinds: string[]): string[] {
    const { bwrap, nsenter } = this.tools;
    const all = ['user', ...kinds];
    const unshared = all.map((name) => `--unshare-${name}`);
    const command = [bwrap, ...unshared, '--uid', '0', '--gid', '0', '--dev-bind', '/', '/'];
    return [nsenter, '--preserve-credentials', ...this.hold(command, all)];
  }

  /** Keeps the namespaces of these kinds that a command line makes, and gives nsenter's options for them. */
  hold(command: string[], kinds: string[]): string[] {
    const pid = Number(setUp([...command, ...HOLD], ALLOW_NAMESPACES, this.searchPath));
    if (!(pid > 1))
      throw new NoSandbox(`${this.tools.bwrap} started no program`, 'Install bubblewrap again.');
    try {
      return kinds.map((kind) => {
        const file = `/proc/${pid}/ns/${kind}`;
        if (fs.readlinkSync(file) === fs.readlinkSync(`/proc/self/ns/${kind}`))
          throw new NoSandbox(`${this.tools.bwrap} confines nothing`, 'Install bubblewrap again.');
        const fd = fs.openSync(file, 'r');
        this.#open.push(fd);
        return `--${kind === 'mnt' ? 'mount' : kind}=/proc/${process.pid}/fd/${fd}`;
      });
    } finally {
      process.kill(pid, 'SIGKILL');
    }
  }

  /** The kernel takes some milliseconds over each namespace, and nothing has to wait for that. */
  close(): void {
    for (const fd of this.#open.splice(0)) fs.close(fd, () => undefined);
  }
}
