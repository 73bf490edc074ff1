import { fileURLToPath } from 'node:url';

export const SUBJECT = fileURLToPath(new URL('subject.cjs', import.meta.url));

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * The median of each contender's samples. They take turns, in an order that rotates, so that a busy moment of
 * the machine hits them all. The first round warms up and is not counted.
 */
export async function race(rounds, contenders) {
  const entries = Object.entries(contenders).map(([name, sample]) => ({ name, sample, times: [] }));
  for (let round = 0; round <= rounds; round++) {
    for (const index of entries.keys()) {
      const entry = entries[(index + round) % entries.length];
      if (entry.gaveUp) continue;
      const time = await entry.sample();
      entry.gaveUp = time === Infinity;
      if (round > 0 || entry.gaveUp) entry.times.push(time);
    }
  }
  return Object.fromEntries(entries.map(({ name, times }) => [name, median(times)]));
}

/** Prints times with their ratios to the first. */
export function show(title, times) {
  const floor = Object.values(times)[0];
  console.log(`\n${title}`);
  for (const [name, ms] of Object.entries(times)) {
    const figure =
      ms === Infinity
        ? 'gave up'
        : `${ms.toFixed(ms < 10 ? 3 : 0).padStart(9)} ms  ${(ms / floor).toFixed(2)}×`;
    console.log(`  ${name.padEnd(30)} ${figure}`);
  }
}

export function target(what, value, most, unit = '×') {
  console.log(
    `  ${value <= most ? 'met' : 'MISSED'}: ${what}: ${value.toFixed(2)}${unit}, at most ${most}${unit}`,
  );
}
