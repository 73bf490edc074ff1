import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'fleetwright';
import { findEvals } from '../helpers/evals/find.js';
import { ANY, caseOf, json, planOf, skill, test } from './support/eval-files.js';

const GRADER = '---\ntype: regex\npattern: done\n---\n';
const TRIGGERS = json([{ query: 'a', should_trigger: true }]);
const LIST = { evals: [{ id: 1, prompt: 'a', expectations: ['b'] }] };
const caseIn = (dir) => ({ [`${dir}/prompt.md`]: 'Go', [`${dir}/graders/a.md`]: GRADER });

/** What becomes of each file, by its path from the project. */
const fatesOf = (evals) =>
  Object.fromEntries(
    Object.values(evals).map(({ file, task }) => [
      file.replace(/^.*?\/project\//, ''),
      task.kind ?? task.reason ?? `broken: ${task.problem}`,
    ]),
  );

test('a case or a list runs whatever it is called', async ({ read }) => {
  const evals = await read({
    ...Object.assign(
      {},
      ...['files', 'mocks', 'results', 'fixtures/one', 'call-recordings'].map((name) =>
        caseIn(`evals/${name}`),
      ),
    ),
    'evals/upper/PROMPT.md': 'Go',
    'evals/upper/Graders/a.MD': GRADER,
    'evals/short/case.yml': caseOf([ANY]),
    'evals/report-triggers.json': TRIGGERS,
    'evals/more.yml': json(LIST),
    'skills/fixtures/SKILL.md': skill('fixtures'),
    'skills/fixtures/Evals/EVALS.JSON': json(LIST),
    'skills/greet/evals.json': json(LIST),
    ...caseIn('skills/greet/evals'),
  });

  expect(fatesOf(evals)).toEqual({
    'evals/files/prompt.md': 'case',
    'evals/mocks/prompt.md': 'case',
    'evals/results/prompt.md': 'case',
    'evals/fixtures/one/prompt.md': 'case',
    'evals/call-recordings/prompt.md': 'case',
    'evals/upper/PROMPT.md': 'case',
    'evals/short/case.yml': 'case',
    'evals/report-triggers.json': 'trigger',
    'evals/more.yml': 'evals',
    'skills/fixtures/Evals/EVALS.JSON': 'evals',
    'skills/greet/evals.json': 'evals',
    'skills/greet/evals/prompt.md': 'case',
  });
});

test('what looks like an eval and cannot run is named', async ({ read }) => {
  const evals = await read({
    ...caseIn('evals/a'),
    ...caseIn('evals/a/inner'),
    ...caseIn('evals/.parked'),
    'evals/a/graders/b.yaml': 'type: regex\npattern: never',
    'evals/lost/graders/a.md': GRADER,
    'evals/fixtures/bad/case.yaml': caseOf([{ type: 'none' }]),
    'evals/files/triggers.json': TRIGGERS,
    'evals/data/pairs.json': json(LIST),
    'evals/samples/one/prompt.md': 'A prompt to improve.',
    'evals/own.json': json({ expects: [{ query: 'a', checks: ['b'] }] }),
    'evals/lines.jsonl': '{"prompt":"a"}\n{"prompt":"b"}',
    'evals/table.csv': 'id,should_trigger,prompt\n1,true,a',
    'src/evals/evals.json': json(LIST),
  });

  expect(fatesOf(evals)).toEqual({
    'evals/a/prompt.md': 'case',
    'evals/a/inner/prompt.md': 'it lies inside the case a',
    'evals/.parked/prompt.md': expect.stringContaining('hidden folder'),
    'evals/lost/graders': expect.stringContaining('no prompt.md'),
    'evals/fixtures/bad/case.yaml': expect.stringMatching(/^it is taken for a fixture.*"type" must be/),
    'evals/files/triggers.json': expect.stringContaining('taken for data'),
    'evals/data/pairs.json': expect.stringContaining('name it evals.json'),
    'evals/samples/one/prompt.md': expect.stringContaining('taken for a fixture'),
    'evals/own.json': expect.stringContaining('it has prompts'),
    'evals/lines.jsonl': expect.stringContaining('it has prompts'),
    'evals/table.csv': expect.stringContaining('it has prompts'),
    'src/evals/evals.json': expect.stringContaining('skill_name'),
  });
  expect(evals.a.task.skipped).toMatchObject([{ name: 'graders/b.yaml' }]);
  expect(evals.a.suite.hidden.filter((file) => file.endsWith('src/evals'))).toEqual([]);
});

test('a list that stands beside the entries of a file is named', async ({ read }) => {
  const more = { tags: ['a'], negative_cases: [{ prompt: 'b' }], common_assertions: ['c'] };

  const evals = await read({ 'evals/evals.json': json({ ...LIST, ...more }) });

  expect(Object.keys(evals)).toEqual([
    'project: eval 1',
    'project: negative_cases',
    'project: common_assertions',
  ]);
  expect(evals['project: negative_cases'].task.reason).toContain('no part of the format');
});

test('inputs, fixtures and results are no evals', async ({ read }) => {
  const files = ['evals/trigger-config.yaml', 'evals/in', 'evals/files/plugin'];
  const ran = { query: 'a', should_trigger: true, pass: false };
  const evals = await read({
    'evals/evals.json': json([{ prompt: 'a', expectations: ['b'], files }]),
    'evals/trigger-config.yaml': 'on: push',
    'evals/in/prompt.md': 'A prompt to improve.',
    ...caseIn('evals/files/plugin/evals/one'),
    'evals/fixtures/other/prompt.md': 'Another.',
    'evals/fixtures/chat.json': json([{ prompt: 'a', answer: 'b' }]),
    'evals/mocks/server/prompt.md': 'An answer.',
    'evals/triggers-run-1.json': json([ran]),
    'evals/last.json': json({ results: [ran], summary: {} }),
    'evals/results/1/aggregate-result.json': json({ cases: [{ name: 'a', prompt: 'a' }], aggregates: {} }),
    'evals/config.yml': 'retries: 2',
    'tests/fixtures/sample/evals/evals.json': '{',
  });

  expect(fatesOf(evals)).toEqual({ 'evals/evals.json': 'evals' });
});

test('a linked case runs and is hidden, and a link in a circle ends', async ({ read, workspace }) => {
  const at = (name) => path.join(workspace.projectDir, name);
  await workspace.write({ ...caseIn('common/one'), 'evals/.keep': '' });
  const links = { second: '../common/one', up: '..', self: '.', gone: 'nothing' };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, at(`evals/${name}`));

  const evals = await read({});

  expect(fatesOf(evals)).toEqual({
    'evals/second/prompt.md': 'case',
    'evals/gone': 'it is a link that leads nowhere',
  });
  expect(evals.second.suite.hidden).toContain(at('common/one'));
});

test('evals outside a skill install the one that they name, and no other', async ({ workspace }) => {
  const entry = { prompt: 'a', expectations: ['b'], files: ['evals/in.txt'] };
  await workspace.write({
    'skills/one/SKILL.md': skill('one'),
    'skills/two/SKILL.md': skill('two'),
    'testing/a/evals/evals.json': json({ skill_name: 'two', evals: [entry] }),
    'testing/a/evals/in.txt': '',
    'testing/one/evals/triggers.json': TRIGGERS,
  });

  const evals = findEvals(workspace.projectDir);

  expect(evals.map((one) => [one.name, planOf(one, 'pi').install])).toEqual([
    ['two: eval 1', [workspace.file('skills/two').path]],
    ['one: loads for "a"', [workspace.file('skills/one').path]],
  ]);
  expect(evals[0].suite.hidden).toContain(workspace.file('testing/a/evals').path);
});

test('a folder with nothing that can run is refused, with what it has', async ({ read }) => {
  await expect(read({ 'evals/own.yaml': 'tasks:\n  - prompt: a' })).rejects.toThrow(
    /There are no eval files[^]*evals\/own\.yaml: it has prompts/,
  );
});
