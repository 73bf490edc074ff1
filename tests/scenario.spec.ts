import fs from 'node:fs';
import { expect, test as base } from 'fleetwright';
import {
  defineProvider,
  runAgentsFleet,
  runAgentsFleetProviderMatrix,
  tool,
  withScenario,
  withTempProject,
} from 'fleetwright/core';
import { endScenario } from '../helpers/scenario/ending.js';
import { Scenario } from '../helpers/scenario/scenario.js';
import { cloud } from './support/live.js';
import { ASK, errorOf, isAlive, node, printing, STAY } from './support/programs.js';

const TELL = `ask('hi').then(async (r) => console.log(r.ok ? (await r.json()).choices[0].message.content : r.status));`;
const running = (code) => ({ command: process.execPath, args: ['-e', code, '--'] });

/** `options` keep an inner scenario in the test's workspace. `variables` sets the runner's own until the test ends. */
const test = base.extend({
  options: ({ workspace }, use) => use({ rootDir: workspace.projectDir, program: running(ASK + TELL) }),
  variables: async ({ workspace: _openedFirst }, use) => {
    const before = { ...process.env };
    await use((env) => Object.assign(process.env, env));
    for (const name of Object.keys(process.env)) if (!(name in before)) delete process.env[name];
    Object.assign(process.env, before);
  },
});

const leftovers = ({ rootDir }) => fs.readdirSync(`${rootDir}/.e2e-runs`);

test('withScenario hands out the fixtures, and cleans up', async ({ options }) => {
  const seen = await withScenario(
    { ...options, provider: 'claude' },
    async ({ workspace, model, agent, cli }) => {
      model.when('hi').say('hello');
      model.when('write').call(tool.write('a.txt', 'made')).say('Done.');
      await agent.ask('write');
      return [workspace.file('a.txt').text(), (await cli.run()).stdout];
    },
  );

  expect(seen).toEqual(['made', 'hello\n']);
  expect(leftovers(options)).toEqual([]);
});

test('withScenario throws what the gateway found wrong, after the cause that came first', async ({
  options,
}) => {
  await expect(withScenario(options, ({ cli }) => cli.run())).rejects.toThrow('no rule matches');
  const { message } = await errorOf(
    withScenario({ ...options, keepOnFailure: true }, async ({ cli }) => {
      await cli.run();
      throw new Error('my own');
    }),
  );

  expect(message).toMatch(/^my own\n\nThe model got a request that no rule matches/);
  expect(leftovers(options)).toHaveLength(1);
});

test('withScenario says what it lacks', async ({ options, variables }) => {
  const cli = { command: 'no-such-cli', install: 'npm i mine' };
  const provider = defineProvider({ name: 'mine', protocol: 'anthropic', connect: () => ({}), cli });
  const skips = [];
  const skip = (reason) => skips.push(reason);

  await expect(withScenario(() => {})).rejects.toThrow('takes options and a function');
  await expect(withScenario({ rootDir: options.rootDir }, ({ cli }) => cli)).rejects.toThrow(
    'needs a program',
  );
  await expect(withScenario({ ...options, provider, skip }, ({ agent }) => agent)).rejects.toThrow(
    'cannot run here',
  );
  expect(skips).toEqual([expect.stringContaining('npm i mine')]);
  variables({ E2E_LLM: 'replay' });
  await expect(withScenario(options, () => {})).rejects.toThrow('needs a name');
});

for (const stored of ['url', 'key']) {
  test(`a later run is held to its own budget when its ${stored} is in a config file`, async ({
    options,
  }) => {
    const provider = defineProvider({
      name: 'filed',
      protocol: 'openai-chat',
      connect: ({ url, key }) => ({
        files: { 'own.json': stored === 'url' ? { url: `${url}/v1` } : { key } },
      }),
    });
    const program = running(`const { url, key } = require(process.env.HOME + '/own.json');
      Object.assign(process.env, url ? { OPENAI_BASE_URL: url } : { OPENAI_API_KEY: key }); ${ASK + TELL}`);

    await withTempProject(
      'budget',
      async ({ model }) => {
        model.when({}).say('ok', { usage: { input: 500, output: 500 } });
        expect((await runAgentsFleet({ provider })).tokens.totalTokens).toBe(1000);
        await expect(runAgentsFleet({ provider, tokenBudget: { total: 10 } })).rejects.toThrow(
          'used 1000 total tokens and its cap is 10',
        );
      },
      { ...options, program },
    );
  });
}

test('each provider of a matrix meets a fault, and the same provider only once', ({ options }) =>
  withTempProject(
    'faults',
    async ({ model }) => {
      model.when({}).fail({ status: 429 }).say('ok');
      const runs = await runAgentsFleetProviderMatrix({ providers: ['copilot', 'claude', 'claude'] });
      expect(runs.map(({ result }) => result.stdout)).toEqual(['429\n', '429\n', 'ok\n']);
    },
    options,
  ));

test('a live mode with no key runs what needs no model, and skips what does', async ({
  options,
  variables,
}) => {
  variables({ E2E_LLM: 'cloud', E2E_VENDOR: 'openai', OPENAI_API_KEY: '' });
  const printed = [];
  const run = (code) =>
    withTempProject(
      'keyless',
      async (project) => {
        project.model.when({}).say('from the script');
        printed.push((await project.run(...node(code))).stdout);
      },
      options,
    );

  await run('console.log("alone")');
  await expect(run(ASK + TELL)).rejects.toThrow('cannot run here: OPENAI_API_KEY is not set');

  expect(printed).toEqual(['alone\n', '400\n']);
});

test('runs with budgets of their own share the recording of their project', async ({
  options,
  variables,
  model,
}) => {
  model.when({}).reply(() => `answer ${model.requests.length}`);
  const run = () =>
    withTempProject(
      'own',
      async () => [
        (await runAgentsFleet({ tokenBudget: { total: 999 } })).stdout,
        (await runAgentsFleet({ tokenBudget: { total: 999 } })).stdout,
      ],
      options,
    );

  variables({ ...cloud('openai', model.url), E2E_LLM: 'record' });
  await run();
  variables({ E2E_LLM: 'replay' });

  expect(await run()).toEqual(['answer 1\n', 'answer 2\n']);
  expect(model.requests).toHaveLength(2);
});

test('a login reaches the program under test, and no other command', async ({ options, variables }) => {
  variables({ E2E_LLM: 'cloud', OWN_LOGIN: 'login-0123456789' });
  const auth = { variables: ['OWN_LOGIN'], fix: '' };
  const provider = defineProvider({ name: 'own', protocol: 'anthropic', connect: () => ({}), auth });
  const show = `console.log('login: ' + ('OWN_LOGIN' in process.env));`;
  const printed = [];

  const { message } = await errorOf(
    withScenario({ ...options, provider, program: running(show) }, async ({ cli, workspace, model }) => {
      model.when({}).say('from the script');
      printed.push((await cli.run()).stdout, (await workspace.run(...node(show + ASK + TELL))).stdout);
    }),
  );

  expect(printed).toEqual(['login: true\n', 'login: false\n400\n']);
  expect(message).toContain('runs on a login, which only `cli`, `agent` and services get');
});

test('a step of teardown that throws skips no other, and hides no earlier cause', async ({ options }) => {
  const scenario = await Scenario.open({ name: 'steps', rootDir: options.rootDir });
  const orphan = `const c = child_process.spawn(process.execPath, ['-e', '${STAY}'], { stdio: 'ignore' }); c.unref(); console.log(String(c.pid))`;
  const pid = Number((await scenario.workspace.run(...node(orphan))).stdout);
  await scenario.workspace.run(...node(ASK + TELL));
  const fail = (text) => () => Promise.reject(new Error(text));
  scenario.timeline.beforeEnd.push(fail('stuck'));
  const verdicts = [];

  const { problems } = await endScenario(scenario, {
    status: 'passed',
    reports: { attach: fail('disk full'), trace: (failed) => verdicts.push(failed) },
  });

  expect(problems).toEqual([
    expect.stringContaining('no rule matches'),
    'Could not wind a service down: stuck',
    'Could not attach: disk full',
  ]);
  expect([verdicts, isAlive(pid), leftovers(options)]).toEqual([[true], false, []]);
});

test('actions are on the timeline as masked data', async ({ _scenario: { timeline }, workspace }) => {
  await workspace.run('echo', ['hunter2-secret'], { cwd: '.' });
  workspace.secret('hunter2-secret');
  const terminal = await workspace.launch(...printing('up'));
  await terminal.waitFor(terminal.getByText(/up/));
  await terminal.press('Enter');
  await errorOf(() => expect(terminal).not.toShow(/up/, { timeout: 1 }));

  expect(timeline.actions).toMatchObject([
    { method: 'workspace.run', args: ['echo', ['**************'], { cwd: '.' }], program: 'echo' },
    { method: 'workspace.launch', args: printing('up') },
    { method: 'terminal.waitFor', args: ['getByText(/up/)'] },
    { method: 'terminal.press', args: ['Enter'], endedAt: expect.any(Number) },
    { method: 'expect.not.toShow', args: [/up/, { timeout: 1 }], error: expect.stringContaining('row 0') },
  ]);
  expect(JSON.stringify(timeline.actions)).not.toContain('hunter2');
});
