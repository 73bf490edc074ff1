import { expect } from 'fleetwright';
import { paths, prompts } from './contract.js';
import { quoting, SOURCE, test } from './fleet.js';

test('code-review-basic', { tag: '@workflow' }, async ({ fleet, model, workspace }) => {
  await workspace.write(SOURCE);
  await workspace.commit('Add the source');
  model.when({ user: prompts.review }).reply(quoting(/(?<=function )\w+/g));

  const result = await fleet.run('/code-review src/index.ts');

  expect(result.exitCode).toBe(0);
  expect(result.tokens.totalTokens).toBeGreaterThan(0);
  await expect(workspace.file(paths.review)).toHaveContent(/src\/index\.ts[\s\S]*averageOf/, { timeout: 1 });
});
