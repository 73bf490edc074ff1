import { defineConfig } from '@playwright/test';
import { type FleetwrightOptions, type ProviderProject, providerProjects } from 'fleetwright';
import { engine } from './e2e/engine/contract.js';
import { locateCli } from './helpers/providers/locate.js';
import { providerOf } from './helpers/providers/registry.js';
import { readRunSettings } from './helpers/settings/settings.js';

/** A CLI that cannot run keeps one skipped test, which starts no worker. */
function optional(names: string[], testMatch: string): ProviderProject[] {
  return names.flatMap((name) => {
    const isThere = 'file' in locateCli(providerOf(name), import.meta.dirname, readRunSettings());
    return providerProjects([name], { testMatch: isThere ? testMatch : 'not-installed.spec.ts' });
  });
}

export default defineConfig<FleetwrightOptions>({
  testDir: 'e2e',
  outputDir: 'test-results/runs',
  fullyParallel: true,
  workers: '100%',
  // opencode alone computes for 6 s before its first answer, and several times that on shared cores.
  timeout: 120_000,
  expect: { timeout: 40_000 },
  reporter: [
    ['list'],
    ['html', { outputFolder: 'test-results/report', open: 'never' }],
    ['./fixtures/reporter.ts'],
  ],
  use: { trace: 'retain-on-failure', network: 'block' },
  projects: [
    ...providerProjects(['claude'], { testMatch: '{agents,fleet,inbox,plugins}/*.spec.ts' }),
    ...providerProjects(['copilot'], { testMatch: '{acp,agents,fleet,inbox,plugins}/*.spec.ts' }),
    ...providerProjects(['pi'], { testMatch: '{agents,minions,plugins}/*.spec.ts' }),
    ...optional(['gemini'], '{acp,agents,plugins}/*.spec.ts'),
    ...optional(['codex', 'qwen', 'pi@1.10.0'], '{agents,plugins}/*.spec.ts'),
    ...optional(['claude@2.1.300'], 'agents/scenarios.spec.ts'),
    ...optional(['opencode'], 'e2e/{agents,opencode,plugins}/*.spec.ts'),
    ...providerProjects([engine], { testMatch: 'engine/*.spec.ts', fullyParallel: false }),
  ],
});
