import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import stripAnsi from 'strip-ansi';
import type { RunSettings } from '../settings/settings.js';
import type { Diagnosis } from './project-checks.js';
import { withScratch } from '../child-run/scratch.js';

/** The variable that tells the reporter of `doctor` where to put its checks. */
export const CHECKS_FILE = 'FLEETWRIGHT_CHECKS_FILE';

/**
 * Only Playwright can load a config as the tests will get it, and a provider has functions, which cannot be sent
 * back. So Playwright lists no test, with a reporter that does the checks.
 */
export async function configChecks(config: string, { runnerEnv }: RunSettings): Promise<Diagnosis[]> {
  const cli = createRequire(config).resolve('@playwright/test/cli');
  const reporter = fileURLToPath(new URL('../../fixtures/child-run/reporter.js', import.meta.url));
  const args = [
    'test',
    '--config',
    config,
    '--list',
    '--pass-with-no-tests',
    `--reporter=${reporter}`,
    'no-file-has-this-name',
  ];
  return withScratch('doctor', async ({ root }) => {
    const file = path.join(root, 'checks.json');
    const said = await new Promise<string>((resolve) => {
      const env = { ...runnerEnv, [CHECKS_FILE]: file };
      execFile(process.execPath, [cli, ...args], { env }, (_error, stdout, stderr) =>
        resolve(stderr + stdout),
      );
    });
    const name = path.basename(config);
    if (fs.existsSync(file))
      return [
        { name: 'config', status: 'ok', detail: name },
        ...(JSON.parse(fs.readFileSync(file, 'utf8')) as Diagnosis[]),
      ];
    const detail = `${name} does not load: ${stripAnsi(said).trim().split('\n', 1).join()}`;
    return [
      {
        name: 'config',
        status: 'error',
        detail,
        fix: 'Correct it. `npx playwright test --list` shows the whole error.',
      },
    ];
  });
}
