import { mergeTests } from '@playwright/test';
import { expect, tool } from 'fleetwright';
import { whyInBoth, whyUnreached } from '../helpers/evals/arms.js';
import { ANY, caseOf, json, planOf, skill, test as reading } from './support/eval-files.js';
import { test as running } from './support/evals.js';

const test = mergeTests(running, reading);

const BODY = 'Sort the notes by their dates, and put the newest one first.';
const USER_ONLY = `---\nname: greet\ndescription: Sorts.\ndisable-model-invocation: true\n---\n${BODY}\n`;
const LISTED = 'The following skills are available:\n- ';
const HOOKS = json({ hooks: { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] } });
const asking = (prompt, graders = [ANY], more = {}) => caseOf(graders, { execution: { prompt }, ...more });

for (const [what, { files, prompt = 'hi', system = '' }, wanted] of [
  ['a skill that is not offered', { system: `${LISTED}other: Does more.` }, /must invoke it/],
  ['a name that the CLI does not expand', { prompt: '/greet me' }, /^Nothing of project/],
  ['a command that is not offered', { files: { 'commands/go.md': 'Go on.' } }, /^Nothing of project/],
  ['a skill on offer', { system: `${LISTED}p:greet: Sorts.` }, /^it has$/],
  ['an invoked skill', { prompt: '/p:greet me', system: BODY }, /^it has$/],
  [
    'an invoked command',
    {
      files: { 'commands/go.md': 'Go to $1.\nThen rest.' },
      prompt: '/go home',
      system: 'Go to home.\nThen rest.',
    },
    /^it has$/,
  ],
  ['a hook', { files: { 'hooks/hooks.json': HOOKS } }, /^it has$/],
  ['a server', { files: { '.mcp.json': json({ mcpServers: { a: { command: 'a' } } }) } }, /^it has$/],
]) {
  test(`whether the plugin has reached a run: ${what}`, async ({ read }) => {
    const { a } = await read({
      'skills/greet/SKILL.md': USER_ONLY,
      'evals/a/case.yaml': asking(prompt),
      ...files,
    });
    const request = { system, toolDefinitions: [], messages: [] };

    expect(whyUnreached(planOf(a, 'claude'), [request], []) ?? 'it has').toMatch(wanted);
  });
}

test('a copy of the skill among the inputs is in both arms', async ({ read, workspace }) => {
  const evals = await read({
    'skills/greet/SKILL.md': USER_ONLY,
    'skills/other/SKILL.md': skill('other'),
    'skills/greet/evals/own/case.yaml': asking('hi'),
    'evals/whole/case.yaml': asking('hi'),
    '~/copy/notes.md': `# Notes\n${BODY}`,
    '~/neighbour/SKILL.md': skill('other'),
    '~/loaded/.claude/skills/other/SKILL.md': skill('other'),
  });
  const why = (name, dir) =>
    whyInBoth(planOf(evals[name], 'claude'), workspace.homeDir, [workspace.file(`~/${dir}`).path]);

  expect(why('own', 'copy')).toContain('the skill greet too, in copy/notes.md');
  expect(why('whole', 'loaded')).toContain('the skill other too');
  expect([why('own', 'neighbour'), why('whole', 'neighbour')]).toEqual([undefined, undefined]);
});

test(
  'the skill that an entry expects decides it, and a skill in both arms is an error',
  { tag: '@slow' },
  async ({ fleetwright, upstream, workspace }) => {
    test.slow();
    const assertions = [{ type: 'file_contains', path: 'in/a.txt', value: 'inline' }];
    const entry = (prompt, more) => ({
      name: prompt,
      prompt,
      assertions,
      files: { 'in/a.txt': 'inline' },
      ...more,
    });
    await workspace.write({
      'kit/SKILL.md': `---\nname: kit\ndescription: Tidies.\n---\n${BODY}\n`,
      'kit/evals/evals.json': json([
        entry('load it', { expected_skill: 'kit' }),
        entry('load it anyway', { should_trigger: false }),
        entry('leave it', { expected_skill: 'kit' }),
        entry('copied', { files: ['SKILL.md'] }),
      ]),
    });
    const { model, env } = await upstream('pi');
    model.when({ user: 'load it', text: 'Tidies' }).call(tool.skill('kit')).say('Done.');
    model.when({}).say('Done.');

    const { stdout } = await fleetwright(
      ['eval', 'kit', '--agents=pi', '--runs=1', '--json', '--report=report'],
      { ...env, E2E_LLM: 'cloud' },
    );

    const ruledOut = { status: 'failed', with: { passed: 0, mean: { score: 1 } }, difference: { score: 0 } };
    expect(JSON.parse(stdout).cases).toMatchObject([
      { status: 'passed', difference: { score: 0 } },
      { ...ruledOut, reason: expect.stringContaining('does not load the skill: kit was loaded') },
      { ...ruledOut, reason: expect.stringContaining('loads the skill: it was not loaded') },
      { status: 'error', reason: expect.stringContaining('the skill kit too, in project/SKILL.md') },
    ]);
  },
);

test(
  'on Claude Code a case has its own repository, its tools and its invoked skill',
  { tag: '@slow' },
  async ({ fleetwright, upstream, workspace }) => {
    test.slow();
    const used = (tool, more) => ({ type: 'tool_used', tool, ...more });
    const seen = {
      type: 'regex',
      pattern: '^trunk\\nMine\\ndata\\n$',
      target: { source: 'file', path: 'seen' },
    };
    await workspace.write({
      'greet/SKILL.md': USER_ONLY,
      'greet/evals/a/case.yaml': asking(
        '/greet look',
        [seen, used('Grep'), used('NoSuch', { min: 0, max: 0 })],
        {
          context: { scaffold_script: 'make.sh', add_dirs: ['in'] },
        },
      ),
      'greet/evals/a/make.sh':
        'set -e\n[ -z "$(ls -A)" ]\ngit init -qb trunk\ngit commit -qm Mine --allow-empty',
      'greet/evals/a/in/a.txt': 'data\n',
      'greet/evals/b/case.yaml': asking('hi'),
    });
    const { model, env } = await upstream('claude');
    model
      .when({ text: BODY })
      .call(tool.named('Grep', { pattern: 'data' }))
      .call(tool.shell('(git branch --show-current; git log --format=%s; cat in/a.txt) > seen'))
      .say('Done.');
    model.when({}).say('Done.');

    const { stdout } = await fleetwright(
      ['eval', 'greet', '--agents=claude', '--runs=1', '--json', '--report=report'],
      { ...env, E2E_LLM: 'cloud' },
    );

    expect(JSON.parse(stdout).cases).toMatchObject([
      {
        status: 'passed',
        reason: '',
        skipped: [{ name: 'the grader g2', reason: expect.stringContaining('NoSuch') }],
      },
      { status: 'error', reason: expect.stringContaining('Nothing of greet reached the model') },
    ]);
    await expect(model).toHaveReceived({ toolResult: /Found 1 file\nin\/a\.txt/ });
  },
);

test('the changes of a run can be told in a repository that a script has made', async ({ workspace }) => {
  await workspace.run('sh', ['-c', 'rm -rf .git && git init -q && echo new > a.txt']);

  expect(await workspace.diff()).toContain('+new');

  await workspace.diffFromNow();
  await workspace.write({ 'b.txt': 'later\n' });

  expect((await workspace.diff()).match(/^\+\w+/gm)).toEqual(['+later']);
});
