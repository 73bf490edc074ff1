import { expect } from 'fleetwright';
import { SAFE_POSTURE, wording } from './contract.js';
import { test } from './fleet.js';

test('diagnose-permission-posture', { tag: '@no-model' }, async ({ fleet, provider }) => {
  const text = await fleet.output('/diagnose');
  const json = await fleet.diagnose();

  expect(text).toContain(wording.posture('unattended'));
  expect(text).toMatch(wording.inactiveAck);
  expect(json).toMatchObject({ provider, permissions: SAFE_POSTURE });
});
