import { expect } from 'fleetwright';
import { paths, wording } from './contract.js';
import { SOURCE, test } from './fleet.js';

test('git-and-state-local-commands', { tag: '@no-model' }, async ({ fleet, workspace }) => {
  await workspace.write(SOURCE);
  await workspace.commit('Add the source');
  expect(await fleet.output('/diff')).toContain(wording.empty('changes'));
  expect(await fleet.output('/loops')).toContain(wording.empty('loops'));

  await workspace.git.branch(['compete/fast']);
  await workspace.git.raw('worktree', 'add', '../side-tree');
  await workspace.write({
    'README.md': '# a new title\n',
    [paths.context]: '# Context\n',
    [paths.scope('billing')]: '# Billing\n',
    [paths.loop('nightly')]: JSON.stringify({ every: '24h', prompt: 'tidy up' }),
  });

  expect(await fleet.output('/diff')).toContain('+# a new title');
  expect(await fleet.output('/worktree')).toContain('side-tree');
  expect(await fleet.output('/context-status')).toContain(paths.context);
  expect(await fleet.output('/scopes')).toContain('billing');
  expect(await fleet.output('/loops')).toMatch(/nightly.*tidy up/);
  expect(await fleet.output('/compete')).toContain('compete/fast');
});
