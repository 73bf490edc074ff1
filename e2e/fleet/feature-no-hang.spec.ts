import { expect, tool } from 'fleetwright';
import { plan, prompts } from './contract.js';
import { expectWholePlan, quoting, scriptPlanner, test } from './fleet.js';

test('feature-no-hang', { tag: '@workflow' }, async ({ fleet, model, workspace }) => {
  // The command needs a permission that nobody is there to give.
  model.when({ user: prompts.tasks }).call(tool.shell('touch built.txt')).reply(quoting(plan.requirementId));
  scriptPlanner(model);

  const folder = await fleet.feature('--new "a greeting"');

  await expectWholePlan(workspace, folder);
  await expect(workspace.file('built.txt')).not.toExist();
});
