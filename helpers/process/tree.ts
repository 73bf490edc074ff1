import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import type { Socket } from 'node:net';
import os from 'node:os';
import { fileURLToPath } from 'node:url';
import { type ProcessEntry, processTable } from './process-table.js';
import { findOwned, isPid, type KnownProcess, signalIfSame, sweep } from './sweep.js';

/** Starts every marker that this worker gives out. The pid lets `clean` tell a dead worker's leftovers. */
const workerMarker = `${process.pid}-${randomBytes(8).toString('hex')}.`;

let watchdogInput: Socket | undefined;
let openTrees = 0;

function watchdog(inherited: Record<string, string>): Socket {
  if (watchdogInput) return watchdogInput;
  // By way of the parent folder, since this code is in `helpers/chunks/` once it is built.
  const script = fileURLToPath(new URL('../process/watchdog.js', import.meta.url));
  const child = spawn(process.execPath, [script, workerMarker], {
    cwd: os.tmpdir(),
    env: inherited,
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    windowsHide: true,
  });
  child.unref();
  watchdogInput = (child.stdin as Socket).unref().on('error', () => (watchdogInput = undefined));
  process.once('exit', () => {
    if (openTrees === 0) child.kill('SIGKILL');
  });
  return watchdogInput;
}

/** The processes of one test, or of one program in it, known by a marker in their environment. */
export class ProcessTree {
  readonly marker: string;
  readonly #known: KnownProcess[] = [];
  readonly #sent = new Set<NodeJS.Signals>();
  #branches = 0;
  #open = false;
  #wasEnded = false;
  #ending = Promise.resolve();
  #unmarkFolder: (() => void) | undefined;

  constructor(
    private readonly inherited: Record<string, string>,
    private readonly parent?: ProcessTree,
  ) {
    this.marker = parent
      ? `${parent.marker}${++parent.#branches}.`
      : `${workerMarker}${randomBytes(8).toString('hex')}.`;
  }

  /** A part of this tree that can be ended by itself. Call it before the program starts. */
  branch(): ProcessTree {
    watchdog(this.inherited);
    if (!this.parent && !this.#open) openTrees++;
    this.#open = true;
    return new ProcessTree(this.inherited, this);
  }

  /** Until the tree ends, an orphan whose environment is hidden belongs to it if it works in this folder. */
  markFolder(folder: string): void {
    this.#unmarkFolder = processTable.markFolder?.(folder, this.marker);
  }

  /** Takes note of a program that was just started, in case it clears its environment. */
  adopt(pid: number): void {
    this.#open = true;
    if (!isPid(pid)) return;
    const started = processTable.startOf(pid);
    if (started !== undefined) this.#remember({ pid, started });
  }

  /** Takes note of what an ended program left in its session, while that is still certain to be ours. */
  adoptOrphansOf(pid: number): void {
    if (!isPid(pid)) return;
    const isWindows = process.platform === 'win32';
    try {
      if (!isWindows) process.kill(-pid, 0);
    } catch {
      return;
    }
    const all = processTable.list();
    if (all.some((entry) => entry.pid === pid)) return;
    // Windows has no sessions, but an orphan there keeps its parent's pid, which an older process may have had too.
    const since = Number(this.#known.find((known) => known.pid === pid)?.started);
    for (const entry of all) {
      if (isWindows ? entry.parent === pid && Number(entry.started) >= since : entry.group === pid)
        this.#remember(entry);
    }
  }

  /** Signals the program itself, not its children. */
  signal(signal: NodeJS.Signals): void {
    this.#sent.add(signal);
    if (this.#known[0]) signalIfSame(this.#known[0], signal);
  }

  /** Takes note of a signal that may come because of what we have done. */
  expect(signal: NodeJS.Signals): void {
    this.#sent.add(signal);
  }

  /** Whether we have begun to kill it. */
  get wasEnded(): boolean {
    return this.#wasEnded || !!this.parent?.wasEnded;
  }

  /** Its processes. `older` collects those that began before the program, so that a later call can pass them over. */
  living(older = new Set<number>()): ProcessEntry[] {
    const since = Number(this.#known[0]?.started ?? 0);
    const all = processTable.list(older);
    for (const { pid, started } of all) if (Number(started) < since && pid !== process.pid) older.add(pid);
    return findOwned(
      this.marker,
      this.#known,
      all.filter(({ pid }) => !older.has(pid)),
    );
  }

  /** Whether a death by this signal is our own doing. */
  hasSent(signal: NodeJS.Signals): boolean {
    return this.#sent.has(signal) || !!this.parent?.hasSent(signal);
  }

  /** Kills every process of the tree and resolves when they are gone. */
  end(): Promise<void> {
    if (this.#open) this.#ending = this.#sweep();
    // A folder that is kept may be put to other uses.
    return this.#unmarkFolder ? this.#ending.then(this.#unmarkFolder) : this.#ending;
  }

  async #sweep(): Promise<void> {
    this.#open = false;
    this.#wasEnded = true;
    // A process may also lose its pipe or its terminal to the death of another, just before its own.
    for (const signal of ['SIGKILL', 'SIGPIPE', 'SIGHUP'] as const) this.#sent.add(signal);
    const survivors = await sweep(this.marker, this.#known);
    if (survivors.length > 0)
      console.warn(`fleetwright: could not end the processes ${survivors.join(', ')}`);
    if (!this.parent) openTrees--;
  }

  /** One pass of `end`, for when there is no time to wait. The watchdog gets what it misses. */
  killNow(): void {
    if (this.#open) for (const entry of findOwned(this.marker, this.#known)) signalIfSame(entry, 'SIGKILL');
  }

  #remember(known: KnownProcess): void {
    this.#known.push(known);
    if (this.parent) this.parent.#remember(known);
    else watchdog(this.inherited).write(`${known.pid} ${known.started}\n`);
  }
}
