import path from 'node:path';
import { reporterFile, runPlaywright } from '../child-run/playwright.js';
import type { RunSettings } from '../settings/settings.js';
import type { Diagnosis } from './project-checks.js';

/**
 * Only Playwright can load a config as the tests will get it, and a provider has functions, which cannot be sent
 * back. So Playwright lists no test, and the reporter does the checks.
 */
export async function configChecks(config: string, { runnerEnv: env }: RunSettings): Promise<Diagnosis[]> {
  const args = ['--list', '--pass-with-no-tests', `--reporter=${reporterFile()}`, 'no-file-has-this-name'];
  const found: Diagnosis[][] = [];
  const onNews = (checks: Diagnosis[]): void => void found.push(checks);
  const { output, signal } = await runPlaywright(config, ['--config', config, ...args], { env, onNews });
  // It was held back until Playwright had ended, and says nothing about the config.
  if (signal) process.kill(process.pid, signal);
  const name = path.basename(config);
  if (found.length > 0) return [{ name: 'config', status: 'ok', detail: name }, ...found.flat()];
  const detail = `${name} does not load: ${output.split('\n', 1).join()}`;
  const fix = 'Correct it. `npx playwright test --list` shows the whole error.';
  return [{ name: 'config', status: 'error', detail, fix }];
}
