import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { show, target } from './measure.js';

const cli = createRequire(import.meta.url).resolve('@playwright/test/cli');
const FIGURES = fileURLToPath(new URL('../test-results/growth.json', import.meta.url));

function run(job, size, trace = 'off') {
  execFileSync(
    process.execPath,
    [cli, 'test', '-c', 'growth.config.js', `--grep= ${job}$`, `--trace=${trace}`],
    {
      cwd: fileURLToPath(new URL('.', import.meta.url)),
      env: { ...process.env, NODE_OPTIONS: '--expose-gc', BENCH_SIZE: size, BENCH_FIGURES: FIGURES },
      encoding: 'utf8',
    },
  );
  return JSON.parse(fs.readFileSync(FIGURES, 'utf8'));
}

const atBothSizes = (job, n) => [run(job, n), run(job, 10 * n)];

function compare(title, n, small, large) {
  show(title, { [n]: small.ms, [10 * n]: large.ms });
  return large.ms / small.ms;
}

function heldTarget(small, large) {
  target(
    `memory held, ${large.heldMb.toFixed(1)} MB against ${small.heldMb.toFixed(1)}`,
    large.heldMb / small.heldMb,
    12,
  );
}

export function benchGrowth() {
  const [short, long] = atBothSizes('turns', 200);
  const time = compare('Turns of a conversation that grows by 1 kB each', 200, short.turns, long.turns);
  // Each request repeats the conversation, so ten times the turns are a hundred times the bytes.
  const bytes = long.sentMb / short.sentMb;
  target(`time, beyond ${bytes.toFixed(0)}× the bytes`, (10 * time) / bytes, 12);
  target('time, against a server that only parses them', long.turns.ms / run('bare', 2000).bare.ms, 3);
  heldTarget(short.turns, long.turns);
  target('peak memory', long.peakMb, 300, ' MB');
  target('peak memory, traced', run('turns', 2000, 'on').peakMb, 300, ' MB');
  target('time', compare('A failing toHaveReceived after those turns', 200, short.failure, long.failure), 12);

  for (const [job, n, title] of [
    ['events', 10_000, 'Events before the last one of toHaveEventsInOrder'],
    ['scrollback', 5000, 'Lines before the text of toHaveInScrollback'],
  ]) {
    const [small, large] = atBothSizes(job, n);
    target('time', compare(title, n, small[job], large[job]), 12);
    heldTarget(small[job], large[job]);
  }
}
