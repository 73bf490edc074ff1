import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import { expect, test } from 'fleetwright';
import { ownRunEnvironment } from '../helpers/child-run/environment.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { repo } from './support/inline-project.js';

const PLAYWRIGHT = createRequire(import.meta.url).resolve('@playwright/test/cli');

test("a trained model's recordings replay", { tag: '@slow' }, async () => {
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [PLAYWRIGHT, 'test', '--config=tests/trained', '--reporter=json'],
    {
      cwd: repo,
      env: { ...ownRunEnvironment(readRunSettings()), PLAYWRIGHT_JSON_OUTPUT_FILE: '', E2E_LLM: 'replay' },
    },
  ).catch((error) => error);

  const { stats } = JSON.parse(stdout);
  expect(stats.unexpected, stdout).toBe(0);
  // Only Codex may be missing.
  expect(stats.skipped).toBeLessThan(2);
  expect(stats.expected).toBeGreaterThan(4);
});
