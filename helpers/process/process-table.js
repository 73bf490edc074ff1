// Plain JavaScript, because the watchdog loads it under a bare `node`.
import { execFileSync } from 'node:child_process';
import { closeSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';

/** The variable that marks a process, and all that inherit from it, as started by a test. */
export const MARKER = 'FLEETWRIGHT_OWNER';

/**
 * @typedef {object} ProcessEntry
 * @property {number} pid
 * @property {number} parent
 * @property {number} group Its session on Linux, its process group on macOS, 0 on Windows.
 * @property {string} started Tells this process from a later one with the same pid.
 * @property {() => string | undefined} marker
 */

/**
 * @typedef {object} ProcessTable
 * @property {() => ProcessEntry[]} list Every live process.
 * @property {(pid: number) => string | undefined} startOf
 */

const statBuffer = Buffer.alloc(1024);

/** @param {number} pid @returns {ProcessEntry | undefined} */
function readProcEntry(pid) {
  let stat;
  try {
    const fd = openSync(`/proc/${pid}/stat`, 'r');
    try {
      stat = statBuffer.toString('latin1', 0, readSync(fd, statBuffer));
    } finally {
      closeSync(fd);
    }
  } catch {
    return undefined;
  }
  // The name, in brackets, may hold spaces and brackets itself.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 20);
  if (fields[0] === 'Z' || fields[0] === 'X') return undefined;
  const group = Number(fields[3]);
  const isKernelThread = (Number(fields[6]) & 0x200000) !== 0;
  const marker = () => (isKernelThread ? undefined : readProcMarker(pid));
  return { pid, parent: Number(fields[1]), group, started: fields[19] ?? '', marker };
}

/** @param {number} pid @returns {string | undefined} */
function readProcMarker(pid) {
  try {
    return markerIn(readFileSync(`/proc/${pid}/environ`, 'latin1'));
  } catch {
    return undefined;
  }
}

/** @param {string} environment @returns {string | undefined} */
function markerIn(environment) {
  return new RegExp(`(?:^|[\\0 ])${MARKER}=([\\w.-]+)`).exec(environment)?.[1];
}

/** @type {ProcessTable} */
const proc = {
  list: () =>
    readdirSync('/proc').flatMap((name) => (Number(name) ? (readProcEntry(Number(name)) ?? []) : [])),
  startOf: (pid) => readProcEntry(pid)?.started,
};

/** @param {string} command @param {string[]} args @returns {string[]} */
function linesOf(command, args) {
  try {
    return execFileSync(command, args, { encoding: 'utf8', maxBuffer: 2 ** 28, windowsHide: true }).split(
      '\n',
    );
  } catch {
    return [];
  }
}

/** @param {string[]} selection @returns {ProcessEntry[]} */
function readPs(selection) {
  return linesOf('/bin/ps', [...selection, '-wwE', '-o', 'pid=,ppid=,pgid=,state=,lstart=,command=']).flatMap(
    (line) => {
      const found = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]\S*\s+((?:\S+\s+){4}\d+)/.exec(line);
      if (!found) return [];
      const [pid, parent, group] = [Number(found[1]), Number(found[2]), Number(found[3])];
      return [{ pid, parent, group, started: found[4] ?? '', marker: () => markerIn(line) }];
    },
  );
}

/** @type {ProcessTable} */
const ps = { list: () => readPs(['-ax']), startOf: (pid) => readPs(['-p', String(pid)])[0]?.started };

/** Windows shows no environments, so there a tree is known by its parents alone.
 * @param {string} filter @returns {ProcessEntry[]} */
function readCim(filter) {
  const row = '"$($_.ProcessId) $($_.ParentProcessId) $($_.CreationDate.Ticks)"';
  const script = `Get-CimInstance Win32_Process ${filter} | ForEach-Object { ${row} }`;
  return linesOf('powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', script]).flatMap((line) => {
    const [pid, parent, started] = line.trim().split(' ');
    return started
      ? [{ pid: Number(pid), parent: Number(parent), group: 0, started, marker: () => undefined }]
      : [];
  });
}

/** @type {ProcessTable} */
const cim = { list: () => readCim(''), startOf: (pid) => readCim(`-Filter 'ProcessId=${pid}'`)[0]?.started };

/** @type {Partial<Record<NodeJS.Platform, ProcessTable>>} */
const TABLES = { linux: proc, win32: cim };

export const processTable = TABLES[process.platform] ?? ps;
