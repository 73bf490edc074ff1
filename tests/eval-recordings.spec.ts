import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'fleetwright';
import { Draft, fileOfRun, forReplay, whyMixed } from '../helpers/evals/recordings.js';
import { writeRecording } from '../helpers/model/recordings/file.js';
import { test as base } from './support/evals.js';
import { config } from './support/inline-project.js';

const BOTH = ['with', 'without'];
const planOf = (runs, arms = BOTH) => ({ arms, runs: { with: runs, without: runs } });

function store({ file, take }, names, model) {
  for (const [arm, run] of names.map((name) => name.split('-')))
    writeRecording(fileOfRun(file, arm, Number(run)), {
      version: 2,
      take,
      choice: { model },
      conversations: [],
    });
}

const test = base.extend({
  place: ({ workspace }, use) => use({ file: workspace.file('kept/a.pi.json').path, command: 'the-command' }),
  /** Records by a plan, of which only these runs end well. It gives the note, and each file with its model. */
  record: ({ place }, use) =>
    use((plan, names, model) => {
      const draft = new Draft(place, plan);
      store(draft.place, names, model);
      const note = draft.settle();
      const dir = path.dirname(place.file);
      const modelIn = (name) => JSON.parse(fs.readFileSync(path.join(dir, name), 'utf8')).choice.model;
      return { note, files: fs.readdirSync(dir).map((name) => `${name.slice(5, -5)} ${modelIn(name)}`) };
    }),
});

test('a recording replaces all of the earlier one, unless it breaks off', ({ place, record }) => {
  const first = record(planOf(2), ['with-1', 'with-2', 'without-1', 'without-2'], 'a');
  const brokenOff = record(planOf(2), ['with-1', 'with-2', 'without-2'], 'b');
  const fewer = record(planOf(1), ['with-1', 'without-1'], 'c');

  expect(brokenOff).toEqual({ note: expect.stringContaining('left as it was'), files: first.files });
  expect(fewer).toEqual({ note: undefined, files: ['with-1 c', 'without-1 c'] });
  expect(whyMixed(place, BOTH)).toBeUndefined();
  expect([undefined, 4].map((asked) => forReplay(planOf(3), place.file, asked).runs.with)).toEqual([1, 4]);
});

test('a replay of a recording that broke off asks for the runs that are missing', ({ place, record }) => {
  record(planOf(5), ['with-1', 'with-2'], 'a');

  expect(record(planOf(5), ['with-1'], 'b').files).toEqual(['with-1 b']);
  expect(forReplay(planOf(1), place.file, 1).runs).toEqual({ with: 5, without: 1 });
});

test('one arm that is recorded again does not pair with the other', ({ place, record }) => {
  record(planOf(1), ['with-1', 'without-1'], 'a');
  record(planOf(1, ['with']), ['with-1'], 'a');

  expect(whyMixed(place, ['with'])).toBeUndefined();
  expect(whyMixed(place, BOTH)).toMatch(/not from one recording.*Run: the-command/);
});

test('files with no take all play, unless they are of two models', ({ place }) => {
  store(place, ['with-1', 'with-2', 'with-3', 'with-4', 'without-1'], 'a');
  const [runs, mixed] = [forReplay(planOf(3), place.file).runs, whyMixed(place, BOTH)];
  store(place, ['with-1'], 'b');

  expect([runs, mixed]).toEqual([{ with: 4, without: 3 }, undefined]);
  expect(whyMixed(place, BOTH)).toContain('not from one recording');
});

test(
  'the command and evalCases replay one whole recording',
  { tag: '@slow' },
  async ({ fleetwright, inner, upstream, workspace }) => {
    test.slow();
    await workspace.write({
      'kit/SKILL.md': '---\nname: kit\ndescription: Tidies.\n---\nTidy.\n',
      'kit/evals/a/prompt.md': '---\nruns: 1\n---\nsort',
      'kit/evals/a/graders/a.md': '---\ntype: regex\npattern: Sorted\n---',
    });
    const [first, second] = [await upstream('pi'), await upstream('pi')];
    first.model.when({}).say('Sorted.');
    second.model.when({ text: 'Tidies' }).say('No idea.');
    second.model.when({}).fail({ status: 400, message: 'no credit is left' });
    const run = async (env, ...more) =>
      JSON.parse(
        (await fleetwright(['eval', 'kit', '--agents=pi', '--json', '--report=report', ...more], env)).stdout,
      );
    const files = {
      'a.spec.js': `import { evalCases, test } from 'fleetwright'; for (const c of evalCases('kit')) test(c.name, c.run);`,
      'playwright.config.js': config(`projects: providerProjects(['pi'])`),
    };

    const recorded = await run(first.env, '--runs=2');
    const brokenOff = await run(second.env);
    const replayed = await run({ E2E_LLM: 'replay' });
    const { tests } = await inner.run(files, { env: first.env });
    const mixed = await run({ E2E_LLM: 'replay' });

    expect(recorded).toMatchObject({ runs: 4, cases: [{ status: 'passed' }] });
    expect(brokenOff.cases[0].reason).toContain('The earlier recording was left as it was');
    expect(replayed).toEqual({ ...recorded, mode: 'replay' });
    expect(tests).toMatchObject([{ status: 'passed' }]);
    expect(mixed.cases).toMatchObject([
      { status: 'error', reason: expect.stringContaining('not from one recording') },
    ]);
  },
);
