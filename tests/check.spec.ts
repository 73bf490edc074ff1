import path from 'node:path';
import { expect } from 'fleetwright';
import fs from 'fs-extra';
import { init } from '../helpers/init/init.js';
import { readDocument } from '../helpers/check/document.js';
import { describeReport } from '../helpers/check/table.js';
import { builtPackage, CODE_CACHE, repo, test as base } from './support/inline-project.js';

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
    JSON.parse(stdout).checks.map(({ kind, name, status, reason }) => [
      `${kind} ${name}`,
      `${status} ${reason}`.trim(),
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
    'hook BeforeTool guard.mjs': 'skipped claude has no event BeforeTool.',
  });
  const { version, addedTokens } = JSON.parse(result.stdout);
  expect([result.exitCode, version, addedTokens.claude > 20 && addedTokens.claude < 300]).toEqual([
    0,
    1,
    true,
  ]);
  expect(await workspace.diff()).toBe('');
});

test(
  'each broken part fails alone, with its cause and a trace',
  { tag: '@slow' },
  async ({ check, workspace }) => {
    const hook = (command, { timeout, ...more } = {}) => [
      { ...more, hooks: [{ type: 'command', command, timeout }] },
    ];
    const hooks = {
      UserPromptSubmit: hook('node "${CLAUDE_PLUGIN_ROOT}/hooks/throws.mjs"'),
      SessionStart: hook('sh "${CLAUDE_PLUGIN_ROOT}/hooks/gone.sh"'),
      Stop: hook('tail -f /dev/null', { timeout: 5 }),
      PreToolUse: hook('true', { matcher: 'WebFetch' }),
      PostToolUse: hook('true', { matcher: 'Edit|Write' }),
      PreCompact: hook('true'),
      Notification: hook('true'),
    };
    await workspace.write({
      'skills/bad/SKILL.md': '---\nname: bad\ndescription: [unclosed\n---\nThe body.\n',
      'hooks/claude.json': JSON.stringify({ hooks }),
      'hooks/throws.mjs': 'throw new Error("out of order")',
      'mcp/versions.mjs': 'process.exit(1)',
    });

    const result = await check('--agents=claude', '--json', '--report', '../report');

    expect(rowsOf(result)).toMatchObject({
      'skill release': 'passed',
      'skill bad': expect.stringMatching(/^failed .*not valid YAML/),
      'mcp versions': expect.stringMatching(/^failed .*no tools. The CLI said: .*versions/),
      'hook prompt throws.mjs': expect.stringMatching(/^failed .*code 1[^]*out of order/),
      'hook sessionStart gone.sh': expect.stringMatching(/^failed [^]*gone.sh/),
      'hook stop null': expect.stringMatching(/^failed .*timed out/),
      'hook beforeTool true': expect.stringMatching(/^skipped .*WebFetch/),
      'hook afterTool true': 'passed',
      'hook beforeCompact true': 'passed',
      'hook Notification true': expect.stringMatching(/^skipped .*does not provoke/),
    });
    expect(result.exitCode).toBe(1);
    expect(
      fs.readdirSync(path.join(workspace.root, 'report/data')).filter((name) => name.endsWith('.zip')),
    ).toHaveLength(1);
  },
);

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
  expect(broken.stdout).toMatch(/FAILED install broken on claude:\n.*not valid JSON/);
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
  ).toEqual({ fields: { name: 'a' }, sample: 'and say so' });
  expect(await read('---\ndescription: Use when: asked\n---\n')).toMatchObject({
    fields: { description: 'Use when: asked' },
    isSloppy: true,
  });
  expect((await read('---\nname: a\nThe body')).fault).toContain('no closing ---');
});

test("the table has parts by agent, and a plugin's text stays text", () => {
  const row = { kind: 'skill', name: 'a\x1b[2J', status: 'failed', reason: 'no\x07' };
  const checks = [
    { ...row, agent: 'claude' },
    { ...row, agent: 'pi' },
    { agent: 'pi', kind: 'install', name: 'p', status: 'passed', reason: '' },
  ];

  expect(describeReport({ checks, addedTokens: { pi: 1200 } }).split('\n')).toEqual([
    '                           claude  pi',
    'install   p                -       ok',
    'skill     a [2J            FAILED  FAILED',
    'tokens added to a request  -       1,200',
    '',
    'FAILED skill a [2J on claude, pi:',
    '    no ',
    '',
    '1 passed, 2 failed, 0 skipped',
  ]);
});

test(
  "init in a plugin's folder writes a test that passes, and fails once a hook crashes",
  { tag: '@slow' },
  async ({ check: _copy, inner, workspace }) => {
    fs.removeSync(workspace.file('playwright.config.js').path);
    init(workspace.projectDir, ['claude']);
    const run = async (files = {}) => (await inner.run(files, { args: ['--reporter=line'] })).output;

    expect(await run()).toContain('1 passed');
    expect(await run({ 'hooks/guard.mjs': 'throw new Error("out of order")' })).toMatch(
      /out of order[^]*1 failed/,
    );
    await expect(workspace.file('e2e/plugin.spec.ts')).toHaveContent(/toHaveLoadedSkill\("release"\)/);
    await expect(workspace.file('.github/workflows/e2e.yml')).toHaveContent(
      /install claude[^]*fleetwright check/,
    );
  },
);
