import { expect } from 'fleetwright';
import { ACKS, wording } from './contract.js';
import { test } from './fleet.js';

test('yolo-ack-guard', { tag: '@no-model' }, async ({ fleet }) => {
  const alone = await fleet.run('/version', { flags: ['--yolo'] });
  const { permissions } = await fleet.diagnose({ flags: ['--yolo', '--acknowledge-all-sec'] });

  expect(alone.exitCode).toBeGreaterThan(0);
  expect(alone.stderr).toContain('--acknowledge-all-sec');
  expect(alone.stdout).not.toMatch(wording.version);
  expect(permissions.mode).toBe('yolo');
  expect(permissions.acks).toEqual(ACKS.map((id) => ({ id, active: true, source: 'cli' })));
});
