import { expect } from 'fleetwright';
import { wording } from './contract.js';
import { test } from './fleet.js';

test('cli-help-and-startup-flags', { tag: '@no-model' }, async ({ cli, fleet }) => {
  const help = await cli.run(['--help']);
  for (const flag of ['--provider', '--no-coordinator', '--name', '--effort', '--model', '--max-workers']) {
    expect(help.stdout).toContain(flag);
  }
  expect((await cli.run(['--version'])).stdout).toMatch(wording.version);

  const flags = [
    '--no-coordinator',
    '--name',
    'night',
    '--effort',
    'low',
    '--model',
    'm-7',
    '--max-workers',
    '3',
  ];
  const expected = { coordinator: false, name: 'night', effort: 'low', model: 'm-7', maxWorkers: 3 };
  expect(await fleet.diagnose({ flags })).toMatchObject(expected);
  expect(await fleet.diagnose()).toMatchObject({ coordinator: true });

  const refused = await fleet.run('/version', { flags: ['--max-workers', 'many'] });
  expect(refused.exitCode).toBeGreaterThan(0);
  expect(refused.stderr).toContain('--max-workers');
});
