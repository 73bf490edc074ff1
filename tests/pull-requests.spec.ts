// What `check` does for a pull request: which plugins it takes, and what it tells GitHub.
import path from 'node:path';
import Ajv from 'ajv';
import { expect } from 'fleetwright';
import fs from 'fs-extra';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { planCheck } from '../helpers/check/plan.js';
import { readTerms } from '../helpers/check/promises/read.js';
import { toAnnotations } from '../helpers/check/report/annotations.js';
import { describeResults, resultsInMarkdown } from '../helpers/check/report/console.js';
import { toSarif } from '../helpers/check/report/sarif.js';
import { providers } from '../helpers/providers/registry.js';
import { builtPackage, CODE_CACHE, repo, test as base } from './support/inline-project.js';
import { document, MANIFEST, script } from './support/plugins.js';

const SARIF = fs.readJsonSync(
  path.join(repo, 'node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json'),
);
const DRAFT_4 = fs.readJsonSync(path.join(repo, 'node_modules/ajv/lib/refs/json-schema-draft-04.json'));
const MARKETPLACE = '.claude-plugin/marketplace.json';

function faultsIn(sarif) {
  const ajv = new Ajv({ format: 'full', schemaId: 'auto' }).addMetaSchema(DRAFT_4);
  return ajv.validate(SARIF, sarif) ? [] : ajv.errors;
}

const listing = (names, more = {}) =>
  JSON.stringify({
    name: 'garden',
    owner: { name: 'a' },
    plugins: [
      ...names.map((name) => ({ name, source: `./${name}`, ...more[name] })),
      { name: 'far', source: { source: 'github', repo: 'a/far' }, ...more.far },
    ],
  });
const NAMES = ['base', 'base-two', 'linked', 'top'];

const test = base.extend({
  fleetwright: async ({ workspace }, use) => {
    const main = path.join(await builtPackage(), 'helpers/bin/main.js');
    await use((args, env) => workspace.run(main, args, { env: { ...CODE_CACHE, ...env } }));
  },
  /** The project is a marketplace. This gives the plugins that are due, and then those that are only named. */
  planned: async ({ workspace }, use) => {
    await workspace.write({
      [MARKETPLACE]: listing(NAMES),
      ...Object.fromEntries(
        NAMES.map((name) => [
          `${name}/${MANIFEST}`,
          JSON.stringify({ name, dependencies: name === 'top' ? ['base'] : [] }),
        ]),
      ),
      'shared/fern/SKILL.md': document('fern'),
    });
    fs.symlinkSync('../shared', workspace.file('linked/skills').path);
    await workspace.commit('the marketplace');
    const dir = workspace.projectDir;
    await use((selection = {}) => {
      const { due, settled } = planCheck(dir, readTerms(dir), [{ provider: providers.claude }], selection)
        .agents.claude;
      return Object.assign(
        [
          ...due.map(({ plugin }) => plugin),
          ...settled.map(([name, { rows }]) => `${name} ${rows[0].findings[0].code}`),
        ],
        { due },
      );
    });
  },
});

test('--changed takes the plugins whose files, links, entries or dependencies differ', async ({
  planned,
  workspace,
}) => {
  const after = async (files) => {
    await workspace.write(files);
    const names = [...planned({ changed: 'HEAD' })];
    await workspace.commit('a change');
    expect([...planned({ changed: 'HEAD~1' })]).toEqual(names);
    return names;
  };

  expect(await after({ 'README.md': 'a' })).toEqual([]);
  expect(await after({ 'base-two/é "x".md': 'a' })).toEqual(['base-two']);
  expect(await after({ 'base/new.md': 'a' })).toEqual(['base', 'top']);
  expect(await after({ 'shared/fern/SKILL.md': document('moss') })).toEqual(['linked']);
  expect(
    await after({ [MARKETPLACE]: listing(NAMES, { top: { version: '2.0.0' }, far: { version: '2.0.0' } }) }),
  ).toEqual(['top', 'far not-checked']);
  expect(await after({ 'fleetwright.yaml': 'maxAddedTokens: 9' })).toEqual(NAMES);
  expect(() => planned({ changed: 'origin/main' })).toThrow(/does not know origin\/main.*fetch-depth: 0/);
  expect(() => planned({ changed: '--output=x' })).toThrow('does not know');
});

test('each plugin is in just one shard, and one that lies elsewhere is named', ({ planned }) => {
  const shards = [1, 2, 3].map((index) => [...planned({ shard: { index, total: 3 } })]);

  expect([...planned()]).toEqual([...NAMES, 'far not-checked']);
  expect(shards).toEqual([['base', 'top', 'far not-checked'], ['base-two'], ['linked']]);
});

test("a marketplace's file holds for each plugin, and a plugin's own only for that", async ({
  planned,
  workspace,
}) => {
  await workspace.write({
    'fleetwright.yaml': 'allows: [{ shell: ls }]',
    'base/fleetwright.yaml': 'blocks: [{ shell: rm }]',
    'top/fleetwright.yaml': 'agents: [codex]',
  });

  const promises = planned().due.map(({ terms }) =>
    terms.promises.map(({ file, kind }) => `${kind} ${file}`),
  );

  expect(promises.slice(0, 2)).toEqual([
    ['allows fleetwright.yaml', 'blocks base/fleetwright.yaml'],
    ['allows fleetwright.yaml'],
  ]);
  expect([...planned()]).toContain('top not-for-this-cli');
  expect([...planned({ isNamed: true })]).toContain('top');
  await workspace.write({ 'fleetwright.yaml': 'blocks: [{ shell: rm }]' });
  expect(() => planned()).toThrow('Move "blocks" to a fleetwright.yaml in the folder of the plugin');
});

test('with no plugin to check the command passes, and with a mistake it exits with 2', async ({
  planned: _made,
  fleetwright,
  workspace,
}) => {
  const check = (...args) =>
    fleetwright(['check', '--agents', 'claude', ...args], { GITHUB_ACTIONS: 'true' });

  expect(await check('--changed', 'HEAD', '--sarif', 'out/check.sarif')).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('5 plugins that are the same as in HEAD'),
  });
  expect(faultsIn(fs.readJsonSync(workspace.file('out/check.sarif').path))).toEqual([]);
  expect(await check('--shard', '0/2')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('1/3'),
  });
  expect(await check('--sarif', MARKETPLACE)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('no SARIF file'),
  });
  await workspace.write({ 'top/fleetwright.yaml': '\nalows: []' });
  expect(await check()).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('::error file=top/fleetwright.yaml,line=2,'),
  });
});

const HOSTILE = '::stop-commands::x\n  ::error::y ##[error]z %0A\r| <img src=x> [a](http://b) {0}\n```\n# b';
const finding = (code) => ({
  code,
  file: 'a b,c:/%d#.json',
  line: 3,
  message: HOSTILE,
  cliSaid: HOSTILE,
  fix: HOSTILE,
});
const verdict = {
  rows: [{ kind: 'hook', name: HOSTILE, findings: [finding('hook-crashed')] }],
  warnings: [{ code: 'slow-hook', message: 'It has no place.' }],
  hints: [],
  ignored: [{ ...finding('stop-loop'), reason: HOSTILE }],
};
const RESULTS = { agents: { claude: verdict, codex: verdict }, interrupted: false };
const inRepository = (file) => path.posix.join('kit', file);

test("a plugin's text commands no runner, in the log or in an annotation", () => {
  const [error, warning, ...others] = toAnnotations(RESULTS, inRepository);

  expect(error).toMatch(
    /^::error file=kit\/a b%2Cc%3A\/%25d#\.json,line=3,title=hook-crashed on claude%2C codex::[^\r\n]*%250A[^\r\n]*$/,
  );
  expect([warning, others]).toEqual(['::warning title=slow-hook on claude%2C codex::It has no place.', []]);
  expect(describeResults(RESULTS, false)).not.toMatch(/^\s*::|##\[/m);
  expect(describeResults(RESULTS, false)).toMatch(/2 failed, 0 skipped, 2 warnings, 2 ignored$/);
});

test("a plugin's text is no markup in the summary", () => {
  const markdown = resultsInMarkdown(RESULTS, HOSTILE);
  const typesIn = ({ type, children = [] }) => [type, ...children.flatMap(typesIn)];

  const types = typesIn(fromMarkdown(markdown));

  expect([...new Set(types)].sort()).toEqual(['code', 'heading', 'paragraph', 'root', 'strong', 'text']);
  expect(types.filter((type) => type === 'heading')).toHaveLength(1);
  const rows = markdown
    .split('\n\n')
    .find((block) => block.startsWith('|'))
    .split('\n');
  expect(rows.map((row) => row.match(/(?<!\\)\|/g).length)).toEqual([4, 4, 4, 4]);
});

test('SARIF is valid by the official schema, and has no link or placeholder from a plugin', () => {
  const sarif = JSON.parse(JSON.stringify(toSarif(RESULTS, inRepository, '1.2.3')));
  const { results } = sarif.runs[0];

  expect(faultsIn(sarif)).toEqual([]);
  expect(faultsIn({ ...sarif, runs: [{ ...sarif.runs[0], results: [{ level: 'hint' }] }] })).not.toEqual([]);
  expect(
    results.map(({ ruleId, level, locations }) => [
      ruleId,
      level,
      locations[0].physicalLocation.artifactLocation.uri,
    ]),
  ).toEqual([
    ['hook-crashed', 'error', 'kit/a%20b%2Cc%3A/%25d%23.json'],
    ['slow-hook', 'warning', 'kit'],
  ]);
  expect(results[0].message.text).toContain('\\[a\\](http://b) {{0}}');
});

test(
  'under GitHub Actions, a check annotates the lines, and fills the summary',
  { tag: '@slow' },
  async ({ fleetwright, workspace }) => {
    test.setTimeout(180_000);
    const terms =
      'agents: [claude]\nblocks:\n  - shell: git push\nignore:\n  - { code: slow-hook, reason: It was. }\n';
    await workspace.write({
      [`kit/${MANIFEST}`]: '{"name":"kit"}',
      'kit/guard.cjs': '',
      'kit/hooks/hooks.json': JSON.stringify({ hooks: { PreToolUse: [script('guard')] } }),
      'kit/fleetwright.yaml': terms,
    });
    const env = { GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: workspace.file('summary.md').path };

    const broken = await fleetwright(['check', 'kit', '--report', 'report', '--sarif', 'check.sarif'], env);
    await workspace.write({
      'kit/fleetwright.yaml': `${terms}  - { code: not-blocked, part: git push, reason: Later. }\n`,
    });
    const strict = await fleetwright(['check', 'kit', '--json', '--strict'], env);

    expect(broken.exitCode).toBe(1);
    expect(broken.stdout.match(/^::.*?::/gm)).toEqual([
      '::error file=kit/fleetwright.yaml,line=3,title=not-blocked on claude::',
      '::warning file=kit/fleetwright.yaml,line=5,title=unused-entry on claude::',
    ]);
    await expect(workspace.file('summary.md')).toHaveContent(
      /blocks shell git push \| FAILED \|[^]*1 ignored[^]*git push \| ignored \|/,
    );
    expect(faultsIn(fs.readJsonSync(workspace.file('check.sarif').path))).toEqual([]);
    expect(JSON.parse(strict.stdout).ignored).toMatchObject([
      { agent: 'claude', code: 'not-blocked', reason: 'Later.' },
    ]);
    expect(strict).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/::warning[^]*Under --strict/),
    });
  },
);
