// Reads the folders in which the watcher and the generated hooks note their runs. A folder's name starts with the pid
// of its writer. It holds `command` or `script`, the three streams, `stopped` if the CLI stopped it, and `end`.
import fs from 'node:fs';
import path from 'node:path';
import { asObject, asString, isObject, type JsonObject, parseJson } from '../../text/json.js';

/** A run as it was noted, before it is told which hook it belongs to. */
export interface NotedRun {
  id: string;
  /** The text that the shell got, or the path of a test's script. */
  ran: string;
  /** Given for a test's script. */
  event?: string;
  input: JsonObject | undefined;
  stdout: string;
  stderr: string;
  /** On the `performance.now()` clock. */
  startedAt: number;
  durationMs: number;
  state: 'running' | 'ended' | 'stopped' | 'timedOut';
  exitCode: number | null;
  signal: string | undefined;
}

function isAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Bytes kept from each end of what a hook has printed. */
const OUTPUT_LIMIT = 2 ** 19;

function bothEnds(file: string): string {
  const { size } = fs.statSync(file);
  if (size <= 2 * OUTPUT_LIMIT) return fs.readFileSync(file, 'utf8');
  const fd = fs.openSync(file, 'r');
  const [head, tail] = [0, size - OUTPUT_LIMIT].map((position) => {
    const bytes = Buffer.alloc(OUTPUT_LIMIT);
    fs.readSync(fd, bytes, { position });
    return bytes.toString();
  });
  fs.closeSync(fd);
  // A cut may go through a secret, whose rest could not be masked.
  const whole = [
    head?.slice(0, head.lastIndexOf('\n') + 1),
    tail?.slice(tail.indexOf('\n') + 1 || tail.length),
  ];
  return whole.join(`… the middle of ${size} bytes is left out …\n`);
}

function readRun(dir: string): NotedRun | undefined {
  const timeOf = (name: string): number | undefined =>
    fs.statSync(path.join(dir, name), { throwIfNoEntry: false })?.mtimeMs;
  const text = (name: string): string =>
    timeOf(name) === undefined ? '' : fs.readFileSync(path.join(dir, name), 'utf8');
  const output = (name: string): string => (timeOf(name) === undefined ? '' : bothEnds(path.join(dir, name)));
  const id = path.basename(dir);
  // Asked first: a writer that is gone by now has written all that it will.
  const isWriting = isAlive(parseInt(id));
  const script = asObject(parseJson(text('script')));
  const ran = asString(script['script']) || text('command');
  const began = timeOf('script') ?? timeOf('command');
  if (!ran || began === undefined) return undefined;

  const end = parseJson(text('end'));
  const { exitCode, signal, timedOut } = asObject(end);
  const stoppedAt = timeOf('stopped');
  const isStopped = stoppedAt !== undefined || (!end && !isWriting);
  const state = timedOut ? 'timedOut' : isStopped ? 'stopped' : end ? 'ended' : 'running';
  const input = parseJson(text('stdin'));
  return {
    id,
    ran,
    event: asString(script['event']) || undefined,
    input: isObject(input) ? input : undefined,
    stdout: output('stdout'),
    stderr: output('stderr'),
    startedAt: performance.now() - (Date.now() - began),
    durationMs: Math.max(0, Math.round((stoppedAt ?? timeOf('end') ?? Date.now()) - began)),
    state,
    exitCode: state === 'ended' && typeof exitCode === 'number' ? exitCode : null,
    signal: (state === 'ended' && asString(signal)) || undefined,
  };
}

/** The runs that are noted under `logDir` and are not `settled`, in the order in which they began. */
export function readRuns(logDir: string, settled: Set<string>): NotedRun[] {
  const runs = path.join(logDir, 'runs');
  if (!fs.existsSync(runs)) return [];
  return fs
    .readdirSync(runs)
    .filter((name) => !settled.has(name))
    .flatMap((name) => readRun(path.join(runs, name)) ?? [])
    .sort((one, other) => one.startedAt - other.startedAt);
}
