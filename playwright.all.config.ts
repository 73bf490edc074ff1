import { defineConfig } from '@playwright/test';
import scenarios from './playwright.config.js';

/** Everything: the harness's own tests, and the scenarios of the main config. */
export default defineConfig({
  ...scenarios,
  projects: [
    { name: 'harness', testDir: 'tests', testMatch: '*.spec.ts', testIgnore: 'stress/*' },
    ...scenarios.projects,
  ],
  reporter: [
    ...scenarios.reporter.filter(([name]) => !name.endsWith('reporter.ts')),
    ['json', { outputFile: 'test-results/results.json' }],
  ],
  forbidOnly: true,
});
