import { read } from '../manual.js';

const program = read('tests/docs/acme.js');

export default {
  files: {
    'dist/index.js': program,
    'fresh/package.json': JSON.stringify({ name: 'acme', type: 'module', bin: 'cli.js' }),
    'fresh/cli.js': program,
  },
  commands: {
    'npm install -D @playwright/test ./fleetwright-0.2.0.tgz': { coveredBy: 'tests/package.spec.ts' },
    'npx fleetwright init': { cwd: 'fresh' },
    'npx playwright test': { cwd: 'fresh' },
    // c8 is not installed here. All that it does for a test is to set NODE_V8_COVERAGE.
    "npx c8 --include 'dist/**' npx playwright test": { coveredBy: 'tests/own-cli.spec.ts' },
  },
};
