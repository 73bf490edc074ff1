import path from 'node:path';
import { unzipSync } from 'fflate';
import { expect } from 'fleetwright';
import fs from 'fs-extra';
import { describeResults } from '../helpers/check/report/console.js';
import { readDocument } from '../helpers/plugin/document.js';
import { builtPackage, CODE_CACHE, repo, test as base } from './support/inline-project.js';
import { document, hook, MANIFEST, script, writePlugin } from './support/plugins.js';

const test = base.extend({
  /** The project is a copy of the example plugin. */
  check: async ({ workspace }, use) => {
    fs.copySync(path.join(repo, 'subjects/guard'), workspace.projectDir);
    const main = path.join(await builtPackage(), 'helpers/bin/main.js');
    // A check spends nothing, whatever the mode.
    await use((...args) =>
      workspace.run(main, ['check', ...args], {
        env: { ...CODE_CACHE, E2E_LLM: 'cloud', E2E_MAX_TOTAL_TOKENS: '1' },
      }),
    );
  },
});

const rowsOf = ({ stdout }) =>
  Object.fromEntries(
    JSON.parse(stdout).checks.map(({ kind, name, status, code = '' }) => [
      `${kind} ${name}`,
      `${status} ${code}`.trim(),
    ]),
  );

test('the example passes, and its folder stays as it is', async ({ check, workspace }) => {
  await workspace.commit('the plugin');

  const result = await check('--agents', 'claude', '--json');

  expect(rowsOf(result)).toEqual({
    'install guard': 'passed',
    'skill release': 'passed',
    'command changelog': 'passed',
    'subagent reviewer': 'passed',
    'mcp versions': 'passed',
    'hook beforeTool guard.mjs': 'passed',
    // Gemini CLI takes its hooks only from the file that Claude Code also reads.
    'hook BeforeTool guard.mjs': 'skipped not-for-this-cli',
  });
  const { version, addedTokens, warnings, checks } = JSON.parse(result.stdout);
  // What a reader of the first version finds is still there.
  const first = fs.readJsonSync(path.join(repo, 'tests/samples/check-1.json'));
  for (const { reason: _words, ...row } of first.checks)
    expect(checks).toContainEqual(expect.objectContaining({ ...row, reason: expect.any(String) }));
  expect(warnings).toEqual([]);
  expect([result.exitCode, version, addedTokens.claude > 20 && addedTokens.claude < 300]).toEqual([
    0,
    1,
    true,
  ]);
  expect(await workspace.diff()).toBe('');
});

test(
  'each plugin of a marketplace is checked by itself, with what it needs',
  { tag: '@slow' },
  async ({ check, workspace }) => {
    const dir = writePlugin(workspace, {
      '.claude-plugin/marketplace.json': {
        name: 'garden',
        owner: { name: 'a' },
        plugins: ['base', 'top'].map((name) => ({ name, source: `./${name}` })),
      },
      [`base/${MANIFEST}`]: { name: 'base' },
      'base/skills/moss/SKILL.md': document('moss'),
      [`top/${MANIFEST}`]: { name: 'top', dependencies: ['base'] },
      'top/skills/fern/SKILL.md': document('fern'),
      'top/throws.cjs': 'throw new Error("out of order")',
      'top/hooks/hooks.json': {
        hooks: {
          UserPromptSubmit: [script('throws')],
          SessionStart: [hook('test -n "$USER" && mktemp -p /tmp; cd ${CLAUDE_PLUGIN_ROOT}')],
          Stop: [hook('tail -f /dev/null', { timeout: 2 })],
        },
      },
    });

    const result = await check(dir, '--agents=claude', '--json', '--report', '../report');

    const { checks, warnings } = JSON.parse(result.stdout);
    expect(Object.values(rowsOf(result))).toEqual([
      ...Array(4).fill('passed'),
      'failed hook-crashed',
      'passed',
      'failed hook-hung',
    ]);
    expect(checks.filter(({ kind }) => kind === 'skill').map(({ name }) => name)).toEqual([
      'base:moss',
      'top:fern',
    ]);
    expect(checks[4]).toMatchObject({
      file: 'top/hooks/hooks.json',
      line: 8,
      reason: expect.stringContaining('top/throws.cjs:1'),
    });
    expect(warnings).toMatchObject([
      { agent: 'claude', code: 'unquoted-path', file: 'top/hooks/hooks.json', line: 18 },
    ]);
    expect(result.exitCode).toBe(1);

    const report = path.join(workspace.root, 'report');
    const [, packed] = /data:application\/zip;base64,([^<"]+)/.exec(
      fs.readFileSync(path.join(report, 'index.html'), 'utf8'),
    );
    const shown = Object.values(unzipSync(Buffer.from(packed, 'base64')))
      .map((bytes) => Buffer.from(bytes).toString())
      .join();
    expect(shown).toContain('"title":"skill fern"');
    expect(shown).not.toContain('"spent"');
    expect(fs.readdirSync(path.join(report, 'data')).filter((name) => name.endsWith('.zip'))).toHaveLength(1);
  },
);

test('a terminal has live progress and colours', { tag: '@slow' }, async ({ workspace }) => {
  const dir = writePlugin(workspace, { 'SKILL.md': document('kit') });
  const main = path.join(await builtPackage(), 'helpers/bin/main.js');

  const terminal = await workspace.launch(main, ['check', dir, '--agents=claude'], { env: CODE_CACHE });

  await expect(terminal).toShow(/[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏] claude {2}kit/, { timeout: 60_000 });
  await expect(terminal).toHaveExited({ exitCode: 0 }, { timeout: 60_000 });
  await expect(terminal).not.toShow('claude  kit');
  await expect(terminal.getByText(/ok$/m).first()).toHaveStyle({ fg: 'green' });
});

test('it exits with 1 when nothing was checked, and for a broken manifest', async ({ check, workspace }) => {
  await workspace.write({
    'only/gemini-extension.json': '{"name":"a"}',
    'broken/.claude-plugin/plugin.json': '{',
  });

  const [nothing, broken, typo] = [
    await check('only', '--agents=claude'),
    await check('broken', '--agents=claude'),
    await check('--agents=cluade'),
  ];

  expect([nothing.exitCode, broken.exitCode, typo.exitCode]).toEqual([1, 1, 2]);
  expect(nothing.stdout + nothing.stderr).toMatch(/has nothing for claude[^]*Nothing was checked/);
  expect(broken.stdout).toMatch(
    /^.claude-plugin\/plugin.json:1 {2}invalid-plugin {2}claude\n.*not valid JSON/m,
  );
});

test('front matter is read as people save it, and a colon without quotes is left to the CLI', async ({
  workspace,
}) => {
  const read = async (text) => (
    await workspace.write({ 'a.md': text }),
    readDocument(workspace.file('a.md').path)
  );

  expect(
    await read('\uFEFF---\r\nname: a\r\n---\r\nRun !`git status --short` for $ARGUMENTS and say so\r\n'),
  ).toMatchObject({ fields: { name: 'a' }, sample: 'and say so' });
  expect(await read('---\ndescription: Use when: asked\n---\n')).toMatchObject({
    fields: { description: 'Use when: asked' },
    fault: expect.stringContaining('its front matter is'),
  });
  expect((await read('---\nname: a\nThe body')).fault).toContain('no closing ---');
});

test("a finding stands once for all agents, and a plugin's text stays text", () => {
  const finding = {
    code: 'hook-crashed',
    file: 'a\n.json',
    line: 7,
    message: 'It has\x07crashed.',
    cliSaid: '\x1b[2Jno',
    fix: 'Mend it.',
  };
  const row = { kind: 'hook', name: 'a\x1b[2J', findings: [finding] };
  const none = { warnings: [], hints: [], ignored: [] };
  const agents = {
    claude: { ...none, rows: [row], warnings: [{ code: 'slow-hook', message: 'It is slow.' }] },
    pi: { rows: [row, { kind: 'install', name: 'p', findings: [] }], ...none, addedTokens: 1200 },
  };

  expect(describeResults({ agents }, false).split('\n')).toEqual([
    '                           claude  pi',
    'install   p                -       ok',
    'hook      a [2J            FAILED  FAILED',
    'tokens added to a request  -       1,200',
    '',
    'Warnings:',
    '',
    'slow-hook  claude',
    '  It is slow.',
    '',
    'Failed:',
    '',
    'a .json:7  hook-crashed  claude, pi',
    '  It has crashed.',
    '  │  [2Jno',
    '  Mend it.',
    '',
    '1 passed, 2 failed, 0 skipped, 1 warning',
  ]);
});
