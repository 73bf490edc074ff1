import { expect } from 'fleetwright';
import { type DecoyHome, decoyHome } from '../decoy-home.js';
import { paths } from './contract.js';
import { test as base } from './fleet.js';

const test = base.extend<DecoyHome>(decoyHome);

test('fleet-home-not-polluted', { tag: '@no-model' }, async ({ fleet, workspace, decoyHome }) => {
  await fleet.output('/crew create reviewers');

  expect((await fleet.diagnose()).fleetHome).toBe(workspace.fleetHome);
  await expect(workspace.file(paths.homeSessions)).toExist();
  expect(decoyHome.files()).toEqual([]);
});
