import fs from 'node:fs';
import path from 'node:path';
import { evalCases, expect } from 'fleetwright';
import { grade } from '../helpers/evals/grade.js';
import { identify } from '../helpers/model/tools/kind.js';
import { providerOf } from '../helpers/providers/registry.js';
import { ANY, caseOf, faultsOf, json, planOf, skill, test } from './support/eval-files.js';

test('evals.json and trigger sets are read in each spelling, as people save them', async ({ read }) => {
  const list = `// ours\r\n{ "evals": [
    { "id": 0, "prompt": "a", "expectations": ["é one"], "files": ["evals\\\\in.txt"], },
    { "id": 0, "prompt": "b", "assertions": [{ "id": "x", "text": "two" }, { "description": "three" }] },
    { "eval_name": "bare", "prompt": "c", "expected_output": "four", "scorers": [] },
  ] }`;
  const evals = await read({
    'skills/greet/evals/evals.json': Buffer.from(`\uFEFF${list}`, 'utf16le'),
    'skills/greet/evals/in.txt': '',
    'skills/greet/trigger_tests.yaml':
      'should_trigger_prompts:\r\n- prompt: d\r\nshould_not_trigger_prompts: [e]',
    'skills/part/SKILL.md': skill('other'),
    'evals/triggers.json': `\uFEFF${json([
      { prompt: 'f', expected_trigger: true },
      { query: 'g', should_trigger: false, expect_skill: 'other' },
    ])}`,
  });

  const gist = ({ task, line }) => [
    line,
    ...task.graders.flatMap((one) => one.criteria ?? one.skills.map(({ names }) => names[0])),
  ];
  expect(Object.entries(evals).map(([name, one]) => [name, ...gist(one)])).toEqual([
    ['project: loads for "f"', 2, 'greet', 'other'],
    ['project: stays out of "g"', 6, 'other'],
    ['greet: eval 0', 3, 'é one'],
    ['greet: eval 0 (2)', 4, 'two', 'three'],
    ['greet: bare', 5, 'The outcome fits this description: four'],
    ['greet: loads for "d"', 2, 'greet'],
    ['greet: stays out of "e"', 3, 'greet'],
  ]);
  expect(evals['greet: eval 0'].task.inputs).toMatchObject([{ to: 'evals/in.txt' }]);
  expect(evals['greet: bare'].task.skipped).toMatchObject([{ name: 'scorers' }]);
});

test('prompt.md wins over case.yaml, their graders add up, and the manifest may move them', async ({
  read,
}) => {
  const { mine } = await read({
    '.claude-plugin/plugin.json': json({ name: 'p', experimental: { evals: 'qa' } }),
    'qa/group/a/case.yaml': caseOf([ANY], { runs: 2, execution: { prompt: 'no', max_turns: 4 } }),
    'qa/group/a/prompt.md': '\uFEFF---\r\nname: mine\r\nruns: 5\r\n---\r\n\r\nyes\r\n',
    'qa/group/a/graders/tone.md': '---\ntype: llm\nweight: 2\n---\nIt is polite.',
    'qa/group/a/graders/README.md': 'Notes.',
    'qa/group/a/graders/lost.md': 'type: llm\n---\nIt is short.',
  });

  expect(mine.task).toMatchObject({
    ...{ prompt: 'yes', runs: 5, maxTurns: 4, skipped: [{ name: 'graders/lost.md' }] },
    graders: [{ name: 'g0' }, { name: 'tone', weight: 2, criteria: 'It is polite.' }],
  });
});

test('a broken file or entry fails alone, with its line', async ({ read, workspace }) => {
  fs.mkdirSync(path.join(workspace.projectDir, 'evals'));
  fs.symlinkSync(workspace.homeDir, path.join(workspace.projectDir, 'evals/link'));
  const entries = [
    { prompt: 'fine', expectations: ['x'] },
    { expectations: ['x'] },
    { prompt: 'a', files: ['../home'] },
    { prompt: 'a', files: ['evals/link'] },
    { prompt: 'a', files: ['gone.txt'] },
    { query: 'a', should_trigger: 'no' },
    { query: 'a', should_trigger: false, expect_skill: 'gret' },
    { prompt: 'a', expectations: ['x'], expected_ouput: 'y' },
  ];
  const evals = await read({
    'evals/evals.json': `[\n${entries.map((one) => JSON.stringify(one)).join(',\n')}]`,
    'evals/trigger-1.json': '[\n{ "query": "a"\n"should_trigger": true }]',
    'evals/trigger-2.json': Buffer.from('[\n"caf\xe9"]', 'latin1'),
    'evals/a/prompt.md': '---\nruns: 1\nmax_turn: 3\n---\nhi',
    'evals/b/prompt.md': 'hi',
    'evals/c/prompt.md': 'hi',
    'evals/c/graders/g.md': '---\ntype: regex\npattern: "(?i)x"\n---',
    'evals/d/case.yaml': 'name: d\nexecution:\n\tprompt: hi',
    'evals/e/case.yaml': caseOf([{ type: 'tool_used', tool: 'Bash', input_matches: 'x' }]),
    'evals/f/case.yaml': caseOf([ANY], { context: { scaffold_script: '../../../x.sh' } }),
    'evals/g/case.yaml': caseOf([ANY], { context: { add_dirs: ['.'] } }),
    'evals/h/case.yaml': caseOf([{ ...ANY, target: { source: 'file', path: '../x' } }]),
    'evals/i/case.yaml': caseOf([ANY], { execution: { prompt: 'hi', env: { PATH: '.' } } }),
    'evals/j/case.yaml': caseOf([ANY], { context: { scafold_script: 'x.sh' } }),
  });

  expect(faultsOf(evals)).toEqual(
    [
      'sound',
      'evals.json:3: "prompt" must be a text, but it is missing',
      'evals.json:4: ../home leads outside project',
      'evals.json:5: evals/link leads outside project',
      'evals.json:6: gone.txt does not exist',
      'evals.json:7: "should_trigger" must be true or false',
      'evals.json:8: there is no skill "gret"',
      'evals.json:9: the key "expected_ouput" is unknown here; did you mean "expected_output"?',
      'trigger-1.json:3: not valid JSON: comma expected',
      'trigger-2.json:2: the file is not UTF-8',
      'a/prompt.md:3: the key "max_turn" is unknown',
      'b/prompt.md:1: the case has no grader',
      'c/graders/g.md:3: Invalid regular expression',
      'd/case.yaml:3: not valid YAML',
      'e/case.yaml:10: the key "input_matches" is unknown',
      'f/case.yaml:13: ../../../x.sh leads outside',
      'g/case.yaml:14: . holds the case',
      'h/case.yaml:12: ../x is outside the project',
      'i/case.yaml:5: a case may set only EVAL_* variables',
      'j/case.yaml:13: the key "scafold_script" is unknown',
      'it is a link that leads outside project',
    ].map((start) => expect.stringContaining(start)),
  );
});

test('what cannot carry over is skipped by name, and leaves no case that could pass', async ({ read }) => {
  const [fired, grep] = ['Skill', 'Grep'].map((tool) => ({ type: 'tool_used', tool }));
  const evals = await read({
    'evals/some/case.yaml': caseOf([fired, grep, ANY]),
    'evals/none/case.yaml': caseOf([fired, { ...ANY, target: 'trace' }]),
    'evals/only/case.yaml': caseOf([fired]),
    'evals/resumes/case.yaml': caseOf([ANY], { context: { history_file: 'h.jsonl' } }),
    'evals/mocked/case.yaml': caseOf([ANY]),
    'evals/mocked/mocks/server/tool.md': '---\ntype: agent\n---\nAnswer as a tracker.',
    'evals/evals.json': json([
      { name: 'empty', prompt: 'a', assertions: [{ type: 'command', command: 'true' }] },
    ]),
  });

  expect(planOf(evals.some, 'claude')).toMatchObject({
    skipped: [],
    graders: [{ isScored: false }, { isScored: true }, { isScored: true }],
  });
  expect(planOf(evals.some, 'pi')).toMatchObject({
    install: [expect.stringMatching(/greet$/)],
    skipped: [
      { name: 'all but the skills' },
      { name: 'the grader g1', reason: 'pi has no tool that stands for Grep' },
    ],
    obstacle: undefined,
  });
  expect(planOf(evals.only, 'claude')).toMatchObject({ graders: [{ isScored: true }], obstacle: undefined });
  expect(
    ['none', 'project: empty', 'resumes', 'mocked'].map((name) => planOf(evals[name], 'claude').obstacle),
  ).toEqual(
    ['no grader', 'no grader', 'history_file', 'mocks/'].map((cause) => expect.stringContaining(cause)),
  );
});

for (const agent of ['claude', 'codex', 'copilot', 'gemini', 'opencode', 'pi', 'qwen']) {
  test(`the graders that need no judge read the calls of ${agent}`, async ({ read, workspace }) => {
    const used = (tool, input_match, more) => ({ type: 'tool_used', tool, input_match, ...more });
    const order = (before, after) => ({ type: 'tool_order', before, after });
    const exists = (path, more) => ({ type: 'file_exists', path, ...more });
    const regex = (pattern, more) => ({ type: 'regex', pattern, ...more });
    const file = (path) => ({ source: 'file', path });
    const passing = [
      used('Skill', '"skill":"p:greet"'),
      used('Bash', '"command":"npm test"', { max: 1 }),
      used('Write', '"file_path":"/.*/a/b.md","content":"text"'),
      used('Edit', 'new words'),
      used('Bash', 'push', { min: 0, max: 0 }),
      order('Skill', { tool: 'Bash', input_match: 'test' }),
      ...[exists('**/*.md'), exists('**.md'), exists('a/?.md'), exists('*.md', { exists: false })],
      ...[regex('DONE', { flags: 'i', match: 'count:2' }), regex('^a/b.md$', { target: 'files' })],
      regex('name', { target: file('skills/greet/SKILL.md') }),
    ];
    const failing = [
      ...[
        used('Skill', 'other'),
        used('Bash', undefined, { min: 2 }),
        used('Write', undefined, { min: 0, max: 0 }),
      ],
      ...[
        order('Bash', 'Skill'),
        order('Bash', 'Bash'),
        order('Bash', { tool: 'Edit', input_match: 'no such' }),
      ],
      ...[
        exists('b.md'),
        exists('a/b.{md,txt}'),
        exists('a/[b].md'),
        exists('!x'),
        exists('skills/**'),
        regex('done', { match: 'not_contains' }),
      ],
      ...['gone', 'link'].map((name) => regex('no such', { match: 'not_contains', target: file(name) })),
    ];
    const { a } = await read({ 'evals/a/case.yaml': caseOf([...passing, ...failing]), '~/secret': 'x' });
    const { projectDir, homeDir } = workspace;
    fs.symlinkSync(path.join(homeDir, 'secret'), path.join(projectDir, 'link'));
    const provider = providerOf(agent);
    const { tools } = provider;
    const made = [
      tools.skill?.('p:greet') ?? tools.read('/home/skills/greet/SKILL.md'),
      tools.shell('npm test'),
      tools.write(path.join(projectDir, 'a/b.md'), 'text'),
      tools.edit(path.join(projectDir, 'a/b.md'), 'text', 'new words'),
    ]
      .flatMap(({ name, input, text }) => identify({ id: '', name, arguments: text ?? json(input) }, tools))
      .map((call) => (call.text ? { ...call, input: { text: call.text } } : call));
    const calls = { made, provider, projectDir, pluginNames: ['p'] };

    const grades = await Promise.all(
      a.task.graders.map((one) => grade(one, { calls, lastMessage: 'done, done', created: ['a/b.md'] })),
    );

    expect(grades.filter(({ passed }, at) => passed !== at < passing.length)).toEqual([]);
    expect(grades).toHaveLength(passing.length + failing.length);
  });
}

test('a skill that was never offered proves nothing by staying out', async ({ read }) => {
  const [{ task }] = Object.values(
    await read({ 'evals/triggers.json': json([{ query: 'a', should_trigger: false }]) }),
  );
  const graded = (offered, loaded) => grade(task.graders[0], { skills: { offered, loaded } });

  expect(await graded(['p:greet', 'other'], ['other'])).toMatchObject({ passed: true });
  expect(await graded(['p:greet'], ['greet'])).toMatchObject({ passed: false });
  await expect(graded(['other'], [])).rejects.toThrow('never offered the skill greet');
});

test('evalCases refuses wrong arguments, and a folder with no evals', ({ workspace }) => {
  expect(() => evalCases(undefined)).toThrow('The folder of evalCases() must be');
  expect(() => evalCases('.', { run: 2 })).toThrow('has no field "run"');
  expect(() => evalCases('.', { threshold: 80 })).toThrow('a number from 0 to 1');
  expect(() => evalCases('no-such-folder')).toThrow('is no folder');
  expect(() => evalCases(workspace.projectDir)).toThrow('There are no eval files');
});
