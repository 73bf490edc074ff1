import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { median, ratioOf, show, target } from './measure.js';

const cli = createRequire(import.meta.url).resolve('@playwright/test/cli');

function playwright(...args) {
  const cwd = fileURLToPath(new URL('.', import.meta.url));
  return JSON.parse(execFileSync(process.execPath, [cli, 'test', ...args], { cwd, encoding: 'utf8' }));
}

export function benchFixtures(bestPeerKeyMs) {
  const { raw, whole, keys } = playwright();
  show('A whole passing test', { 'Playwright, raw launch only': median(raw), fleetwright: median(whole) });
  target('against the raw launch', ratioOf(whole, raw), 1.75);

  const [off, recording] = [[], []];
  for (let round = 0; round < 4; round++) {
    off.push(...playwright('--grep=whole', '--trace=off').whole);
    recording.push(...playwright('--grep=whole', '--trace=retain-on-failure').whole);
  }
  show('A whole passing test, with a trace recorded and dropped', {
    off: median(off),
    'retain-on-failure': median(recording),
  });
  target('against no trace', ratioOf(recording, off), 1.05);

  if (!bestPeerKeyMs) return show('Key press to passed assertion', { 'through the fixtures': keys[0] });
  show('Key press to passed assertion', { 'best pty peer': bestPeerKeyMs, 'through the fixtures': keys[0] });
  target('against that peer', keys[0] / bestPeerKeyMs, 0.1);
}
