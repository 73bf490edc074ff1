// Behind the `test:e2e*` scripts: node scripts/e2e.js <preset> [filters, paths and Playwright's flags]
import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { playwrightArguments } from './e2e-arguments.js';

// Any other value is a live mode already, or a typo that the config will report.
const isOffline = ['', 'mock', 'replay'].includes(process.env.E2E_LLM?.trim().toLowerCase() ?? '');

const PRESETS = new Map([
  ['plain', {}],
  ['default', { E2E_LLM: 'mock' }],
  ['real-llm', { AGENTS_FLEET_E2E_RUN_WORKFLOWS: '1', ...(isOffline && { E2E_LLM: 'cloud' }) }],
  ['keep', { AGENTS_FLEET_E2E_RUN_FEATURE: '1', KEEP_E2E_ARTIFACTS: '1' }],
]);

const [preset, ...given] = process.argv.slice(2);
if (!PRESETS.has(preset)) {
  console.error(`Unknown preset "${preset}". Use one of: ${[...PRESETS.keys()].join(', ')}.`);
  process.exit(2);
}

const cli = createRequire(import.meta.url).resolve('@playwright/test/cli');
const playwright = spawn(process.execPath, [cli, 'test', ...playwrightArguments(given)], {
  env: { ...process.env, ...PRESETS.get(preset) },
  stdio: 'inherit',
});
// Ctrl+C reaches Playwright from the terminal. A second one from here would cut its teardown short.
process.on('SIGINT', () => undefined);
process.on('SIGTERM', () => playwright.kill('SIGTERM'));
playwright.on('exit', (code) => (process.exitCode = code ?? 1));
