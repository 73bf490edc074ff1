import { expect, tool } from 'fleetwright';
import { paths, prompts } from './contract.js';
import { quoting, SOURCE, test } from './fleet.js';

test('init-investigation', { tag: '@workflow' }, async ({ fleet, model, workspace }) => {
  await workspace.write(SOURCE);
  await workspace.commit('Add the source');
  model
    .when({ user: prompts.init })
    .call(tool.read('src/index.ts'))
    .reply(quoting(/src\/\S+/g));

  await fleet.output('/init');

  await expect(workspace.file(paths.context)).toHaveContent(/src\/index\.ts/);
  expect(await fleet.output('/context-status')).toContain(paths.context);
});
