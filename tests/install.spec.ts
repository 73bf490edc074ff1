import path from 'node:path';
import { test as base, expect, providers } from 'fleetwright';
import fs from 'fs-extra';
import { install } from '../helpers/releases/install.js';
import { atVersion } from '../helpers/providers/installed.js';
import { locateCli } from '../helpers/providers/locate.js';
import { providerOf } from '../helpers/providers/registry.js';
import { nodeInOwnShell } from '../helpers/providers/node-command.js';
import { versionOf } from '../helpers/scenario/version.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { config, repo, spec, test as withInner } from './support/inline-project.js';
import { startRegistry, writePackage } from './support/registry.js';

const codex = { name: '@openai/codex', command: 'codex' };
const { tested } = providers.codex.cli.npm;

const PACKAGES = [
  // It starts only when its install script has run.
  {
    ...codex,
    version: tested,
    scripts: { postinstall: 'touch built' },
    code: 'require("fs").statSync(__dirname + "/built")',
  },
  { ...codex, version: '0.1.0', code: 'console.error("no binary for this machine"); process.exit(3)' },
  { ...codex, version: '0.2.0', scripts: { postinstall: 'kill -9 $PPID' } },
  { ...codex, version: '9.0.0' },
  { name: '@mariozechner/pi-coding-agent', command: 'pi', version: '0.73.1' },
  {
    name: '@earendil-works/pi-coding-agent',
    command: 'pi',
    version: '1.10.0',
    engines: { node: '>=99' },
    code: 'throw 1',
  },
];

const test = base.extend({
  machine: async ({ workspace }, use) => {
    const agentsDir = workspace.file('~/agent CLIs').path;
    const registry = await startRegistry(workspace.file('~/registry').path, PACKAGES);
    const env = {
      HOME: workspace.homeDir,
      E2E_AGENTS_DIR: agentsDir,
      npm_config_registry: registry.url,
    };
    const tools = [path.dirname(process.execPath), '/usr/bin', '/bin'].join(path.delimiter);
    await use({
      agentsDir,
      registry,
      async install(...words) {
        const said = [];
        const whole = await install(words, readRunSettings({ ...env, PATH: tools }), (line) =>
          said.push(line),
        );
        return { whole, said: said.join('\n') };
      },
      // The folder above every workspace holds this repository's own CLIs.
      locate: (name, more, rootDir = path.parse(agentsDir).root) =>
        locateCli(providerOf(name), rootDir, readRunSettings({ ...env, ...more })),
    });
    registry.close();
  },
});

test('install takes the tested version, runs its install script, and does nothing the second time', async ({
  machine,
}) => {
  expect(machine.locate('codex').missing).toContain('Run `npx fleetwright install codex`');

  const first = await machine.install('codex');
  const asked = machine.registry.asked.length;
  const second = await machine.install('codex');

  expect(first).toEqual({ whole: true, said: expect.stringContaining(`codex ${tested} is now in`) });
  expect(second.said).toContain('is already in');
  expect(machine.registry.asked).toHaveLength(asked);
  expect(machine.locate('codex').version).toBe(tested);

  fs.removeSync(path.join(path.dirname(machine.locate('codex').file), 'built'));
  expect((await machine.install('codex')).said).toContain('is now in');
});

test('an install that fails or is cut short leaves nothing, and the others go on', async ({ machine }) => {
  const { whole, said } = await machine.install('codex@0.1.0', 'codex@0.2.0', 'codex@0.3.0', 'codex@latest');

  expect(whole).toBe(false);
  expect(said).toMatch(/codex@0\.1\.0 was not installed: .*code 3: no binary for this machine/);
  expect(said).toContain('codex@0.2.0 was not installed');
  expect(said).toContain('npm view @openai/codex versions');
  expect(fs.readdirSync(machine.agentsDir)).toEqual(['codex@9.0.0']);
});

test('what a killed install left is not found, and goes with the next one', async ({
  machine,
  workspace,
}) => {
  const deadPid = Number((await workspace.run('sh', ['-c', 'echo $$'])).stdout);
  const [dead, live] = [deadPid, process.pid].map((pid) => `.unfinished-${pid}-x`);
  for (const name of [dead, live])
    fs.outputFileSync(path.join(machine.agentsDir, name, 'node_modules/.bin/pi'), '', { mode: 0o755 });
  expect(machine.locate('pi')).toHaveProperty('missing');

  const { said } = await machine.install('pi', 'pi@0.73.1');

  expect(fs.readdirSync(machine.agentsDir)).toEqual([live, 'pi@0.73.1', 'pi@1.10.0']);
  expect(said).toContain('pi 1.10.0 needs Node >=99');
  expect(machine.locate('pi@1.10.0').missing).toContain(
    `needs Node >=99, and this is Node ${process.versions.node}`,
  );
  expect(machine.locate('pi').version).toBe('0.73.1');
});

test('install refuses a wrong name or version before it downloads anything', async ({ machine }) => {
  await expect(machine.install()).rejects.toThrow('Name the CLIs');
  await expect(machine.install('codex', 'cluade')).rejects.toThrow('Unknown provider "cluade"');
  for (const version of ['', 'npm:other', '../x', 'github:a/b'])
    await expect(machine.install(`codex@${version}`)).rejects.toThrow('names no version');
  expect(machine.registry.asked).toEqual([]);
});

/** Puts a codex into an npm project, and returns its link. */
function put(project, version, code) {
  const link = path.join(project, 'node_modules/.bin/codex');
  fs.ensureSymlinkSync(
    writePackage(path.join(project, 'node_modules', codex.name), { ...codex, version, code }),
    link,
  );
  return link;
}

test('a CLI is looked for in its variable, node_modules, the installs and PATH, and by its version', ({
  machine,
  workspace,
}) => {
  const at = (name) => workspace.file(name).path;
  const PATH = path.dirname(put(at('global'), '1.0.0'));
  const found = (name, more, rootDir) => machine.locate(name, { PATH, ...more }, rootDir).version;
  expect(found('codex')).toBe('1.0.0');

  for (const version of ['2.9.0', '2.10.0']) put(path.join(machine.agentsDir, `codex@${version}`), version);
  expect(found('codex')).toBe('2.10.0');
  put(path.join(machine.agentsDir, `codex@${tested}`), tested);
  expect(found('codex')).toBe(tested);

  put(at('own'), '3.0.0');
  const E2E_CODEX_BIN = put(at('chosen'), '4.0.0');
  expect(found('codex', {}, at('own'))).toBe('3.0.0');
  expect(found('codex', { E2E_CODEX_BIN }, at('own'))).toBe('4.0.0');
  expect(found('codex@2.9.0', { E2E_CODEX_BIN }, at('own'))).toBe('2.9.0');
  expect(machine.locate('codex@5.0.0', { PATH }).missing).toContain('`npx fleetwright install codex@5.0.0`');
  for (const vague of ['codex@latest', 'codex@2', 'codex@'])
    expect(() => providerOf(vague)).toThrow('an exact version');
});

test("pnpm's script in .bin has the version of its package, and a CLI in no package is asked", async ({
  machine,
  workspace,
}) => {
  const shim = put(workspace.projectDir, '3.0.0');
  fs.removeSync(shim);
  const bare = workspace.file('bin/codex').path;
  for (const file of [shim, bare])
    fs.outputFileSync(file, '#!/bin/sh\necho codex-cli 7.1.0.', { mode: 0o755 });

  expect(machine.locate('codex', {}, workspace.projectDir).version).toBe('3.0.0');
  expect(
    await versionOf(providers.codex, machine.locate('codex', { E2E_CODEX_BIN: bare }), readRunSettings()),
  ).toBe('7.1.0');
});

test('what a CLI lacks follows its version', () => {
  expect(atVersion(providers.pi, '0.73.1').lacks).toHaveProperty('mcp');
  expect(atVersion(providers.pi, '0.100.0').lacks).not.toHaveProperty('mcp');
});

test("this repository's own CLIs are the tested versions", () => {
  const { devDependencies } = fs.readJsonSync(path.join(repo, 'package.json'));
  for (const { npm } of [providers.claude.cli, providers.copilot.cli])
    expect(devDependencies[npm.package]).toBe(npm.tested);
});

test('a hook for PowerShell keeps its path as text, and its exit code', () => {
  expect(nodeInOwnShell("C:\\it's $a’\\h.mjs", 'win32')).toBe(
    `& '${process.execPath}' 'C:\\it''s $a’’\\h.mjs'; exit $LASTEXITCODE`,
  );
});

withInner('each version is a project, and the report says what it ran on', async ({ inner, workspace }) => {
  const E2E_AGENTS_DIR = workspace.file('~/agents').path;
  for (const version of ['1.0.0', '2.0.0'])
    put(path.join(E2E_AGENTS_DIR, `codex@${version}`), version, `console.log('${version}')`);

  const { tests } = await inner.run(
    {
      'playwright.config.js': config(
        `projects: providerProjects(['codex@1.0.0', 'codex@2.0.0', 'codex@3.0.0'])`,
      ),
      'a.spec.js': spec(`test('runs', async ({ agent }, { annotations }) => {
        annotations.push({ type: 'said', description: (await agent.ask('hi')).stdout });
      });`),
    },
    { env: { E2E_AGENTS_DIR } },
  );

  expect(
    tests.map(({ project, annotations: { version, said, skip } }) => [project, version ?? skip, said]),
  ).toEqual([
    ['codex@1.0.0', 'codex 1.0.0', '1.0.0\n'],
    ['codex@2.0.0', 'codex 2.0.0', '2.0.0\n'],
    ['codex@3.0.0', expect.stringContaining('install codex@3.0.0'), undefined],
  ]);
});
