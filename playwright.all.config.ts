import path from 'node:path';
import { defineConfig } from '@playwright/test';
import scenarios from './playwright.config.js';

// Workers are started with these arguments.
process.execArgv.push('--require', path.join(import.meta.dirname, 'tests/support/code-cache.cjs'));

/** Everything: the harness's own tests, and the scenarios of the main config. */
export default defineConfig({
  ...scenarios,
  projects: [
    {
      name: 'harness',
      testDir: 'tests',
      testMatch: '*.spec.ts',
      testIgnore: '{platforms,stress,trained}/*',
      use: { trace: 'off' },
    },
    ...scenarios.projects,
  ],
  reporter: [
    ...scenarios.reporter.filter(([name]) => !name.endsWith('reporter.ts')),
    ['json', { outputFile: 'test-results/results.json' }],
  ],
  forbidOnly: true,
});
