import { expect } from 'fleetwright';
import { paths, wording } from './contract.js';
import { test } from './fleet.js';

test('feature-deep-brainstorm', { tag: '@workflow' }, async ({ fleet, workspace }) => {
  const result = await fleet.run('/feature --new "a greeting" --deep-brainstorm');

  expect(result.exitCode).toBeGreaterThan(0);
  expect(result.stderr).toMatch(wording.deepBrainstormRefused);
  expect(result.tokens.totalTokens).toBe(0);
  await expect(workspace.file(paths.plans)).not.toExist();
});
