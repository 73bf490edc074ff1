// How one of opencode's two major versions is chosen. No real CLI is started.
import path from 'node:path';
import { expect, providers, test as base } from 'fleetwright';
import fs from 'fs-extra';
import { lackingAmong, withMajors } from '../helpers/check/majors.js';
import { check } from '../helpers/check/run-all.js';
import { chooseAgents } from '../helpers/child-run/request.js';
import { majorsIn } from '../helpers/plugin/opencode.js';
import { locateCli } from '../helpers/providers/locate.js';
import { labelOf, providerOf } from '../helpers/providers/registry.js';
import { install } from '../helpers/releases/install.js';
import { asInstalled } from '../helpers/scenario/major.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { test as live } from './support/live.js';
import { writePlugin } from './support/plugins.js';
import { startRegistry, writePackage } from './support/registry.js';

const PACKAGES = { 1: 'opencode-ai', 2: '@opencode/cli' };
const needing = (...names) => ({ devDependencies: Object.fromEntries(names.map((name) => [name, '*'])) });
const [ONE, TWO] = ['@opencode-ai/plugin', '@opencode/plugin'];
const kit = (code, more = {}) => ({ 'package.json': { name: 'kit', main: 'a.js', ...more }, 'a.js': code });

const PLUGINS = {
  first: kit('export const Kit = async () => ({});', needing(ONE)),
  second: kit("export default { id: 'kit', setup() {} };"),
  both: kit("export default { id: 'kit', setup() {}, server() {} };"),
};

const test = base.extend({
  /** Gives the settings of a machine that has these versions. */
  machine: async ({ workspace }, use) =>
    use((versions, env = {}) => {
      const agentsDir = fs.mkdtempSync(path.join(workspace.root, 'agents-'));
      for (const version of versions) {
        const [modules, name] = [
          path.join(agentsDir, `opencode@${version}/node_modules`),
          PACKAGES[version[0]],
        ];
        const file = writePackage(path.join(modules, name), { name, version, command: 'opencode' });
        fs.ensureSymlinkSync(file, path.join(modules, '.bin/opencode'));
      }
      return readRunSettings({ E2E_AGENTS_DIR: agentsDir, PATH: agentsDir, ...env });
    }),
});

/** The folder above every workspace holds this repository's own CLIs. */
const rootDir = path.parse(process.cwd()).root;
const shellOf = ({ tools }) => tools.shell('').name;

test('the version that is found decides how opencode is driven', async ({ machine }) => {
  const cases = [
    ['opencode', ['1.19.5', '2.2.5'], 'bash 1.19.5'],
    ['opencode', ['2.2.5'], 'shell 2.2.5'],
    ['opencode@1', ['1.18.0', '2.2.5'], 'bash 1.18.0'],
    ['opencode@2', ['1.19.5', '2.2.5', '2.4.0'], 'shell 2.2.5'],
    ['opencode@2', ['1.19.5', '2.4.0'], 'shell 2.4.0'],
    ['opencode@2.4.0', ['2.2.5', '2.4.0'], 'shell 2.4.0'],
  ];
  for (const [name, versions, expected] of cases) {
    const settings = machine(versions);
    const provider = await asInstalled(providerOf(name), rootDir, settings);

    const { version } = locateCli(provider, rootDir, settings);

    expect([labelOf(provider), `${shellOf(provider)} ${version}`], versions.join()).toEqual([name, expected]);
  }
  for (const name of ['opencode@2', 'opencode@2.2.5']) {
    const { missing } = locateCli(providerOf(name), rootDir, machine(['1.19.5']));
    expect(missing).toContain(`Run \`npx fleetwright install ${name}\``);
  }
});

test('a program on PATH that is in no npm package is asked for its version', async ({
  machine,
  workspace,
}) => {
  const file = path.join(workspace.root, 'bin/opencode');
  fs.outputFileSync(file, '#!/bin/sh\necho opencode v2.4.0\n', { mode: 0o755 });
  const settings = machine(['1.19.5'], { PATH: `${path.dirname(file)}:/usr/bin:/bin` });

  const provider = await asInstalled(providerOf('opencode@2'), rootDir, settings);

  expect(locateCli(provider, rootDir, settings)).toEqual({ file, version: '2.4.0' });
});

test("a provider that the user has changed is not swapped for version 2's", async ({ machine }) => {
  const own = providerOf({ ...providers.opencode, cli: { ...providers.opencode.cli, quit: '/bye' } });

  const { cli } = await asInstalled(own, rootDir, machine(['2.2.5']));

  expect(cli.quit).toBe('/bye');
});

test('install takes each major from its own package, and of version 2 no program but its own', async ({
  workspace,
}) => {
  const optionalDependencies = { 'other-platform': '1.0.0' };
  const registry = await startRegistry(workspace.file('~/registry').path, [
    { name: 'other-platform', version: '1.0.0', command: 'other' },
    { name: PACKAGES[1], version: '1.19.5', command: 'opencode', optionalDependencies },
    ...['2.2.5', '2.4.0'].map((version) => ({
      name: PACKAGES[2],
      version,
      command: 'opencode',
      optionalDependencies,
    })),
  ]);
  const agentsDir = workspace.file('~/agents').path;
  const settings = readRunSettings({
    HOME: workspace.homeDir,
    E2E_AGENTS_DIR: agentsDir,
    npm_config_registry: registry.url,
    PATH: `${path.dirname(process.execPath)}:/usr/bin:/bin`,
  });

  await install(['opencode', 'opencode@2', 'opencode@2.x'], settings, () => {}).finally(registry.close);

  const hasOther = (name) => fs.existsSync(path.join(agentsDir, name, 'node_modules/other-platform'));
  expect(fs.readdirSync(agentsDir).map((name) => [name, hasOther(name)])).toEqual([
    ['opencode@1.19.5', true],
    ['opencode@2.2.5', false],
    ['opencode@2.4.0', false],
  ]);
});

test('a plugin is for the versions that its exports, or else its imports and its package, name', ({
  workspace,
}) => {
  const cases = {
    'an object': [PLUGINS.second, [2]],
    'a function': [PLUGINS.first, [1]],
    'both in one object': [PLUGINS.both, [1, 2]],
    'a call around an effect': [kit('export default Plugin.define({ id, effect });', needing(ONE, TWO)), [2]],
    'a spread': [
      kit("const two = define({ id: 'a', setup });\nexport default { ...two, async server() {} };"),
      [1, 2],
    ],
    'a spread that cannot be read': [kit('export default { ...make(), server };', needing(TWO)), [1, 2]],
    'a bundle': [kit('var a=1,$b={id:"a",server:c,setup:d()};export{e as Kit,$b as default};'), [1, 2]],
    'another file': [{ ...kit("export { default } from './b.js';"), 'b.ts': PLUGINS.second['a.js'] }, [2]],
    'the word server within': [
      kit(
        "export default { id: 'a', setup() { '}'.replace(/[}']/, `}`); /* } */ use({ a, server: 1 }); } };",
      ),
      [2],
    ],
    'the word setup within': [
      kit("export default async () => ({ id: 'a', setup() {} });", needing(ONE)),
      [1],
    ],
    'no export': [kit('', needing(TWO)), [2]],
    'not built yet': [{ 'package.json': { main: 'dist/a.js', ...needing(ONE, TWO) } }, [1, 2]],
    'a file that only imports': [{ '.opencode/plugins/a.ts': `import '${TWO}';` }, [2]],
    'a file for each': [
      {
        '.opencode/plugins/a.js': PLUGINS.first['a.js'],
        '.opencode/plugins/b/index.ts': PLUGINS.second['a.js'],
      },
      [1, 2],
    ],
    'a module that exports itself': [kit("export { default } from './a.js';"), []],
    'no plugin': [kit("export default { name: 'a', setup() {} };"), []],
  };
  for (const [what, [files, expected]] of Object.entries(cases)) {
    const majors = majorsIn(writePlugin(workspace, files, what), files['package.json']);
    expect.soft([...new Set(majors)].sort(), what).toEqual(expected);
  }
});

test('check takes the versions that a plugin is written for', async ({ machine, workspace }) => {
  const cases = [
    // The plugin, the machine, the agents that are named; those that are tried, and those whose lack fails the command.
    ['first', ['1.19.5', '2.2.5'], undefined, 'opencode', []],
    ['second', ['1.19.5', '2.2.5'], undefined, 'opencode@2', []],
    ['both', ['1.19.5', '2.2.5'], ['opencode'], 'opencode, opencode@2', []],
    ['both', ['1.19.5', '2.2.5'], ['opencode@2'], 'opencode@2', []],
    ['both', ['1.19.5'], ['opencode'], 'opencode, no opencode@2', []],
    ['both', ['1.19.5'], ['opencode', 'opencode@2'], 'opencode, no opencode@2', ['opencode@2']],
    ['first', ['2.2.5'], undefined, 'no opencode@1', []],
    ['second', ['2.2.5'], undefined, 'opencode', []],
    ['second', ['1.19.5'], ['opencode'], 'no opencode@2', ['opencode@2']],
    ['second', [], undefined, 'no opencode@2', []],
  ];
  for (const [name, versions, named, ...expected] of cases) {
    const dir = writePlugin(workspace, PLUGINS[name], name);
    const request = { dir, agents: named, rootDir, settings: machine(versions), say() {} };

    const agents = await withMajors((await chooseAgents(request)).agents, request, !!named);

    const tried = agents.map(({ provider, missing }) => `${missing ? 'no ' : ''}${labelOf(provider)}`);
    expect.soft([tried.join(', '), lackingAmong(agents, named)], `${name} on ${versions}`).toEqual(expected);
  }
});

test('without the version that a plugin needs, its row is a skip that says how to get it', async ({
  machine,
  workspace,
}) => {
  const dir = writePlugin(workspace, PLUGINS.second);

  const { results } = await check({ dir, rootDir, settings: machine(['1.19.5']), say() {} });

  const message =
    'The plugin is written for opencode 2, and opencode 2 is not installed. Run `npx fleetwright install opencode@2`.';
  expect(Object.entries(results.agents)).toMatchObject([
    ['opencode@2', { rows: [{ findings: [{ code: 'machine-lacks', message }] }] }],
  ]);
});

live('agent.install refuses a plugin for the other version', async ({ under, workspace }) => {
  for (const [own, other, files] of [
    [1, 2, PLUGINS.second],
    [2, 1, PLUGINS.first],
  ]) {
    const manifest = { name: PACKAGES[own], version: `${own}.0.0`, command: 'opencode' };
    const file = writePackage(path.join(workspace.root, `cli-${own}`), manifest);
    const inner = await under({ E2E_OPENCODE_BIN: file }, 'opencode');

    await expect(inner.agent().install(writePlugin(workspace, files, `kit-${other}`))).rejects.toThrow(
      `kit-${other} is a plugin for opencode ${other}, which opencode ${own} does not load. Use the agent opencode@${other}`,
    );
  }
});
