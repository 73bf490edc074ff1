import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'fleetwright';
import { plan } from './contract.js';
import { expectWholePlan, scriptPlanner, test } from './fleet.js';

test('feature-resume', { tag: '@workflow' }, async ({ fleet, model, workspace }) => {
  scriptPlanner(model);
  const folder = await fleet.feature('--new "a greeting"');
  const requirements = workspace.file(`${folder}/${plan.requirements}`);
  const edited = `${requirements.text()}\nA line added by hand.\n`;
  await workspace.write({ [requirements.name]: edited });
  fs.rmSync(workspace.file(`${folder}/${plan.tasks}`).path);

  const resumed = await fleet.feature(`--resume ${path.basename(folder)}`);

  expect(resumed).toBe(folder);
  await expectWholePlan(workspace, folder);
  await expect(requirements).toHaveContent(edited);
});
