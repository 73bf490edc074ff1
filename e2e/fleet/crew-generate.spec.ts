import { expect } from 'fleetwright';
import { paths, prompts } from './contract.js';
import { quoting, test } from './fleet.js';

test('crew-generate', { tag: '@workflow' }, async ({ fleet, model, workspace }) => {
  model.when({ user: prompts.crew }).reply(quoting(/audit \w+/g));

  await fleet.output('/crew generate auditors --prompt "audit accessibility"');

  // The prompt must have shaped the text below the front matter too.
  await expect(workspace.file(paths.crew('auditors'))).toHaveContent(
    /name: auditors[\s\S]*\n---\n[\s\S]*accessibility/i,
  );
  expect(await fleet.output('/crew list')).toContain('auditors');
});
