// Plain JavaScript, because the watchdog loads it under a bare `node`.
import { setTimeout as delay } from 'node:timers/promises';
import { processTable } from './process-table.js';

/** @typedef {import('./process-table.js').ProcessEntry} ProcessEntry */
/** @typedef {{ pid: number, started: string }} KnownProcess */

const GIVE_UP_MS = 5000;

/**
 * Whether a number names one process. To `kill`, 0 is the caller itself or its group, and below that are groups. Yet
 * Windows lists a process 0, and node-pty gives that pid to a program that has not started.
 *
 * @param {number} pid
 */
export function isPid(pid) {
  return pid >= 1;
}

/**
 * The processes that are ours: those whose marker starts with `prefix` or that are `known`, their
 * descendants, and the others in their sessions. Every program starts in a session of its own, so a session
 * holding one of ours holds no stranger. The last two rules reach children that cleared their environment.
 *
 * @param {string} prefix @param {KnownProcess[]} known @param {ProcessEntry[]} all @returns {ProcessEntry[]}
 */
export function findOwned(prefix, known, all = processTable.list()) {
  const ownGroup = all.find((entry) => entry.pid === process.pid)?.group;
  /** @type {Map<number, ProcessEntry>} */
  const owned = new Map();
  /** @type {Set<number>} */
  const groups = new Set();

  /** @param {ProcessEntry} entry */
  const isMarked = (entry) =>
    known.some(({ pid, started }) => pid === entry.pid && started === entry.started) ||
    entry.marker()?.startsWith(prefix);

  /** @param {ProcessEntry} entry */
  const isRelated = (entry) => {
    const parent = owned.get(entry.parent);
    // On Windows an orphan keeps its dead parent's pid, which a younger process may have by now.
    return groups.has(entry.group) || (parent && !(Number(parent.started) > Number(entry.started)));
  };

  for (let found = all.filter(isMarked); found.length > 0;) {
    for (const entry of found) {
      owned.set(entry.pid, entry);
      if (entry.group > 0 && entry.group !== ownGroup) groups.add(entry.group);
    }
    found = all.filter((entry) => !owned.has(entry.pid) && isRelated(entry));
  }
  owned.delete(process.pid);
  return [...owned.values()];
}

/**
 * Signals a process unless its pid has passed to another since it was seen.
 *
 * @param {KnownProcess} target @param {NodeJS.Signals} signal
 */
export function signalIfSame({ pid, started }, signal) {
  if (!isPid(pid) || processTable.startOf(pid) !== started) return;
  try {
    process.kill(pid, signal);
  } catch {
    // It ended by itself in between.
  }
}

/**
 * Kills all that `findOwned` finds, again and again, since a process can fork while it is being looked at.
 *
 * @param {string} prefix @param {KnownProcess[]} known
 * @returns {Promise<number[]>} The pids that would not end.
 */
export async function sweep(prefix, known) {
  const deadline = performance.now() + GIVE_UP_MS;
  for (let owned = findOwned(prefix, known); owned.length > 0; owned = findOwned(prefix, known)) {
    if (performance.now() > deadline) return owned.map((entry) => entry.pid);
    for (const entry of owned) signalIfSame(entry, 'SIGKILL');
    known = owned;
    await delay(1);
  }
  return [];
}
