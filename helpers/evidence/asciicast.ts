import type { ProgramRecord } from '../timeline/program-record.js';

/** A terminal's recording in asciicast version 2, which `asciinema play` shows. */
export function asciicast({ commandLine, startedAt, stdout, terminal }: ProgramRecord): string {
  const [size, ...resizes] = terminal?.sizes ?? [];
  const events = [
    ...stdout.chunks().map(({ time, text }) => ({ time, kind: 'o', text })),
    ...(terminal?.input.chunks() ?? []).map(({ time, text }) => ({ time, kind: 'i', text })),
    ...resizes.map(({ time, cols, rows }) => ({ time, kind: 'r', text: `${cols}x${rows}` })),
  ].sort((a, b) => a.time - b.time);

  const header = {
    version: 2,
    width: size?.cols,
    height: size?.rows,
    title: commandLine,
    env: { TERM: 'xterm-256color' },
  };
  const lines = events.map(({ time, kind, text }) => [Math.round(time - startedAt) / 1000, kind, text]);
  return [header, ...lines].map((line) => `${JSON.stringify(line)}\n`).join('');
}
