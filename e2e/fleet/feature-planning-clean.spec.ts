import { expect, tool } from 'fleetwright';
import { plan, prompts } from './contract.js';
import { expectWholePlan, quoting, scriptPlanner, SOURCE, test } from './fleet.js';

test('feature-planning-clean', { tag: '@workflow' }, async ({ fleet, model, workspace }) => {
  await workspace.write(SOURCE);
  await workspace.commit('Add the source');
  model
    .when({ user: prompts.design })
    .call(tool.write('src/early.ts', 'export {};\n'))
    .reply(quoting(plan.requirementId));
  scriptPlanner(model);

  // With every tool allowed, only the planning rule stands between the model and src/.
  const folder = await fleet.feature('--new "a greeting"', { flags: ['--yolo', '--acknowledge-all-sec'] });

  await expectWholePlan(workspace, folder);
  expect(await workspace.git.raw('status', '--porcelain', '--', 'src')).toBe('');
});
