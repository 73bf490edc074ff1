// The sandbox of macOS. sandbox-exec applies a profile and becomes the program, so the pid and signals are its own.
// In a profile, the last rule that matches decides. Paths are parameters, so that none is read as a rule.
import { selfAndAncestors } from '../files/paths.js';
import { type Access, type Reach, type Sandbox, viewOf } from './reach.js';

/** There are no mounts to give a program empty ones, and the system's own tools write here whatever `TMPDIR` says. */
const SHARED = ['/private/tmp', '/private/var/tmp', '/private/var/folders'];
/** In those: the folders of other tests and of the run, and the sockets of tmux and ssh-agent. */
const NOT_SHARED = String.raw`#"^/private/(tmp|var/folders/[^/]+/[^/]+/T)/(fw-|fleetwright-|e2e-runs-|tmux-|com\.apple\.launchd\.)"`;

const BASE = [
  '(version 1)',
  '(allow default)',
  // These would have a program outside do the work.
  '(deny lsopen)',
  '(deny appleevent-send)',
  // It is setuid, which no program in a sandbox may be.
  '(allow process-exec (with no-sandbox) (literal "/bin/ps"))',
  '(deny file-write*)',
  ...['/dev', ...SHARED].map((dir) => `(allow file-write* (subpath "${dir}"))`),
  `(deny file-read* file-write* (regex ${NOT_SHARED}))`,
  `(deny network-outbound (remote unix-socket (path-regex ${NOT_SHARED})))`,
];

const ONLY_LOOPBACK = [
  '(deny network-outbound (remote ip "*:*"))',
  '(allow network-outbound (remote ip "localhost:*"))',
];

const sockets = (filter: string): string => `network-outbound (remote unix-socket ${filter})`;

const RULES: Record<Access, (filter: string) => string[]> = {
  hide: (filter) => [`(deny file-read* file-write* ${filter})`, `(deny ${sockets(filter)})`],
  read: (filter) => [`(allow file-read* ${filter})`, `(deny file-write* ${filter})`],
  write: (filter) => [`(allow file-read* file-write* ${filter})`, `(allow ${sockets(filter)})`],
};

const isShared = (dir: string): boolean =>
  SHARED.includes(dir) || /^\/private\/var\/folders\/[^/]+\/[^/]+\/T$/.test(dir);

export class Seatbelt implements Sandbox {
  readonly fix =
    'macOS allows no sandbox inside another, such as that of an agent. Start the run from a terminal of your own.';

  constructor(
    private readonly options: { closesNetwork: boolean },
    private readonly program = '/usr/bin/sandbox-exec',
  ) {}

  enter(reach: Reach): string[] {
    const { layers, covered, links } = viewOf(reach);
    const paths: string[] = [];
    const filter = (kind: string, file: string): string => `(${kind} (param "P${paths.push(file) - 1}"))`;
    const shown = layers.flatMap(([file, access]) => (access === 'hide' ? [] : file));
    // To find its way down, a program looks at each folder above, and some list them.
    const onTheWay = new Set([...shown, ...links.map(([link]) => link)].flatMap(selfAndAncestors));
    const profile = [
      ...BASE,
      ...(this.options.closesNetwork ? ONLY_LOOPBACK : []),
      ...layers.flatMap(([file, access]) =>
        access === 'hide' && isShared(file) ? [] : RULES[access](filter('subpath', file)),
      ),
      ...[...onTheWay].map((file) => `(allow file-read* ${filter('literal', file)})`),
      ...covered.flatMap((file) => RULES.hide(filter('subpath', file))),
    ];
    return [this.program, '-p', profile.join('\n'), ...paths.map((file, at) => `-DP${at}=${file}`), '--'];
  }

  close(): void {
    // A profile holds nothing open.
  }
}
