import { expect } from 'fleetwright';
import { wording } from './contract.js';
import { test } from './fleet.js';

test('smoke', { tag: '@no-model' }, async ({ fleet, workspace }) => {
  const result = await fleet.run('/version');

  expect(result.exitCode).toBe(0);
  expect(result.stdout).toMatch(wording.version);
  expect(result.testDir).toBe(workspace.projectDir);
  expect(result.tokens.totalTokens).toBe(0);
});
