import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'fleetwright';
import { Scenario } from '../helpers/scenario/scenario.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { removeFolder } from '../helpers/workspace/cleanup.js';
import { createFolders } from '../helpers/workspace/folders.js';
import { readOwner } from '../helpers/workspace/owner.js';
import { errorOf, node } from './support/programs.js';

test('the project is a clean repository with one commit and an identity', async ({ workspace }) => {
  expect(path.basename(workspace.root)).toMatch(/^the-project-?[a-z-]*-\d{13}$/);
  expect(workspace.fleetHome).toBe(path.join(workspace.root, 'home', '.fleet'));
  expect((await workspace.git.log()).total).toBe(1);
  expect((await workspace.git.status()).isClean()).toBe(true);
  expect((await workspace.run('git', ['fsck', '--strict'])).exitCode).toBe(0);
  expect((await workspace.run('git', ['commit', '--allow-empty', '-m', 'mine'])).exitCode).toBe(0);
});

test('any title gives a folder of its own', async ({ workspace }) => {
  const titles = ['a/b\\c: "d"?', '../../up', '日本語のテスト'.repeat(40), '🙂', 'same', 'same', 'same'];
  const scenarios = await Promise.all(
    titles.map((name) => Scenario.open({ name, rootDir: workspace.projectDir })),
  );
  const roots = scenarios.map((scenario) => scenario.workspace.root);

  expect(new Set(roots).size).toBe(titles.length);
  expect(new Set(roots.map(path.dirname))).toEqual(new Set([path.join(workspace.projectDir, '.e2e-runs')]));
  for (const scenario of scenarios) await scenario.stop().then(() => scenario.remove());
  expect(roots.filter(fs.existsSync)).toEqual([]);
});

test('a long title is cut where a socket then fits in the home', async ({ workspace }) => {
  const title = 'the daemon of the plugin answers on its socket in the home';
  const open = (runsDir) => createFolders(runsDir, title);
  const [near, deep] = [
    open(readOwner(workspace.root).tempDir),
    open(path.join(workspace.projectDir, 'd'.repeat(40))),
  ];
  for (const { tempDir } of [near, deep]) await removeFolder(tempDir);

  expect(`${near.homeDir}/.my-plugin/daemon.sock`.length).toBeLessThanOrEqual(103);
  expect(path.basename(near.root)).toMatch(/^the-daemon-of-the-plugin/);
  expect(path.basename(deep.root)).toMatch(/^the-daemon-of-the-plugin-answers-on-its-socket-i-\d+$/);
});

test('a child gets an environment built from nothing', async ({ workspace }) => {
  const planted = {
    CI: '1',
    CI_JOB: 'x',
    GIT_DIR: '/x',
    ANTHROPIC_API_KEY: 'real-key-0123456789',
    OTHER: 'x',
  };
  const settings = readRunSettings({ PATH: process.env.PATH, HOME: '/real/home', ...planted });
  const scenario = await Scenario.open({ name: 'env', rootDir: workspace.projectDir, settings });
  const result = await scenario.workspace.run(...node('console.log(JSON.stringify(process.env))'));
  await scenario.stop();
  await scenario.remove();
  const env = JSON.parse(result.stdout);

  expect(Object.keys(env).filter((name) => /^(CI|GIT_|OTHER)/.test(name))).toEqual([]);
  expect(env.ANTHROPIC_API_KEY).toMatch(/^fw-/);
  for (const name of ['HOME', 'USERPROFILE', 'FLEET_HOME', 'XDG_CONFIG_HOME', 'XDG_CACHE_HOME', 'APPDATA']) {
    expect(env[name]).toContain(scenario.workspace.root);
  }
  expect(env.TMPDIR.length).toBeLessThan(50);
  expect(fs.existsSync(env.TMPDIR)).toBe(false);
});

test("git stores no password with the system's helper, and does with the test's own", async ({
  workspace,
}) => {
  await workspace.write({ '~/system': '[credential]\nhelper = store --file ~/by-system\n' });
  const options = {
    env: { GIT_CONFIG_SYSTEM: workspace.file('~/system').path },
    input: 'url=https://ann:made-up@git.example\n\n',
  };
  await workspace.run('git', ['config', '--global', '--add', 'credential.helper', 'store --file ~/own']);

  await workspace.run('git', ['credential', 'approve'], options);

  await expect(workspace.file('~/own')).toExist();
  await expect(workspace.file('~/by-system')).not.toExist();
});

test('git never finds the repository above the workspace', async ({ workspace }) => {
  fs.rmSync(path.join(workspace.projectDir, '.git'), { recursive: true });

  for (const cwd of [workspace.projectDir, workspace.homeDir]) {
    const result = await workspace.run('git', ['rev-parse', '--show-toplevel'], { cwd });
    expect(result.stderr).toContain('not a git repository');
  }
});

test('write refuses a path outside, and then writes nothing', async ({ workspace }) => {
  const error = await errorOf(workspace.write({ 'ok.txt': 'x', '../../out.txt': 'x' }));

  expect(error.message).toContain('../../out.txt is outside the workspace');
  await expect(workspace.file('ok.txt')).not.toExist();
});

test('the diff holds untracked files and leaves the index alone', async ({ workspace }) => {
  await workspace.write({ 'old.txt': 'one\n' });
  await workspace.commit('-a message that starts like a flag');
  await workspace.write({ 'old.txt': 'two\n', 'ü/new.txt': 'fresh\n' });

  expect(await workspace.diff()).toMatch(/-one\n\+two[\s\S]*ü\/new\.txt[\s\S]*\+fresh/);
  expect((await workspace.git.status()).staged).toEqual([]);
});

test('cleanup removes read-only files and does not follow a link out', async ({ workspace }) => {
  await workspace.write({ 'outside/keep.txt': 'keep', 'doomed/locked/file.txt': 'x' });
  const at = (name) => workspace.file(name).path;
  fs.symlinkSync(at('outside'), at('doomed/locked/link'));
  fs.chmodSync(at('doomed/locked/file.txt'), 0o400);
  fs.chmodSync(at('doomed/locked'), 0o500);

  expect(await removeFolder(at('doomed'))).toBe(true);

  await expect(workspace.file('doomed')).not.toExist();
  await expect(workspace.file('outside/keep.txt')).toHaveContent('keep');
});

test('cleanup gives up on a locked folder after a few tries, and says so', async ({ workspace }) => {
  const [{ rmSync }, { warn }] = [fs, console];
  const seen = { tries: 0, log: '' };
  fs.rmSync = () => {
    seen.tries++;
    throw new Error('EBUSY');
  };
  console.warn = (text) => (seen.log += text);

  const removed = await removeFolder(workspace.artifactsDir).finally(() => {
    fs.rmSync = rmSync;
    console.warn = warn;
  });

  expect({ removed, tries: seen.tries }).toEqual({ removed: false, tries: 5 });
  expect(seen.log).toContain(`cleanup-retained-locked-files: ${workspace.artifactsDir}`);
});
