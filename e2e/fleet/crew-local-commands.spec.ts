import { expect } from 'fleetwright';
import { paths, wording } from './contract.js';
import { test } from './fleet.js';

test('crew-local-commands', { tag: '@no-model' }, async ({ fleet, workspace }) => {
  expect(await fleet.output('/crews')).toContain(wording.empty('crews'));

  await fleet.output('/crew create reviewers');
  await expect(workspace.file(paths.crew('reviewers'))).toHaveContent(/reviewers/);
  await expect(workspace.file(paths.homeCrews)).not.toExist();

  await fleet.output('/crew activate reviewers');
  expect(await fleet.output('/crew list')).toContain(wording.activeCrew('reviewers'));

  await fleet.output('/crew stop');
  const stopped = await fleet.output('/crew list');
  expect(stopped).toContain('reviewers');
  expect(stopped).not.toContain(wording.activeCrew('reviewers'));
});
