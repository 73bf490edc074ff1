import fs from 'node:fs';
import { expect } from 'fleetwright';
import { paths, wording } from './contract.js';
import { test } from './fleet.js';

test('crew-bundle-mcp', { tag: '@no-model' }, async ({ fleet, workspace }) => {
  const crew = workspace.file(paths.crew('docs'));
  await fleet.output('/crew create docs');
  await fleet.output('/crew mcp add docs search node search-server.js');
  await expect(crew).toHaveContent(/search-server\.js/);
  const withServer = crew.text();
  await fleet.output('/crew export docs bundle.json');

  await fleet.output('/crew mcp remove docs search');
  await expect(crew).not.toHaveContent(/search-server/);

  fs.rmSync(crew.path);
  await workspace.write({ 'broken.json': '{ "crew": 1 }' });
  const broken = await fleet.run('/crew import broken.json');
  expect(broken.exitCode).toBeGreaterThan(0);
  expect(broken.stderr).toContain(wording.notABundle);
  await expect(crew).not.toExist();

  await fleet.output('/crew import bundle.json');
  await expect(crew).toHaveContent(withServer);
});
