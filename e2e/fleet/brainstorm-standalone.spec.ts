import { expect } from 'fleetwright';
import { paths, prompts } from './contract.js';
import { onlyFolderIn, quoting, test } from './fleet.js';

test('brainstorm-standalone', { tag: '@workflow' }, async ({ fleet, model, workspace }) => {
  model.when({ user: prompts.brainstorm }).reply(quoting(/offline \w+/g));

  await fleet.output('/brainstorm "offline caching" --rounds 1 --agents 0');

  const notes = workspace.file(`${onlyFolderIn(workspace, paths.brainstorms)}/${paths.brainstorm}`);
  await expect(notes).toHaveContent(/Round 1[\s\S]*cach/i);
  await expect(notes).not.toHaveContent(/## Round 2/);
  await expect(workspace.file(paths.plans)).not.toExist();
});
