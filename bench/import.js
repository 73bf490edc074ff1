// What `import 'fleetwright'` adds to the start of each worker, beside Playwright's own import in the same process.
// `node bench/import.js [folder …]` also measures the built packages in those folders, such as an earlier commit's.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { median, ratioOf, show, target } from './measure.js';

const ROUNDS = 61;

// A package can import itself by name, which takes the way through its `exports` as a user's import does.
const SAMPLE = `
  const start = performance.now();
  await import('@playwright/test');
  const between = performance.now();
  await import('fleetwright');
  console.log(JSON.stringify({ playwright: between - start, own: performance.now() - between }));`;

const sample = (cwd) =>
  JSON.parse(
    execFileSync(process.execPath, ['--input-type=module', '-e', SAMPLE], { cwd, encoding: 'utf8' }),
  );

export function imports(others = []) {
  const packages = [
    { name: 'fleetwright', dir: path.dirname(import.meta.dirname), samples: [] },
    ...others.map((dir) => ({ name: dir, dir, samples: [] })),
  ];
  // They take turns, so that a busy moment of the machine hits them all. The first round warms up.
  for (const { dir } of packages) sample(dir);
  for (let round = 0; round < ROUNDS; round++)
    for (const { dir, samples } of packages) samples.push(sample(dir));

  const times = {
    '@playwright/test': median(packages[0].samples.map((one) => one.playwright)),
    ...Object.fromEntries(packages.map(({ name, samples }) => [name, median(samples.map((one) => one.own))])),
  };
  const [own, playwright] = ['own', 'playwright'].map((part) => packages[0].samples.map((one) => one[part]));
  show('Import in a fresh process, after Playwright', times);
  target("import, against Playwright's", ratioOf(own, playwright), 0.15);
}

if (process.argv[1] === import.meta.filename) imports(process.argv.slice(2));
