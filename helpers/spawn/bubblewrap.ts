import { ALLOW_NAMESPACES } from '../process/run-error.js';
import { Namespaces } from './namespaces.js';
import { OwnNetwork } from './own-network.js';
import { PRIVATE, type Reach, type Sandbox, viewOf } from './reach.js';

const OPTION = { hide: '--tmpfs', read: '--ro-bind', write: '--bind' };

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

/** The sandbox of one test on Linux. */
export class Bubblewrap implements Sandbox {
  readonly fix = ALLOW_NAMESPACES;
  #network: OwnNetwork | undefined;
  readonly #namespaces: Namespaces;
  /** Starts a command line that runs in all of its namespaces but that of the mounts. */
  readonly #entrance: string[];
  /** The option of nsenter for each set of mounts. */
  readonly #views = new Map<string, string[]>();

  /** Throws `NoSandbox`. */
  constructor(searchPath: string, { closesNetwork }: { closesNetwork: boolean }) {
    const namespaces = (this.#namespaces = new Namespaces(searchPath));
    this.#network = closesNetwork ? OwnNetwork.take(searchPath) : undefined;
    const inside = this.#network?.entrance;
    this.#entrance = inside
      ? [...inside, ...namespaces.hold([...inside, namespaces.tools.unshare, '--ipc'], ['ipc'])]
      : namespaces.create(['ipc']);
  }

  get network(): OwnNetwork | undefined {
    return this.#network;
  }

  /**
   * Starts a command line that runs confined. Each part of it becomes the next, so the program keeps the pid. The
   * last step gives the user their own id back, in a namespace that has no power over the mounts and the network.
   */
  enter(reach: Reach, cwd: string): string[] {
    const { bwrap, unshare } = this.#namespaces.tools;
    const mounts = mountArguments({ ...reach, need: [...reach.need, unshare] });
    const key = mounts.join('\0');
    const view =
      this.#views.get(key) ?? this.#namespaces.hold([...this.#entrance, bwrap, ...mounts], ['mnt']);
    this.#views.set(key, view);
    const ids = [`--map-user=${process.getuid?.()}`, `--map-group=${process.getgid?.()}`];
    return [...this.#entrance, ...view, unshare, '--user', ...ids, `--wd=${cwd}`, '--'];
  }

  close(): void {
    this.#namespaces.close();
    this.#network?.giveBack();
    this.#network = undefined;
  }
}
