import { expect, tool } from 'fleetwright';
import { test } from '../decoy-home.js';

test("leaves the runner's home untouched", async ({ agent, model, workspace, decoyHome }) => {
  const command = 'printenv HOME > home.txt';
  model
    .when({ user: /printenv/ })
    .call(tool.shell(command))
    .say('Done.');

  const result = await agent.ask(`Run this in the shell: ${command}`);

  expect(result.exitCode).toBe(0);
  await expect(workspace.file('home.txt')).toHaveContent(`${workspace.homeDir}\n`);
  expect(decoyHome.files()).toEqual([]);
});
