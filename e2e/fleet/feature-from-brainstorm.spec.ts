import { expect } from 'fleetwright';
import { paths, plan, prompts } from './contract.js';
import { expectWholePlan, quoting, scriptPlanner, test } from './fleet.js';

test('feature-from-brainstorm', { tag: '@workflow' }, async ({ fleet, model, workspace }) => {
  const idea = '# Brainstorm\n\nAdd one command, which must be called `zebrafy`, that stripes its input.\n';
  await workspace.write({ [`${paths.brainstorms}/stripes/${paths.brainstorm}`]: idea });
  model.when({ user: prompts.requirements }).reply(quoting(/`\w+`/g));
  scriptPlanner(model);

  const folder = await fleet.feature('--from-brainstorm stripes');

  await expectWholePlan(workspace, folder);
  await expect(workspace.file(`${folder}/${plan.requirements}`)).toHaveContent(/zebrafy/);
});
