import { expect, type WorkspaceFile } from 'fleetwright';
import { plan, prompts } from './contract.js';
import { quoting, scriptPlanner, test } from './fleet.js';

function requirementsIn(file: WorkspaceFile): string[] {
  return [...new Set(file.exists() ? file.text().match(plan.requirementId) : [])];
}

test('feature-no-contradictions', { tag: '@workflow' }, async ({ fleet, model, workspace }) => {
  // The design forgets a requirement until it is reminded. The tasks drop one for good.
  model.when({ user: prompts.tasks }).say('Do REQ-1, then REQ-2.');
  model.when({ user: prompts.secondDraft }).reply(quoting(plan.requirementId));
  model.when({ user: prompts.design }).say('One function covers REQ-1 and REQ-3.');
  scriptPlanner(model);

  const folder = await fleet.feature('--new "a greeting"');

  const idsIn = (name: string): string[] => requirementsIn(workspace.file(`${folder}/${name}`));
  const required = idsIn(plan.requirements);
  expect(required).not.toEqual([]);
  for (const later of [plan.design, plan.tasks]) {
    expect([...idsIn(later), ...idsIn(plan.amendments)], later).toEqual(expect.arrayContaining(required));
  }
});
