import { expect } from 'fleetwright';
import { withScenario } from 'fleetwright/core';
import { config, spec, test } from './support/inline-project.js';
import { ASK, errorOf, node, STAY } from './support/programs.js';

const HEAD = `const asking = (code = '') => ['node', ['-e', ${JSON.stringify(ASK)} + code + '; ask("hi")']];
  const post = (path, body) => ['node', ['-e', \`fetch(process.env.OPENAI_BASE_URL + '\${path}', { method: 'POST', body: '\${body}' })\`]];`;

/** Each is one line, so that the line of its doubt is known. */
const DOUBTS = {
  'a program ends before its first request': [
    `model.when('hi').say('ok'); await workspace.run(...asking('process.exit(2)'));`,
    "The rule { user: 'hi' } answered no request",
  ],
  'a rule is shadowed': [
    `model.when({}).say('ok'); model.when('hi').fail({ status: 500 }); await workspace.run(...asking());`,
    "The rule { user: 'hi' } answered no request",
  ],
  'a run crashes, and only its exit code is looked at': [
    `expect((await workspace.run('sh', ['-c', 'kill -SEGV $$'])).exitCode).not.toBe(0);`,
    'sh was killed by SIGSEGV',
  ],
  'a terminal crashes': [
    `await expect(await workspace.launch('sh', ['-c', 'kill -KILL $$'])).toHaveExited();`,
    'sh was killed by SIGKILL',
  ],
  'a body is no JSON': [
    `await workspace.run(...post('/chat/completions', '{'));`,
    'The gateway refused POST /v1/chat/completions from node with 400',
  ],
  'a path is unknown': [`await workspace.run(...post('/files', '{}'));`, 'from node with 404'],
  'no tool is offered': [
    `model.when({}).call(tool.named('run')); await workspace.run(...asking());`,
    'calls the tool run, and the request offers no tools',
  ],
  'an option of a run is misspelt': [`await workspace.run('true', [], { cdw: '.' });`, 'did you mean "cwd"?'],
  'an option of a turn is misspelt': [
    `model.when({}).say('ok', { usage: { inputs: 1 } }); await workspace.run(...asking());`,
    'did you mean "input"?',
  ],
  'a field of a match is undefined': [
    `model.when({ user: 'hi', system: undefined }).say('ok'); await workspace.run(...asking());`,
    '"system" in model.when() is undefined',
  ],
  'a run is still going': [
    `void workspace.run('node', ['-e', '${STAY}']);`,
    'was still under way when the test ended',
  ],
  'a run has ended, and was not awaited': [
    `void workspace.run('true'); await expect.poll(() => _scenario.timeline.actions[0].endedAt).toBeDefined();`,
    '"Run true" was never waited for',
  ],
};

const SOUND = {
  'an optional rule': `model.when('never', { optional: true }).say('ok');`,
  'a rule whose fault struck': `model.when({}).fail({ status: 500 }).say('ok'); await workspace.run(...asking());`,
  'a crash that is checked': `expect((await workspace.run('sh', ['-c', 'kill -SEGV $$'])).signal).toBe('SIGSEGV');
    await expect(await workspace.launch('sh', ['-c', 'kill -ABRT $$'])).toHaveExited({ signal: 'SIGABRT' });`,
  'signals of our own': `const [a, b] = [await workspace.launch('cat'), await workspace.launch('cat'), await workspace.launch('cat')];
    await a.kill('SIGTERM'); await b.press('Control+C'); await a.waitForExit(); await b.waitForExit();
    await expect(workspace.run('node', ['-e', '${STAY}'], { timeout: 1 })).rejects.toThrow('timed out');`,
  'a run that is awaited later': `const running = workspace.run('true'); await workspace.run('true'); await running;`,
};

const declare = (title, body) => `test('${title}', async ({ workspace, model, _scenario }) => { ${body} });`;
const FIRST_LINE = 4;
const FILE = spec(
  [
    HEAD,
    ...Object.entries(DOUBTS).map(([title, [body]]) => declare(title, body)),
    ...Object.entries(SOUND).map(([title, body]) => declare(title, body)),
  ].join('\n'),
);

test('with strict off, a doubt is a warning that names its line, and the matrix counts it', async ({
  inner,
  workspace,
}) => {
  const { byTitle, tests, output } = await inner.run(
    { 'playwright.config.js': config('use: { strict: false }'), 'a.spec.js': FILE },
    {
      args: [`--reporter=json,${inner.reporter}`],
      env: { PLAYWRIGHT_JSON_OUTPUT_FILE: 'report.json' },
    },
  );

  expect(tests.filter(({ status }) => status !== 'passed')).toEqual([]);
  for (const [index, [title, [, message]]] of Object.entries(DOUBTS).entries()) {
    expect(byTitle[title].annotations.warning, title).toContain(`a.spec.js:${FIRST_LINE + index}: `);
    expect(byTitle[title].annotations.warning, title).toContain(message);
  }
  expect(Object.keys(SOUND).flatMap((title) => byTitle[title].annotations.warning ?? [])).toEqual([]);
  const count = Object.keys(DOUBTS).length;
  expect(output).toContain(`0 skipped, ${count} doubts;`);
  expect(JSON.parse(workspace.file('test-results/matrix.json').text()).totals.doubts).toBe(count);
});

test('a doubt fails its test, with evidence', { tag: '@slow' }, async ({ inner }) => {
  test.slow();
  const { tests, byTitle } = await inner.run({
    'a.spec.js': FILE,
  });

  expect(tests.filter(({ status }) => status === 'passed').map(({ title }) => title)).toEqual(
    Object.keys(SOUND),
  );
  for (const [title, [, message]] of Object.entries(DOUBTS)) expect(byTitle[title].error).toContain(message);
  expect(byTitle['a terminal crashes'].attachments.transcript).toContain('SIGKILL');
});

test('a guard does not pass on a CLI that refused its flags', async ({ workspace }) => {
  const { message } = await errorOf(
    withScenario({ provider: 'claude', rootDir: workspace.projectDir }, async ({ agent, model }) => {
      model.when('publish').say('Blocked.');
      await agent.ask('publish', { args: ['--plugin-dri', '.'] });
    }),
  );

  expect(message).toMatch(/doubts\.spec\.ts:\d+: The rule { user: 'publish' } answered no request/);
});

test('a failed script ends a run and a wait that have no limit', async ({ workspace }) => {
  const stubborn = node(`${ASK} ask('hi'); ${STAY}`);
  const failures = [];

  await errorOf(
    withScenario({ rootDir: workspace.projectDir }, async ({ workspace: own }) => {
      failures.push(await errorOf(own.run(...stubborn)));
      const terminal = await own.launch(...stubborn);
      failures.push(await errorOf(terminal.waitFor('never', { timeout: Infinity })));
      failures.push(await errorOf(() => expect(own.file('never')).toExist({ timeout: 0 })));
    }),
  );

  expect(failures[0].code).toBe('script-failed');
  expect(failures.map(({ message }) => message.includes('no rule matches'))).toEqual([true, true, true]);
});
