import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'fleetwright';
import { config, repo, test } from './support/inline-project.js';

const PAGES = [
  'README.md',
  'CHANGELOG.md',
  ...fs.readdirSync(path.join(repo, 'docs')).map((name) => `docs/${name}`),
].filter((name) => name.endsWith('.md'));
const read = (name) => fs.readFileSync(path.join(repo, name), 'utf8');
const blocksIn = (page, language) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n([\\s\\S]*?)^\`\`\`$`, 'gm'))].map(
    ([, code]) => code,
  );

test('every TypeScript example type-checks', { tag: '@slow' }, async ({ inner: _paths, workspace }) => {
  test.slow();
  const examples = PAGES.flatMap((page) =>
    blocksIn(page, 'ts').map((code, index) => [`${path.basename(page)}-${index}.ts`, code]),
  );
  const tsconfig = { extends: path.join(repo, 'tsconfig.json'), include: ['*.md-*.ts'] };
  await workspace.write({ ...Object.fromEntries(examples), 'tsconfig.json': JSON.stringify(tsconfig) });

  const { stdout, exitCode } = await workspace.run(path.join(repo, 'node_modules/typescript/bin/tsc'));

  expect(examples.length).toBeGreaterThan(10);
  expect({ stdout, exitCode }).toEqual({ stdout: '', exitCode: 0 });
});

test('the README test and the hook and skill examples pass on Claude Code', async ({ inner }) => {
  const [hookTest, skillTest] = blocksIn('docs/hooks-and-skills.md', 'ts');

  const { tests } = await inner.run({
    'playwright.config.ts': config(`expect: { timeout: 15_000 }, projects: providerProjects(['claude'])`),
    'hooks/no-force-push.mjs': blocksIn('docs/hooks-and-skills.md', 'js')[0],
    'skills/release/SKILL.md':
      '---\nname: release\ndescription: Cuts a release.\n---\nUpdate the changelog first.\n',
    'hook.spec.ts': hookTest,
    'skill.spec.ts': skillTest,
    'readme.spec.ts': blocksIn('README.md', 'ts')[1],
  });

  expect(tests.map(({ error, status }) => error || status)).toEqual(['passed', 'passed', 'passed']);
});

test('the regression tests of the guide pass on a sound CLI', async ({ inner }) => {
  const blocks = blocksIn('docs/regression-tests.md', 'ts');
  const program = JSON.stringify({ command: path.join(repo, 'tests/support/buggy-cli.js') });

  const { tests } = await inner.run({
    'playwright.config.js': config(`expect: { timeout: 15_000 }, use: { program: ${program} }`),
    ...Object.fromEntries(blocks.map((code, index) => [`${index}.spec.js`, code])),
  });

  expect(tests.map(({ error, status }) => error || status)).toEqual(Array(6).fill('passed'));
});

test('every link between pages leads somewhere, and every variable is documented', () => {
  const links = PAGES.flatMap((page) =>
    [...read(page).matchAll(/]\((?!http)([^)#]+)/g)].map(([, to]) => path.join(path.dirname(page), to)),
  );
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

  expect(links.filter((to) => !fs.existsSync(path.join(repo, to)))).toEqual([]);
  const tables = ['variables', 'fleet-suite', 'services-and-teams']
    .map((page) => read(`docs/${page}.md`))
    .join();
  expect(variables.filter((name) => !tables.includes(`\`${name}\``))).toEqual([]);
});

test('every field of a provider is in its table', () => {
  const prefixes = {
    Provider: '',
    ProviderCli: 'cli.',
    PermissionDialog: 'cli.permission.',
    ProviderAuth: 'auth.',
  };
  const fields = Object.entries(prefixes).flatMap(([type, prefix]) => {
    const [body] = new RegExp(`interface ${type} {[^]*?\\n}`).exec(
      read('helpers/providers/provider.ts') + read('helpers/providers/cli.ts'),
    );
    return [...body.matchAll(/^ {2}(\w+)\??[:(]/gm)].map(([, name]) => prefix + name);
  });

  expect(fields).toContain('cli.permission.pressAgainMs');
  expect(fields.filter((field) => !new RegExp(`\`${field}[.\`]`).test(read('docs/providers.md')))).toEqual(
    [],
  );
});
