import { expect } from 'fleetwright';
import { ACKS } from './contract.js';
import { test } from './fleet.js';

test('yolo-env-legacy', { tag: '@no-model' }, async ({ fleet }) => {
  const on = await fleet.diagnose({ flags: ['--yolo'], env: { AGENTS_FLEET_YOLO_LEGACY: '1' } });
  const off = await fleet.run('/version', { flags: ['--yolo'], env: { AGENTS_FLEET_YOLO_LEGACY: '0' } });

  expect(on.permissions.mode).toBe('yolo');
  expect(on.permissions.acks).toEqual(ACKS.map((id) => ({ id, active: true, source: 'env-legacy' })));
  expect(off.exitCode).toBeGreaterThan(0);
});
