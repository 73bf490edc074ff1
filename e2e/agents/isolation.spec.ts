import { test as base, expect, tool } from 'fleetwright';
import { type DecoyHome, decoyHome } from '../decoy-home.js';

const test = base.extend<DecoyHome>(decoyHome);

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
