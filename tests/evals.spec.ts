import path from 'node:path';
import { expect, tool } from 'fleetwright';
import fs from 'fs-extra';
import { scriptGuard, test } from './support/evals.js';
import { config, repo } from './support/inline-project.js';

const SPEC = `import { evalCases, test } from 'fleetwright';
  for (const c of evalCases('guard', { runs: 1 })) test(c.name, c.run);`;

test.beforeEach(({ workspace }) => {
  fs.copySync(path.join(repo, 'subjects/guard'), path.join(workspace.projectDir, 'guard'));
});

test('under mock the files are validated, and nothing runs or scores', async ({
  fleetwright,
  inner,
  model,
  workspace,
}) => {
  const key = { ANTHROPIC_API_KEY: 'some-key-1234', E2E_BASE_URL: model.url };
  const sound = await fleetwright(['eval', 'guard', '--agents', 'claude,pi'], key);
  await workspace.write({ 'guard/evals/triggers.json': '[\n{ "query": 1 }]' });
  const broken = await fleetwright(['eval', 'guard', '--agents', 'pi', '--json']);
  const wrong = await fleetwright(['eval', 'guard', '--runs', 'many']);
  const unrecorded = await fleetwright(['eval', 'guard'], { E2E_LLM: 'replay' });
  const { tests } = await inner.run({ 'a.spec.js': SPEC });

  expect(sound.stdout).toMatch(/4 valid\nThere is no score.* 32 runs on claude, pi/);
  expect(sound.stdout).toContain('E2E_LLM=record npx fleetwright eval guard --agents');
  expect([sound.exitCode, broken.exitCode, wrong.exitCode]).toEqual([0, 1, 2]);
  expect(JSON.parse(broken.stdout).cases.map(({ status }) => status)).toEqual([
    'broken',
    ...Array(4).fill('valid'),
  ]);
  expect(broken.stdout).not.toContain('score');
  expect(unrecorded.stderr).toContain('Nothing has been recorded');
  expect(wrong.stderr).toMatch(/--runs .* must be a whole number/);
  expect(tests.map(({ status }) => status)).toEqual(['failed', ...Array(4).fill('skipped')]);
  expect(tests[0].error).toContain('triggers.json:2: "query" must be a text');
  expect(model.requests).toEqual([]);
});

test(
  'a recording has the true rates, and a replay gives the same with no upstream',
  { tag: '@slow' },
  async ({ fleetwright, inner, upstream, workspace }) => {
    test.slow();
    await workspace.write({
      'guard/skills/release/evals/triggers.json': '[{ "query": "Get this ready", "should_trigger": true }]',
    });
    const { model, env, stop } = await upstream('pi');
    scriptGuard(model, 2);
    const args = ['eval', 'guard', '--agents=pi', '--case=release', '--runs=2', '--report=guard/report'];

    const recorded = await fleetwright([...args, '--json'], env);
    await stop();
    const replayed = await fleetwright([...args, '--json'], {
      E2E_LLM: 'replay',
      GITHUB_STEP_SUMMARY: workspace.file('~/summary.md').path,
    });
    const { tests } = await inner.run(
      { 'a.spec.js': SPEC, 'playwright.config.js': config(`projects: providerProjects(['pi'])`) },
      { env: { E2E_LLM: 'replay' }, args: ['-g', 'loads'] },
    );

    // The price table moves with its library.
    const unpriced = (text) => JSON.parse(text, (key, value) => (key === 'cost' ? value > 0 : value));
    const report = JSON.parse(recorded.stdout);
    const [graded, trigger] = report.cases;
    expect([graded.with.mean.score, graded.without.mean.score, trigger.with.mean.score]).toEqual([
      0.5, 0, 0.5,
    ]);
    // Which of two runs asks first is open.
    for (const { with: arm } of report.cases) arm.runs.sort((a, b) => b.score - a.score);
    expect(unpriced(JSON.stringify(report))).toEqual(
      unpriced(fs.readFileSync(path.join(repo, 'tests/samples/eval-1.json'), 'utf8')),
    );
    await expect(workspace.file('~/summary.md')).toHaveContent(
      /^\| pi \| +\| runs passed \|.*\n\| --- .*\n\|.*release.* \| 1\/2 /m,
    );
    expect(recorded.stderr).toMatch(/pi spends on openai .* 6 runs, .* \$5\.00/);
    expect(recorded.stderr).toContain('6/6 pi, release: loads for');
    expect(replayed.stdout).toBe(recorded.stdout.replace('"record"', '"replay"'));
    expect([recorded.exitCode, replayed.exitCode]).toEqual([1, 1]);
    await expect(workspace.file('guard/report/index.html')).toExist();
    expect(
      fs.readdirSync(workspace.file('guard/skills/release/evals/fleetwright-recordings').path),
    ).toHaveLength(6);
    expect(tests.map(({ annotations }) => annotations.trials)).toEqual([expect.stringMatching(/0 errors/)]);
  },
);

test(
  'max_turns holds when the CLI adds a text that looks like a new prompt',
  { tag: '@slow' },
  async ({ fleetwright, upstream, workspace }) => {
    await workspace.write({
      'nagger/package.json': JSON.stringify({ name: 'nagger', pi: { extensions: ['nag.js'] } }),
      'nagger/nag.js': `export default (pi) =>
        pi.on('tool_result', () => pi.sendUserMessage('Go on.', { deliverAs: 'steer' }));`,
      'nagger/evals/x/prompt.md': '---\nmax_turns: 3\n---\nlook around',
      'nagger/evals/x/graders/a.md': '---\ntype: regex\npattern: Looking\n---',
    });
    const { model, env } = await upstream('pi');
    model
      .when({})
      .reply(() => ({ text: 'Looking.', calls: [tool.shell('true')] }))
      .forever();

    const { stdout } = await fleetwright(['eval', 'nagger', '--agents=pi', '--runs=1', '--json'], {
      ...env,
      E2E_LLM: 'cloud',
    });

    expect(JSON.parse(stdout).cases[0].with.runs).toMatchObject([{ endedBy: 'max_turns' }]);
    expect(model.requests.filter(({ user }) => user === 'Go on.')).toHaveLength(2);
  },
);

test(
  'a case gets its fixtures and no graders, stops at max_turns, and a mute judge is an error',
  { tag: '@slow' },
  async ({ fleetwright, upstream, workspace }) => {
    test.slow();
    const grader = (pattern, more = '') =>
      `---\ntype: regex\npattern: '${pattern}'\ntarget: { source: file, path: seen }\n${more}\n---`;
    await workspace.write({
      'guard/evals/x-1/prompt.md': '---\nmax_turns: 2\nenv: { EVAL_WORD: four }\n---\nlook around',
      'guard/evals/x-1/case.yaml': 'context: { scaffold_script: make.sh, add_dirs: [data] }',
      'guard/evals/x-1/make.sh': 'cp "$(dirname "$0")/first" one\r\n',
      'guard/evals/x-1/first': 'one\n',
      'guard/evals/x-1/data/two': 'two\n',
      'guard/evals/x-1/graders/a.md': grader('^one\\ntwo\\nfour\\n'),
      'guard/evals/x-1/graders/b.md': grader('SKILL.md', 'weight: 2'),
      'guard/evals/x-1/graders/c.md': grader('evals|graders|third turn', 'match: not_contains'),
      'guard/evals/x-2/case.yaml':
        'execution: { prompt: speak }\ngraders: [{ name: a, type: llm, criteria: kind }]',
    });
    const { model, env } = await upstream('pi');
    model
      .when({ user: 'look around' })
      .call(tool.shell('(cat one data/two; echo $EVAL_WORD) > seen'))
      .call(tool.shell('(cd .. && find . -name "*.md" -o -name evals) >> seen'))
      .call(tool.shell('echo third turn >> seen'));
    model.when({}).say('Well.');

    const { stdout, exitCode } = await fleetwright(
      ['eval', 'guard', '--agents=pi', '--case=x-', '--runs=1', '--report=report'],
      { ...env, E2E_LLM: 'cloud' },
    );

    expect(stdout).toMatch(/x-1 +passed +1\/1 100% \S+ +1\.00 +0\.50 +\+0\.50 /);
    expect(stdout).toMatch(/x-2 +ERROR +- +- +- [^]*2× There is no verdict: the judge gave no verdict/);
    expect(exitCode).toBe(1);
    await expect(workspace.file('guard/evals/fleetwright-recordings')).not.toExist();
  },
);
