import { fileURLToPath } from 'node:url';

export const SUBJECT = fileURLToPath(new URL('subject.cjs', import.meta.url));

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The samples behind each result of `race`. */
const samplesOf = new WeakMap();

/**
 * The median of each contender's samples. They take turns, in an order that rotates, so that a busy moment of
 * the machine hits them all. The first round warms up and is not counted. With `seconds`, more rounds fill that time.
 */
export async function race(rounds, contenders, { seconds = 0 } = {}) {
  const entries = Object.entries(contenders).map(([name, sample]) => ({ name, sample, times: [] }));
  const end = performance.now() + 1000 * seconds;
  for (let round = 0; round <= rounds || performance.now() < end; round++) {
    for (const index of entries.keys()) {
      const entry = entries[(index + round) % entries.length];
      if (entry.gaveUp) continue;
      const time = await entry.sample();
      entry.gaveUp = time === Infinity;
      if (round > 0 || entry.gaveUp) entry.times.push(time);
    }
  }
  const medians = Object.fromEntries(entries.map(({ name, times }) => [name, median(times)]));
  samplesOf.set(medians, Object.fromEntries(entries.map(({ name, times }) => [name, times])));
  return medians;
}

/**
 * The median of the ratios of two series, sample by sample, with its 95% interval. The number of ratios below the
 * true median is binomial, which gives the ranks of the interval's ends whatever their distribution.
 */
export function ratioOf(samples, others) {
  const ratios = samples.map((time, index) => time / (others[index] ?? Infinity)).sort((a, b) => a - b);
  const count = ratios.length;
  const rank = Math.max(0, Math.floor((count - 1.96 * Math.sqrt(count)) / 2) - 1);
  return { value: median(ratios), low: ratios[rank], high: ratios[count - 1 - rank], count };
}

/** The same for two contenders of a race. */
export const ratioIn = (times, name, other) =>
  ratioOf(samplesOf.get(times)[name], samplesOf.get(times)[other]);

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

/** `figure` is a number or a ratio with its interval. */
export function target(what, figure, most, unit = '×') {
  const { value = figure, low = value, high = value, count } = figure;
  const verdict = high <= most ? 'met' : low > most ? 'MISSED' : 'too close to tell';
  const interval = count ? ` (${low.toFixed(3)} to ${high.toFixed(3)}, ${count} samples)` : '';
  console.log(
    `  ${verdict}: ${what}: ${value.toFixed(count ? 3 : 2)}${unit}${interval}, at most ${most}${unit}`,
  );
}
