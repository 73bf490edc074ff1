// Outlives a worker that was killed, and ends what it had started. The worker holds this process's standard
// input open and writes a line `<pid> <start time>` for each program; the input's end means the worker's.
import { text } from 'node:stream/consumers';
import { sweep } from './sweep.js';

const prefix = process.argv[2];
if (!prefix) throw new Error('The watchdog needs the marker of its worker.');

const known = (await text(process.stdin).catch(() => '')).split('\n').flatMap((line) => {
  const found = /^(\d+) (.+)$/.exec(line);
  return found?.[2] ? [{ pid: Number(found[1]), started: found[2] }] : [];
});
await sweep(prefix, known);
