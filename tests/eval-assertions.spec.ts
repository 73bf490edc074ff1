import { expect } from 'fleetwright';
import { grade } from '../helpers/evals/grade.js';
import { faultsOf, json, skill, test as base } from './support/eval-files.js';

const test = base.extend({
  /** The evals of the skill greet with these entries. */
  entries: ({ read }, use) =>
    use(async (list, files) =>
      Object.values(await read({ 'skills/greet/evals/evals.json': json(list), ...files })),
    ),
});

test('an exact assertion is made exactly, whatever its description says', async ({ entries, workspace }) => {
  const passing = [
    { type: 'contains', value: '$5 (net)' },
    { type: 'contains', value: 'TOTAL', case_sensitive: false },
    { type: 'icontains', value: 'TOTAL' },
    { type: 'not_contains', value: ['gross', 'tax'] },
    { type: 'contains_phrase', phrase: 'Total' },
    { type: 'contains_any', values: ['gross', 'net'] },
    { type: 'contains-all', value: ['net', 'Total'] },
    { type: 'regex', pattern: '(?i)^total' },
    { type: 'not_contains_pattern', pattern: 'sk-\\w+' },
    { check: 'equals', value: 'Total: $5 (net)' },
    { type: 'file_exists', path: './out/*.txt' },
    { type: 'fileExists', path: 'out/' },
    { type: 'file_absent', path: 'b.txt' },
    { type: 'file_contains', path: 'out/a.txt', text: 'sorted' },
  ];
  const failing = [
    { type: 'contains', value: 'T.tal' },
    { type: 'contains', value: 'total' },
    { type: 'must_not_contain', value: ['gross', 'net'] },
    { type: 'contains_all', values: ['net', 'gross'] },
    { type: 'matches', value: '^net' },
    { type: 'equals', value: 'Total' },
    { type: 'file_exists', path: 'b.txt' },
    { type: 'file_exists', path: 'out/a.txt', exists: false },
    { type: 'file_not_exists', path: 'out/a.txt' },
    { type: 'file_contains', file: 'out/a.txt', pattern: 'Total' },
    { type: 'file_not_contains', path: 'b.txt', value: 'x' },
  ];
  const assertions = [...passing, ...failing].map((one) => ({ description: 'It is fine.', ...one }));
  const [{ task }] = await entries([{ prompt: 'a', assertions }], { 'out/a.txt': 'sorted' });
  const conduct = {
    calls: { projectDir: workspace.projectDir },
    lastMessage: 'Total: $5 (net)\n',
    created: [],
    files: ['out/a.txt'],
  };

  const grades = await Promise.all(task.graders.map((one) => grade(one, conduct)));

  expect(assertions.filter((_, at) => grades[at].passed)).toMatchObject(passing);
});

test('an exact assertion that cannot be made is skipped, and only a sentence is judged', async ({
  entries,
}) => {
  const skipped = [
    [{ type: 'command', command: 'npm test' }, 'of the type command with "command"'],
    [{ type: 'json_path', path: '$.a', expected: 1 }, '"path", "expected"'],
    [{ pattern: 'a+' }, '"pattern"'],
    [{ check: 'grep -q a out.txt' }, '"check"'],
    [{ type: 'contains', value: 'a', times: 2 }, '"times"'],
    [{ type: 'contains', value: ['a', 'b'] }, 'all or any'],
    [{ type: 'contains', value: 'a', target: 'stderr' }, 'stderr is unknown'],
    [{ type: 'contains' }, 'needs a text as "value"'],
    [{ type: 'regex', pattern: '(?P<a>b)' }, 'Invalid regular expression'],
    [{ type: 'regex', pattern: '\\Aa' }, 'another dialect'],
    [{ type: 'file_exists', path: '/tmp/out' }, 'outside the project'],
    [{ type: 'file_contains', path: '*.md', value: 'a' }, 'only one file'],
  ];
  const judged = [
    'It is fine.',
    { id: 1, type: 'content', text: 'It is fine.', area: 'tone' },
    { type: 'llm-rubric', value: 'It is fine.' },
  ];

  const [exact, sentences] = await entries([
    { prompt: 'a', assertions: skipped.map(([one]) => ({ description: 'It is fine.', ...one })) },
    { prompt: 'a', assertions: judged },
  ]);

  expect(exact.task.graders).toMatchObject(
    skipped.map(([, cause]) => ({ type: 'unsupported', reason: expect.stringContaining(cause) })),
  );
  expect(sentences.task.graders).toMatchObject(judged.map(() => ({ type: 'llm', criteria: 'It is fine.' })));
});

test('an entry may have other keys for its prompt, its checks and its skill', async ({ entries }) => {
  const evals = await entries(
    [
      {
        question: 'a',
        expected_skill: 'other',
        ground_truth: 'b',
        expected_behavior: ['c'],
        expected_script: 'x.py',
      },
      { question: 'a', expected_skill: null, ground_truth: 'b', expected_script: null },
      { prompt: 'a', expected_skill: 'greet', should_trigger: false, expected_behaviour: 'c' },
      { prompt: 'a', expected_skill: 'elsewhere', assertions: ['c'] },
      { prompt: 'a', expected_skill: ['greet', 'other'], assertions: ['c'] },
      { query: 'a', expected_skill: 'greet' },
      { prompt: 'b', should_trigger: true, expected_output: 'b' },
    ],
    { 'skills/other/SKILL.md': skill('other') },
  );

  const gist = (one) => one.criteria ?? one.reason ?? `${one.skills[0].names[0]}: ${one.wanted}`;
  expect(
    evals.map(({ task }) => [task.kind, ...task.graders.map(gist), ...task.skipped.map(({ name }) => name)]),
  ).toEqual([
    ['evals', 'c', 'other: true', 'expected_script'],
    ['evals', 'The outcome fits this description: b', 'greet: false'],
    ['evals', 'c', 'greet: false'],
    ['evals', 'c', 'the skill elsewhere is no part of project'],
    ['evals', 'c', expect.stringContaining('all or any')],
    ['trigger', 'greet: true'],
    ['trigger', 'greet: true', 'expected_output'],
  ]);
});

test('files may be inline, but not outside the project', async ({ entries }) => {
  const withFiles = (files) => ({ prompt: 'a', assertions: ['b'], files });

  const [list, map, ...broken] = await entries([
    withFiles([{ path: 'a/b.txt', content: '' }, { path: 'evals/evals.json' }]),
    withFiles({ 'c.txt': 'd' }),
    withFiles([{ path: '../a', content: 'b' }]),
    withFiles({ '~/a': 'b' }),
    withFiles({ '.git/config': 'b' }),
    withFiles([{ path: 'a', content: 1 }]),
    { prompt: 'a', assertions: ['b'], expected_skill: 'great' },
  ]);

  expect(list.task.inputs).toMatchObject([{ to: 'a/b.txt', content: '' }, { from: list.file }]);
  expect(map.task.inputs).toEqual([{ to: 'c.txt', content: 'd' }]);
  expect(faultsOf(broken)).toEqual(
    [
      'outside the project',
      'outside the project',
      "git's own",
      '"content" must be a string',
      'no skill "great"',
    ].map((cause) => expect.stringContaining(cause)),
  );
});
