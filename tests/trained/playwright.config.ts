import { defineConfig } from '@playwright/test';
import { providerProjects } from 'fleetwright';

export default defineConfig({
  outputDir: '../../test-results/runs-trained',
  // A model on two cores answers one request at a time, and takes minutes for it.
  workers: process.env.E2E_LLM === 'replay' ? '100%' : 1,
  fullyParallel: true,
  timeout: 1_800_000,
  reporter: 'list',
  // A small model may repeat a call for ever.
  use: { tokenBudget: { total: 8000 } },
  projects: [...providerProjects(['pi']), ...providerProjects(['claude', 'codex'], { grepInvert: /@one/ })],
});
