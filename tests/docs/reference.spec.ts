import fs from 'node:fs';
import path from 'node:path';
import { expect, providers } from 'fleetwright';
import { providerOf } from '../../helpers/providers/registry.js';
import { repo, test } from '../support/inline-project.js';
import { anchorsIn, blocksIn, linksIn, MANUAL, PAGES, read } from './manual.js';

test('every TypeScript example type-checks', { tag: '@slow' }, async ({ inner: _paths, workspace }) => {
  test.slow();
  const examples = PAGES.flatMap((page) =>
    blocksIn(page)
      .filter(({ lang }) => lang === 'ts')
      .map(({ file, code }) => [`${path.basename(page)}/${file}`, code]),
  );
  const tsconfig = {
    extends: path.join(repo, 'tsconfig.json'),
    include: [],
    files: examples.map(([file]) => file),
  };
  await workspace.write({ ...Object.fromEntries(examples), 'tsconfig.json': JSON.stringify(tsconfig) });

  const { stdout, exitCode } = await workspace.run(path.join(repo, 'node_modules/typescript/bin/tsc'));

  expect(examples.length).toBeGreaterThan(10);
  expect({ stdout, exitCode }).toEqual({ stdout: '', exitCode: 0 });
});

function leadsSomewhere(page, link) {
  const [file, anchor] = link.split('#');
  const target = file ? path.join(path.dirname(page), file) : page;
  return fs.existsSync(path.join(repo, target)) && (!anchor || anchorsIn(target).includes(anchor));
}

test('every link leads to a file, and to a heading there', () => {
  const links = PAGES.flatMap((page) => linksIn(page).map((link) => [page, link]));

  expect(links.length).toBeGreaterThan(100);
  expect(links.filter(([page, link]) => !leadsSomewhere(page, link)).map((pair) => pair.join(': '))).toEqual(
    [],
  );
});

test('every variable is documented', () => {
  const sources = [
    'helpers/settings/settings.ts',
    'helpers/settings/suite-names.ts',
    'helpers/fleet/program.ts',
    'e2e/fleet/fleet.ts',
    'e2e/minions/minions.spec.ts',
    'e2e/engine/session.ts',
    'e2e/inbox/inbox.ts',
  ]
    .map(read)
    .join();
  const variables = [...sources.matchAll(/'((?:E2E|AGENTS_FLEET|KEEP|OLLAMA)_[A-Z0-9_]+)'/g)].map(
    ([, name]) => name,
  );

  const tables = MANUAL.filter((page) => /variables|suites/.test(page))
    .map(read)
    .join();

  expect(variables.filter((name) => !tables.includes(`\`${name}\``))).toEqual([]);
});

test('every field of a provider is documented', () => {
  const prefixes = {
    Provider: '',
    ProviderCli: 'cli.',
    PermissionDialog: 'cli.permission.',
    ProviderTools: 'tools.',
    ProviderHooks: 'hooks.',
    PluginSupport: 'plugins.',
    ProviderAuth: 'auth.',
  };
  const source = ['provider', 'cli', 'tools', 'hooks', 'plugins']
    .map((name) => read(`helpers/providers/${name}.ts`))
    .join()
    .replace(/@internal \*\/\n.*/g, '');
  const fields = Object.entries(prefixes).flatMap(([type, prefix]) => {
    const [body] = new RegExp(`interface ${type} {[^]*?\\n}`).exec(source);
    return [...body.matchAll(/^ {2}(\w+)\??[:(]/gm)].map(([, name]) => prefix + name);
  });
  const page = read('docs/providers.md');

  expect(fields).toContain('cli.permission.pressAgainMs');
  expect(fields.filter((field) => !new RegExp(`\`${field}[.\`]`).test(page))).toEqual([]);
});

for (const name of [...Object.keys(providers), 'opencode@2'])
  test(`every variable and file that ${name} is given is documented`, ({ workspace, model }) => {
    const { root, homeDir, projectDir, artifactsDir: tempDir } = workspace;
    const folders = { root, homeDir, projectDir, tempDir, cwd: projectDir, cacheDir: tempDir };
    const { env, files } = providerOf(name).connect({ ...folders, url: model.url, key: 'key' });
    const given = [...Object.keys(env), ...Object.keys(files).map((file) => path.basename(file))];
    const page = read('docs/agent-settings.md');

    expect(given.filter((setting) => !page.includes(setting))).toEqual([]);
  });
