import { expect } from 'fleetwright';
import { ACKS, paths } from './contract.js';
import { test } from './fleet.js';

test('permissions-config', { tag: '@no-model' }, async ({ fleet, workspace }) => {
  const rules = { allow: ['write'], deny: ['shell'] };
  const config = { permissions: rules, yoloAcks: ACKS.slice(0, 1), allowPrivilegeEscalation: true };
  await workspace.write({ [paths.config]: JSON.stringify(config) });

  const { permissions } = await fleet.diagnose();

  expect(permissions).toMatchObject({ ...rules, allowPrivilegeEscalation: true });
  expect(permissions.acks.filter((ack) => ack.active)).toEqual([
    { id: ACKS[0], active: true, source: 'config' },
  ]);
});
