// Plain JavaScript, because the watchdog loads it under a bare `node`.
import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';
import { markerIn } from './marker.js';
import { psTable } from './ps-table.js';

export { MARKER } from './marker.js';

/**
 * @typedef {object} ProcessEntry
 * @property {number} pid
 * @property {number} parent
 * @property {number} group Its session on Linux, its process group on macOS, 0 on Windows.
 * @property {string} started A number that grows with time. It tells this process from a later one with its pid.
 * @property {() => string | undefined} marker
 */

/**
 * @typedef {object} Usage
 * @property {number} cpuMs
 * @property {boolean} countsChildren Whether `cpuMs` includes the children that have ended.
 * @property {number} bytes Resident memory.
 * @property {number} peakBytes
 * @property {boolean} isForkOnly It has not become a program of its own.
 */

/**
 * @typedef {object} ProcessTable
 * @property {(needless?: Set<number>) => ProcessEntry[]} list Every live process. It may leave out the needless ones.
 * @property {(pid: number) => string} commandOf
 * @property {(pids: number[]) => Map<number, Usage>} [usageOf]
 * @property {(pid: number) => string | undefined} startOf
 * @property {(folder: string, marker: string) => () => void} [markFolder] Only where some environments are hidden.
 */

const statBuffer = Buffer.alloc(1024);

/** Linux counts processor time in hundredths of a second, whatever its own clock. */
const TICK_MS = 10;
/** PF_FORKNOEXEC, among the flags of a process. */
const FORKED_ONLY = 0x40;

/** The fields that follow a process's name. @param {number} pid @returns {string[] | undefined} */
function readStat(pid) {
  try {
    const fd = openSync(`/proc/${pid}/stat`, 'r');
    try {
      const stat = statBuffer.toString('latin1', 0, readSync(fd, statBuffer));
      // The name, in brackets, may hold spaces and brackets itself.
      return stat.slice(stat.lastIndexOf(')') + 2).split(' ', 20);
    } finally {
      closeSync(fd);
    }
  } catch {
    return undefined;
  }
}

/** Whether Linux has not shown it to be a program of its own. That goes for one that has gone. @param {number} pid */
export function isForkOnly(pid, fields = readStat(pid)) {
  return !fields || (Number(fields[6]) & FORKED_ONLY) !== 0;
}

/** It is empty once the process has ended. @param {number} pid @param {string} name @param {BufferEncoding} encoding */
function readProcFile(pid, name, encoding = 'latin1') {
  try {
    return readFileSync(`/proc/${pid}/${name}`, encoding);
  } catch {
    return '';
  }
}

/** @param {number} pid @returns {[number, Usage][]} */
function readProcUsage(pid) {
  const fields = readStat(pid);
  if (!fields) return [];
  const status = readProcFile(pid, 'status');
  /** @param {string} name */
  const size = (name) => 1024 * Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(status)?.[1] ?? 0);
  const cpuMs = TICK_MS * fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0);
  const memory = { bytes: size('VmRSS'), peakBytes: size('VmHWM') };
  return [[pid, { cpuMs, countsChildren: true, ...memory, isForkOnly: isForkOnly(pid, fields) }]];
}

/** @param {number} pid @returns {ProcessEntry | undefined} */
function readProcEntry(pid) {
  const fields = readStat(pid);
  if (!fields || fields[0] === 'Z' || fields[0] === 'X') return undefined;
  const group = Number(fields[3]);
  const isKernelThread = (Number(fields[6]) & 0x200000) !== 0;
  const marker = () => (isKernelThread ? undefined : markerIn(readProcFile(pid, 'environ')));
  return { pid, parent: Number(fields[1]), group, started: fields[19] ?? '', marker };
}

/** @type {ProcessTable} */
const proc = {
  list: (needless) =>
    readdirSync('/proc')
      .map(Number)
      .flatMap((pid) => (pid && !needless?.has(pid) ? (readProcEntry(pid) ?? []) : [])),
  startOf: (pid) => readProcEntry(pid)?.started,
  commandOf: (pid) => readProcFile(pid, 'cmdline', 'utf8').replaceAll('\0', ' ').trim(),
  usageOf: (pids) => new Map(pids.flatMap(readProcUsage)),
};

/**
 * What a command prints. `ps` and `lsof` exit with 1 when one of the processes has ended, and still list the others.
 *
 * @param {string} command @param {string[]} args @param {Record<string, string>} [env] @returns {string[]}
 */
export function linesOf(command, args, env) {
  const { stdout } = spawnSync(command, args, {
    env,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    windowsHide: true,
  });
  return stdout?.split('\n') ?? [];
}

/** @param {string} script */
const powershell = (script) =>
  linesOf('powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', script]);

/** Windows shows no environments, so there a tree is known by its parents alone.
 * @param {string} filter @returns {ProcessEntry[]} */
function readCim(filter) {
  const row = '"$($_.ProcessId) $($_.ParentProcessId) $($_.CreationDate.Ticks)"';
  const script = `Get-CimInstance Win32_Process ${filter} | ForEach-Object { ${row} }`;
  return powershell(script).flatMap((line) => {
    const [pid, parent, started] = line.trim().split(' ');
    return started
      ? [{ pid: Number(pid), parent: Number(parent), group: 0, started, marker: () => undefined }]
      : [];
  });
}

/** @type {ProcessTable} */
const cim = {
  list: () => readCim(''),
  startOf: (pid) => readCim(`-Filter 'ProcessId=${pid}'`)[0]?.started,
  commandOf: (pid) =>
    powershell(`(Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}').CommandLine`).join(' ').trim(),
};

/** @type {Partial<Record<NodeJS.Platform, ProcessTable>>} */
const TABLES = { linux: proc, win32: cim };

export const processTable = TABLES[process.platform] ?? psTable(linesOf);
