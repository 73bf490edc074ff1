// What the installed copy of a plugin holds.
import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'fleetwright';
import fs from 'fs-extra';
import { install } from '../helpers/agent/install.js';
import { walk } from '../helpers/files/walk.js';
import { findPlugins } from '../helpers/plugin/find.js';
import { providerOf } from '../helpers/providers/registry.js';
import { skill } from './support/decoys.js';

const MANIFEST = '.claude-plugin/plugin.json';
const PLUGIN = { [`kit/${MANIFEST}`]: '{"name":"kit"}' };

const link = (workspace, name, target) => fs.symlinkSync(target, workspace.file(name).path);

/** Installs the folder `kit` with no CLI, and lists the files below `at` in the home. A link has its target. */
async function copyOf(workspace, { provider: name = 'claude', at = '', include, dir = 'kit' } = {}) {
  const own = providerOf(name);
  const provider = { ...own, plugins: { ...own.plugins, install: async () => ({ folders: [] }) } };
  const homeDir = fs.mkdtempSync(path.join(workspace.homeDir, 'home-'));
  const { places } = await install(findPlugins(workspace.file(dir).path, provider, include).plugins, {
    provider,
    folders: { root: workspace.root, homeDir },
    backends: { rootDir: workspace.root, noteInstall: () => {} },
    runner: () => ({}),
    admit: async () => {},
  });
  const top = at ? path.join(homeDir, at) : places[0].to;
  return walk(top, { skips: () => false })
    .map(
      (file) =>
        path.relative(top, file) +
        (fs.lstatSync(file).isSymbolicLink() ? ` -> ${fs.readlinkSync(file)}` : ''),
    )
    .sort();
}

test('a copy has what git would commit, and the ignored files that the test names', async ({ workspace }) => {
  await workspace.write({ ...PLUGIN, 'kit/tracked.log': '', 'kit/deleted.md': '' });
  await workspace.commit('The plugin');
  fs.removeSync(workspace.file('kit/deleted.md').path);
  await workspace.write({
    '.gitignore': '.env\r\n*.log\r\ndist/\r\n',
    'kit/.env': 'KEY=decoy',
    'kit/new.log': '',
    'kit/dist/main.js': '',
    'kit/néw file.md': '',
    'kit/test-results/a.txt': '',
    'kit/node_modules/unused/index.js': '',
    'kit/skills/test-results/SKILL.md': '',
  });
  await workspace.git.raw('worktree', 'add', 'kit/.claude/worktrees/one');

  const shipped = [MANIFEST, 'néw file.md', 'skills/test-results/SKILL.md', 'tracked.log'];
  expect(await copyOf(workspace)).toEqual(shipped);
  expect(await copyOf(workspace, { include: ['dist'] })).toEqual([...shipped, 'dist/main.js'].sort());
  await expect(copyOf(workspace, { include: ['build'] })).rejects.toThrow(
    'build in the option include is not in',
  );
});

test('a manifest that git ignores is an error', async ({ workspace }) => {
  await workspace.write({ ...PLUGIN, 'kit/README.md': '', '.gitignore': '.claude-plugin' });

  await expect(copyOf(workspace)).rejects.toThrow(/users do not get .*plugin\.json.*option include/);
});

test('a folder in no repository keeps its own .gitignore, and has no .env', async ({ workspace }) => {
  await workspace.write({
    '~/kit/SKILL.md': '',
    '~/kit/.gitignore': 'cache',
    '~/kit/cache/a': '',
    '~/kit/.env': '',
    '~/kit/.env.example': '',
  });

  expect(await copyOf(workspace, { dir: '~/kit' })).toEqual(['.env.example', '.gitignore', 'SKILL.md']);
});

test('a link stays a link, and none is followed out of the repository or to an ignored file', async ({
  workspace,
}) => {
  await workspace.write({
    ...PLUGIN,
    'kit/a.md': '',
    'shared/b.md': '',
    'shared/.env': '',
    '.env': '',
    '.gitignore': '.env',
    '~/diary': '',
  });
  link(workspace, 'kit/inside', workspace.file('kit/a.md').path);
  link(workspace, 'kit/beside', '../shared');
  link(workspace, 'kit/ignored', '../.env');
  link(workspace, 'kit/outside', workspace.homeDir);
  link(workspace, 'kit/dangling', 'gone');
  link(workspace, 'kit/itself', '.');

  expect(await copyOf(workspace)).toEqual([MANIFEST, 'a.md', 'beside/b.md', 'inside -> a.md', 'itself -> .']);
});

test('seven skills that link to each other are copied once', async ({ workspace }) => {
  const names = [...'abcdefg'];
  for (const name of names) await workspace.write(skill('kit/skills', name));
  for (const name of names)
    for (const other of names) link(workspace, `kit/skills/${name}/${other}`, `../${other}`);

  const files = await copyOf(workspace, { provider: 'pi', at: '.pi/agent/skills' });

  expect(files).toHaveLength(7 + 7 * 7);
  expect(files).toContain('a/g -> ../g');
});

test('an npm package has what npm would pack and its dependencies, and a private one what git would commit', async ({
  workspace,
}) => {
  const manifest = { name: 'kit', version: '1.0.0', pi: {}, files: ['dist'], dependencies: { dep: '*' } };
  await workspace.write({
    '.gitignore': 'dist\n.env',
    'kit/package.json': JSON.stringify(manifest),
    'kit/dist/main.js': '',
    'kit/dist/.env': '',
    'kit/src/main.ts': '',
    'kit/node_modules/dep/package.json': '{}',
    'kit/node_modules/unused/package.json': '{}',
  });
  const common = ['node_modules/dep/package.json', 'package.json'];

  expect(await copyOf(workspace, { provider: 'pi' })).toEqual(['dist/main.js', ...common]);
  await workspace.write({ 'kit/package.json': JSON.stringify({ ...manifest, private: true }) });
  expect(await copyOf(workspace, { provider: 'pi' })).toEqual([...common, 'src/main.ts']);
});

test('a folder that is named after the commit has a placeholder, and the repository goes with the install', async ({
  workspace,
}) => {
  await workspace.write(PLUGIN);
  const git = (...args) =>
    promisify(execFile)('git', args, { cwd: workspace.root, env: { PATH: process.env.PATH } });
  const [own, places] = [providerOf('claude'), {}];
  const clone = async ({ url }) => {
    await git('clone', '--depth=1', url, 'clone');
    return {
      folders: [
        path.join(workspace.homeDir, (await git('-C', 'clone', 'rev-parse', 'HEAD')).stdout.slice(0, 12)),
      ],
    };
  };

  const { release } = await install(findPlugins(workspace.file('kit').path, own).plugins, {
    provider: { ...own, plugins: { ...own.plugins, install: clone } },
    folders: workspace,
    backends: {
      rootDir: workspace.root,
      noteInstall: () => {},
      notePlace: (text, name) => (places[name] = text),
    },
    runner: () => ({}),
    admit: async () => {},
  });

  expect(places).toEqual({ '<commit-of-kit>': expect.stringMatching(/^[0-9a-f]{12}$/) });
  await expect(git('-C', 'clone', 'ls-remote', release.url)).rejects.toThrow('unable to access');
});
