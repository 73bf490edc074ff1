import { defineConfig } from '@playwright/test';
import all from './playwright.all.config.js';

/** The portable scenarios of these providers, under a name of their own. */
const scenarios = (system: string, providers: string[], grep = /./) =>
  providers.map((provider) => ({
    name: `${system} ${provider}`,
    testMatch: ['agents/scenarios.spec.ts', 'plugins/*.spec.ts'],
    use: { provider },
    grep,
  }));

const harness = (name: string, testMatch: string[]) => ({
  name,
  testDir: 'tests',
  testMatch,
  use: { trace: 'off' },
});

/** The short passes under `.ci/as-mac` and `.ci/as-runner`. Pick one with `--project 'mac*'` or `--project 'runner*'`. */
export default defineConfig({
  ...all,
  outputDir: 'test-results/runs-platforms',
  reporter: 'list',
  projects: [
    harness('mac', ['platforms/mac.spec.ts', 'tests/hooks.spec.ts']),
    ...scenarios('mac', ['codex']),
    ...scenarios('mac', ['claude'], /hook|the PATH of the test|when approved|guard/),
    ...scenarios('mac', ['copilot', 'gemini', 'opencode', 'pi'], /hooks see a run/),
    harness('runner', ['platforms/runner.spec.ts']),
    ...scenarios('runner', ['codex']),
    ...scenarios('runner', ['claude'], /hooks see a run|when approved/),
  ],
});
