import { expect } from 'fleetwright';
import { paths, wording } from './contract.js';
import { test } from './fleet.js';

test('knowledge-local-commands', { tag: '@no-model' }, async ({ cli, fleet, workspace }) => {
  expect(await fleet.output('/skills')).toContain(wording.empty('skills'));

  await fleet.output('/skill create release "Cuts a release"');
  await expect(workspace.file(paths.skill('release'))).toHaveContent(/Cuts a release/);
  expect(await fleet.output('/skill list')).toMatch(/release.*Cuts a release/);

  await workspace.write({ [paths.flatSkill('legacy')]: '# legacy\n' });
  const dryRun = await cli.run(['skills', 'migrate', '--dry-run']);
  expect(dryRun.exitCode).toBe(0);
  expect(dryRun.stdout).toContain(`${wording.wouldMove} ${paths.flatSkill('legacy')}`);
  await expect(workspace.file(paths.flatSkill('legacy'))).toExist();
  await expect(workspace.file(paths.skill('legacy'))).not.toExist();
});
