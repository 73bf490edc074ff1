// Node does not tell what a child has used, so its processes are looked at while they run.
import { processTable, type Usage } from './process-table.js';
import type { ProcessTree } from './tree.js';

/** What a program has used, together with all that it started. */
export interface Resources {
  /** Processor time, in user and in system mode. */
  cpuMs: number;
  /** The most resident memory at one time, in units of 2^20 bytes. */
  peakMemoryMb: number;
}

/** Elsewhere a look starts `ps`. */
const SHORTEST_REST_MS = process.platform === 'linux' ? 10 : 500;
const LONGEST_REST_MS = 200;
/** Between those limits, a rest is a tenth of the program's age. */
const AGE_PER_REST = 10;

type Sighting = Usage & { parent: number };

export class Gauge {
  readonly #startedAt = performance.now();
  /** Processes that are older than the program, and need not be read again. */
  readonly #older = new Set<number>();
  #last = new Map<number, Sighting>();
  /** The time of ended processes that no other counts as its children's. */
  #endedMs = 0;
  #cpuMs = 0;
  #peakBytes = 0;
  #timer: NodeJS.Timeout | undefined;

  /** `leastRestMs` is for a program that can be asked while it runs, and whose start no look should slow. */
  constructor(
    private readonly tree: ProcessTree,
    private readonly leastRestMs = 0,
  ) {
    if (processTable.usageOf) this.#rest();
  }

  /** Where nothing can be measured the figures are NaN, which meets no limit. */
  read(): Resources {
    if (!processTable.usageOf) return { cpuMs: NaN, peakMemoryMb: NaN };
    if (this.#timer) this.#look();
    return {
      cpuMs: Math.round(this.#cpuMs),
      peakMemoryMb: Math.round((10 * this.#peakBytes) / 2 ** 20) / 10,
    };
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #rest(): void {
    const byAge = Math.min((performance.now() - this.#startedAt) / AGE_PER_REST, LONGEST_REST_MS);
    const next = (): void => {
      this.#look();
      this.#rest();
    };
    this.#timer = setTimeout(next, Math.max(SHORTEST_REST_MS, this.leastRestMs, byAge)).unref();
  }

  #look(): void {
    const living = this.tree.living(this.#older);
    const usages = processTable.usageOf?.(living.map(({ pid }) => pid));
    const now = new Map<number, Sighting>();
    for (const { pid, parent } of living) {
      const usage = usages?.get(pid);
      if (usage) now.set(pid, { ...usage, parent });
    }
    for (const [pid, { cpuMs, parent }] of this.#last)
      if (!now.has(pid) && !now.get(parent)?.countsChildren) this.#endedMs += cpuMs;

    let [cpuMs, bytes] = [this.#endedMs, 0];
    for (const [pid, usage] of now) {
      cpuMs += usage.cpuMs;
      // Between its fork and its exec, a child shows the memory of its parent.
      if (usage.isForkOnly && !this.#last.has(pid)) continue;
      bytes += usage.bytes;
      this.#peakBytes = Math.max(this.#peakBytes, bytes, usage.peakBytes);
    }
    this.#cpuMs = Math.max(this.#cpuMs, cpuMs);
    this.#last = now;
  }
}
