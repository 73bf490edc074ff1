// `install` under the user's npm settings. Each install starts npm three or four times.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { test as base, expect } from 'fleetwright';
import fs from 'fs-extra';
import { findOnPath } from '../helpers/process/command.js';
import { install } from '../helpers/releases/install.js';
import { holdOn } from '../helpers/releases/install-scripts.js';
import { rangeOf } from '../helpers/releases/range.js';
import { providerOf } from '../helpers/providers/registry.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { startRegistry } from './support/registry.js';

const TOKEN = 'made-up-token-0123';
const CODEX = '@openai/codex';
const codex = { name: CODEX, command: 'codex', dependencies: { helper: '1' } };
const scripted = {
  ...codex,
  scripts: { postinstall: 'touch built && echo own >> "$HOME/ran"' },
  code: 'require("fs").statSync(__dirname + "/built")',
};
const PACKAGES = [
  {
    name: 'helper',
    command: 'helper',
    version: '1.0.0',
    scripts: { postinstall: 'echo helper >> "$HOME/ran"' },
  },
  { ...codex, version: '1.0.0' },
  { ...scripted, version: '2.0.0' },
  { ...scripted, version: '3.0.0', engines: { node: '>=99' } },
];

const test = base.extend({
  /** Is in the workspace's project. `serve` starts a registry, and gives the lines of an .npmrc for it. */
  user: async ({ workspace }, use) => {
    const [agentsDir, before, registries] = [workspace.file('~/agents').path, process.cwd(), []];
    const settings = (env) =>
      readRunSettings({
        HOME: workspace.homeDir,
        PATH: [path.dirname(process.execPath), '/usr/bin', '/bin'].join(path.delimiter),
        E2E_AGENTS_DIR: agentsDir,
        npm_config_fetch_retries: '0',
        // An npm that has missed its settings must not reach the public registry.
        npm_config_https_proxy: 'http://127.0.0.1:1',
        npm_config_noproxy: '127.0.0.1',
        ...env,
      });
    await workspace.write({ 'package.json': '{"workspaces":["packages/*"]}', '~/ran': '' });
    process.chdir(workspace.projectDir);
    await use({
      agentsDir,
      settings,
      async serve(packages = PACKAGES, tls) {
        registries.push(
          await startRegistry(workspace.file('~/registry').path, packages, { token: TOKEN, tls }),
        );
        const { url } = registries.at(-1);
        return { address: `registry=${url}/\n`, token: `${url.replace(/^\w+:/, '')}/:_authToken=${TOKEN}\n` };
      },
      async install(words, env) {
        const said = [];
        await install(words, settings(env), (line) => said.push(line));
        return said.join('\n');
      },
    });
    process.chdir(before);
    for (const registry of registries) registry.close();
  },
});

function certificate(file) {
  const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=registry
    -addext subjectAltName=IP:127.0.0.1 -keyout -`.split(/\s+/);
  const key = execFileSync('openssl', [...args, '-out', file], { stdio: 'pipe' });
  return { key, cert: fs.readFileSync(file) };
}

test("in a workspace, the project's .npmrc holds with the user's and the global one, and no token is left", async ({
  user,
  workspace,
}) => {
  test.skip(!findOnPath('openssl', process.env.PATH), 'openssl is needed for a certificate');
  const plain = await user.serve(PACKAGES.slice(0, 1));
  const { address, token } = await user.serve(PACKAGES, certificate(workspace.file('ca.pem').path));
  await workspace.write({
    '.npmrc': `@openai:${address}${token.replace(TOKEN, '${TOKEN}')}cafile=ca.pem\npackage-lock-only=true`,
    '~/.npmrc': `prefix=${workspace.homeDir}/global\n${plain.token}`,
    '~/global/etc/npmrc': plain.address,
    'packages/a/package.json': '{"name":"a"}',
  });
  process.chdir('packages/a');
  // As npx exports it there.
  const env = { TOKEN, npm_config_cafile: path.resolve('ca.pem') };

  expect(await user.install(['codex@2.0.0'], env)).toContain('codex 2.0.0 is now in');

  expect(fs.readdirSync(path.join(user.agentsDir, 'codex@2.0.0'))).not.toContain('.npmrc');
  expect(await workspace.run('grep', ['-R', TOKEN, user.agentsDir])).toMatchObject({ exitCode: 1 });
  expect(workspace.file('~/ran').text()).toBe('own\n');
  expect(
    await rangeOf(providerOf('codex'), { good: '1.0.0', bad: 'latest' }, user.settings(env)),
  ).toMatchObject({
    between: ['2.0.0'],
  });
});

test("where no link can be made, the .npmrc of a pnpm workspace holds with the user's", async ({
  user,
  workspace,
}) => {
  const { address, token } = await user.serve();
  await workspace.write({
    '.npmrc': address,
    '~/.npmrc': token,
    'pnpm-workspace.yaml': '',
    'app/package.json': '{}',
  });
  process.chdir('app');
  const { symlink } = fs;
  fs.symlink = () => Promise.reject(new Error('EPERM'));

  const said = await user.install(['codex@1.0.0']).finally(() => (fs.symlink = symlink));

  expect(said).toContain('codex 1.0.0 is now in');
});

test(
  'under ignore-scripts no script runs, and a CLI that needs its own is refused',
  { tag: '@slow' },
  async ({ user, workspace }) => {
    const { address, token } = await user.serve();
    await workspace.write({ '~/.npmrc': address + token, '.npmrc': 'ignore-scripts=true' });

    const said = await user.install(['codex@1.0.0', 'codex@2.0.0', 'codex@3.0.0']);

    expect(fs.readdirSync(user.agentsDir)).toEqual(['codex@1.0.0']);
    expect(said).toMatch(
      /2\.0\.0 was not installed: .*\n[^]*script of @openai.codex was not run, since npm is set to ignore-scripts/,
    );
    expect(said).toMatch(/3\.0\.0 was not installed: .*cannot be tried without its install script/);
    expect(workspace.file('~/ran').text()).toBe('');

    const [, name, value] = /run this command with (\w+)=(\w+)/.exec(said);
    expect(await user.install(['codex@2.0.0'], { [name]: value })).toContain('is now in');
    expect(workspace.file('~/ran').text()).toBe('own\n');
  },
);

test('the scripts in allow-scripts run, also when npx has exported the list', async ({ user, workspace }) => {
  const { address, token } = await user.serve();
  await workspace.write({ '~/.npmrc': `${address}${token}strict-allow-scripts=true` });

  const said = await user.install(['codex@2.0.0'], { npm_config_allow_scripts: `helper,${CODEX}` });

  expect(said).toContain('is now in');
  expect(workspace.file('~/ran').text().split('\n').sort()).toEqual(['', 'helper', 'own']);
});

test('a script is held back by each kind of policy, with the fix', ({ workspace }) => {
  const fixFor = (name, config, allowScripts) => {
    fs.writeJsonSync(workspace.file('package.json').path, { allowScripts });
    return holdOn({ name, version: '1.0.0' }, 'cli', { cwd: workspace.projectDir, config })?.fix;
  };

  expect(fixFor('cli', {}, { other: true })).toBeUndefined();
  expect(fixFor('cli', { 'allow-scripts': [''] })).toBeUndefined();
  expect(fixFor('cli', { 'allow-scripts': ['other, cli@1.0.0'] })).toBeUndefined();
  expect(fixFor('cli', { 'allow-scripts': 'cli@2.0.0,client' })).toBe(
    'add cli to allow-scripts in your .npmrc',
  );
  expect(fixFor('cli', { 'allow-scripts': 'cli' }, { cli: false })).toBe('set that entry to true');
  expect(fixFor('cli', { 'ignore-scripts': true }, { cli: true })).toContain(
    'npm_config_ignore_scripts=false',
  );
  expect(fixFor('helper', {})).toBe('put allow-scripts=cli,helper in your .npmrc');
  expect(fixFor('helper', {}, { helper: true })).toBeUndefined();
  expect(fixFor('helper', { 'dangerously-allow-all-scripts': true })).toBeUndefined();
});

test("a script that downloads its program gets the project's token, and folders that are not the user's", async ({
  user,
  workspace,
}) => {
  const postinstall =
    'cd "$(mktemp -d)" && npm view helper version --prefix . >> "$HOME/ran" && mkdir -p "${XDG_DATA_HOME:-$HOME/.local/share}/opencode"';
  const { address, token } = await user.serve([
    PACKAGES[0],
    { name: '@opencode/cli', command: 'opencode', version: '2.0.0', scripts: { postinstall } },
  ]);
  await workspace.write({ '.npmrc': address + token });

  expect(await user.install(['opencode@2.0.0'], { TMPDIR: workspace.artifactsDir })).toContain('is now in');

  await expect(workspace.file('~/ran')).toHaveContent('1.0.0\n');
  await expect(workspace.file('~/.local')).not.toExist();
});
