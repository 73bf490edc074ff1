// The process table of macOS. Plain JavaScript, because the watchdog loads it under a bare `node`.
import fs from 'node:fs';
import path from 'node:path';
import { MARKER, markerIn } from './marker.js';

/** @typedef {import('./process-table.js').ProcessEntry} ProcessEntry */
/** @typedef {import('./process-table.js').ProcessTable} ProcessTable */
/** @typedef {import('./process-table.js').Usage} Usage */
/** @typedef {(command: string, args: string[], env: Record<string, string>) => string[]} LinesOf */

/** `ps` writes a time in the locale and the zone of its caller, and a worker's are not its watchdog's. */
const PLAIN = { LC_ALL: 'C', TZ: 'UTC0' };
const COLUMNS = 'pid=,ppid=,pgid=,uid=,state=,lstart=,command=';
const ROW = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(-?\d+)\s+[^Z\s]\S*\s+(\w{3} \w{3} +\d+ [\d:]{8} \d{4})\s*(.*)/;

const LAUNCHD = 1;
const SYSTEM_SERVICE = /^\/(System|Library|Applications|usr\/libexec|usr\/sbin)\//;
const SHOWS_ENVIRONMENT = / (PATH|HOME)=/;
const MARKER_FILE = '.fleetwright-marker';

/**
 * macOS hides the environment of Apple's own programs, such as `sh`, `sleep` and `tail`. One that has lost its
 * parent too, as after an agent's `sleep 100 &`, is given the marker of the folder that it works in. A shell that a
 * person has opened there has a parent, and an editor shows its environment, so neither is taken for ours.
 *
 * @param {LinesOf} linesOf @returns {ProcessTable}
 */
export function psTable(linesOf) {
  /** The orphans that work in no marked folder. `lsof` is slow, so it is asked about each only once. */
  const strangers = new Set();

  /** @param {string[]} selection @returns {ProcessEntry[]} */
  function read(selection) {
    /** @type {Map<number, string>} */
    const orphans = new Map();
    /** @type {Map<number, string> | undefined} */
    let folders;

    /** @param {number} pid */
    const markerByFolder = (pid) => {
      if (!orphans.has(pid)) return undefined;
      const folder = (folders ??= workingFolders([...orphans.keys()], linesOf)).get(pid);
      const marker = folder && markerAbove(folder);
      if (!marker) strangers.add(orphans.get(pid));
      return marker;
    };

    return linesOf('/bin/ps', [...selection, '-wwE', '-o', COLUMNS], PLAIN).flatMap((line) => {
      const found = ROW.exec(line);
      if (!found) return [];
      const [pid = 0, parent = 0, group = 0, user] = found.slice(1, 5).map(Number);
      const started = String(Date.parse(`${found[5]} UTC`) / 1000);
      const command = found[6] ?? '';
      const isOrphan = parent === LAUNCHD && user === process.getuid?.() && !SYSTEM_SERVICE.test(command);
      const identity = `${pid} ${started}`;
      if (isOrphan && !SHOWS_ENVIRONMENT.test(command) && !strangers.has(identity))
        orphans.set(pid, identity);
      return [{ pid, parent, group, started, marker: () => markerIn(command) ?? markerByFolder(pid) }];
    });
  }

  return {
    list: () => read(['-ax']),
    startOf: (pid) => read(['-p', String(pid)])[0]?.started,
    commandOf: (pid) =>
      linesOf('/bin/ps', ['-p', String(pid), '-ww', '-o', 'command='], PLAIN)
        .join(' ')
        .trim(),
    usageOf: (pids) =>
      new Map(linesOf('/bin/ps', ['-p', pids.join(), '-o', 'pid=,rss=,time='], PLAIN).flatMap(readUsage)),
    markFolder(folder, marker) {
      const file = path.join(folder, MARKER_FILE);
      fs.writeFileSync(file, `${MARKER}=${marker}`);
      return () => fs.rmSync(file, { recursive: true, force: true });
    },
  };
}

/** The time is like `1:02.50`, in minutes and seconds. @param {string} line @returns {[number, Usage][]} */
function readUsage(line) {
  const [pid, kilobytes, time] = line.trim().split(/\s+/);
  if (!time) return [];
  const cpuMs = 1000 * time.split(':').reduce((seconds, part) => 60 * seconds + Number(part), 0);
  const bytes = 1024 * Number(kilobytes);
  return [[Number(pid), { cpuMs, countsChildren: false, bytes, peakBytes: bytes, isForkOnly: false }]];
}

/** @param {number[]} pids @param {LinesOf} linesOf @returns {Map<number, string>} */
function workingFolders(pids, linesOf) {
  const folders = new Map();
  let pid = 0;
  for (const line of linesOf('/usr/sbin/lsof', ['-w', '-a', '-d', 'cwd', '-Fpn', '-p', pids.join()], PLAIN)) {
    if (line.startsWith('p')) pid = Number(line.slice(1));
    if (line.startsWith('n/')) folders.set(pid, unescaped(line.slice(1)));
  }
  return folders;
}

/** `lsof` writes each byte outside ASCII as `\xNN`. @param {string} name */
function unescaped(name) {
  return name.replace(/(\\x[0-9a-f]{2})+/gi, (bytes) =>
    Buffer.from(bytes.replaceAll('\\x', ''), 'hex').toString(),
  );
}

/** @param {string} folder @returns {string | undefined} */
function markerAbove(folder) {
  const file = path.join(folder, MARKER_FILE);
  try {
    const stats = fs.lstatSync(file);
    // Anybody can write to /tmp, and a FIFO is never read to its end.
    const marker =
      stats.isFile() && stats.uid === process.getuid?.() && markerIn(fs.readFileSync(file, 'latin1'));
    if (marker) return marker;
  } catch {
    // Most folders have none.
  }
  return path.dirname(folder) === folder ? undefined : markerAbove(path.dirname(folder));
}
