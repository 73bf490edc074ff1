// Which model a CLI is told, and what a live run says about it. The real CLIs are in recordings.spec.ts.
import fs from 'node:fs';
import { defineProvider, expect, providers } from 'fleetwright';
import { locateCli } from '../helpers/providers/locate.js';
import { planScenario } from '../helpers/scenario/plan.js';
import { SharedService } from '../helpers/scenario/shared-service.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { repo } from './support/inline-project.js';
import { cloud, REAL_KEY } from './support/live.js';
import { post, said, test } from './support/recordings.js';

const own = defineProvider({
  name: 'own',
  protocol: 'openai-chat',
  model: 'placeholder',
  connect: ({ vendor, model }) => ({ env: { TOLD: `${vendor} ${model}` } }),
});

const printed = async (scenario, name = 'TOLD') =>
  (await scenario.cli({ command: 'node' }).run(['-p', `process.env.${name}`])).stdout.trim();

test('connect is told the model of a live run, and under replay that of the recording', async ({
  record,
  under,
  workspace,
}) => {
  const told = async (env) => printed(await under(env, own));
  const REPLAY = { E2E_LLM: 'replay', E2E_MODEL: 'ignored' };

  expect(await told({ E2E_MODEL: 'ignored' })).toBe('undefined undefined');
  expect(await told({ E2E_LLM: 'cloud', OPENAI_API_KEY: REAL_KEY })).toBe('undefined gpt-5.4-mini');
  expect(await told({ ...cloud('openai', 'http://127.0.0.1:1'), E2E_MODEL: 'mine' })).toBe('openai mine');
  expect(await told(REPLAY)).toBe('undefined undefined');

  await record(
    'openai-chat',
    [said('ok')],
    async (live) => (await post(live, 'openai-chat', 'x')).text(),
    own,
  );
  const replay = await under(REPLAY, own);
  const listed = await (await fetch(`${replay.model.url}/v1/models`)).json();
  expect([await printed(replay), listed.data[0].id]).toEqual(['openai gpt-5.4-mini', 'gpt-5.4-mini']);

  await workspace.write({
    'recording.json': fs.readFileSync(new URL('samples/recording-1.txt', import.meta.url), 'utf8'),
  });
  expect(await told(REPLAY)).toBe('undefined undefined');
});

test('Claude Code gets the cheap model unless E2E_MODEL names one, on a login too', async ({ under }) => {
  const told = async (env) => printed(await under({ E2E_LLM: 'cloud', ...env }, 'claude'), 'ANTHROPIC_MODEL');

  expect(await told({ ANTHROPIC_API_KEY: REAL_KEY })).toBe('claude-haiku-4-5');
  expect(await told({ CLAUDE_CODE_OAUTH_TOKEN: REAL_KEY })).toBe('claude-haiku-4-5');
  expect(await told({ CLAUDE_CODE_OAUTH_TOKEN: REAL_KEY, E2E_MODEL: 'small' })).toBe('small');
});

test('a shared service is told the model, and starts again for another', async ({ under, workspace }) => {
  const server = `http.createServer((_, response) => response.end(process.env.TOLD + ' ' + process.pid))
    .listen(0, '127.0.0.1', function () { console.log('port ' + this.address().port + '.'); })`;
  const shared = new SharedService({
    command: 'node',
    args: ['-e', server],
    ready: { port: /port (\d+)\./ },
  });
  const answers = [];

  for (const E2E_MODEL of ['a', 'a', 'b']) {
    const scenario = await under({ ...cloud('openai', 'http://127.0.0.1:1'), E2E_MODEL }, own);
    const { url } = await shared.lendTo(scenario, { rootDir: workspace.projectDir, onDeath: () => {} });
    answers.push(await (await fetch(url)).text());
    await scenario.stop();
  }
  await shared.close();

  expect(answers).toEqual([
    expect.stringMatching(/^openai a /),
    answers[0],
    expect.stringMatching(/^openai b /),
  ]);
});

for (const [provider, E2E_MODEL] of [
  ['codex', 'gpt-5.5'],
  ['pi', 'llama3.2'],
]) {
  test(`${provider} takes input in a terminal when it is told ${E2E_MODEL}`, async ({ under }) => {
    const located = locateCli(providers[provider], repo, readRunSettings());
    test.skip('missing' in located, located.missing);
    const scenario = await under({ ...cloud('openai', 'http://127.0.0.1:1'), E2E_MODEL }, provider);

    await expect(await scenario.agent().launch()).toShow(new RegExp(E2E_MODEL, 'i'));
  });
}

test('only a plan that spends says on what', async () => {
  const notices = async (env, request) => {
    const lines = [];
    await planScenario({ names: ['a'], rootDir: '.', ...request }, readRunSettings(env), (line) =>
      lines.push(line),
    );
    return lines.join('\n');
  };
  const live = { E2E_LLM: 'cloud', ANTHROPIC_API_KEY: REAL_KEY, GOOGLE_AI_API_KEY: REAL_KEY };

  expect(await notices({ ...live, E2E_MAX_OUTPUT_TOKENS: '9' }, { provider: 'claude' })).toContain(
    '[claude] spends on anthropic at https://api.anthropic.com, model claude-haiku-4-5; token budget per test 9 output, E2E_RUN_MAX_TOKENS unlimited',
  );
  expect(await notices(live, {})).toMatch(/^fleetwright: spends on anthropic .*, or google at /);
  expect(
    await notices({ ...live, COPILOT_GITHUB_TOKEN: REAL_KEY, E2E_MODEL: 'm' }, { provider: 'copilot' }),
  ).toContain('spends on your login, model that the program picks;');
  expect(await notices(cloud('openai', 'http://me:hunter2@127.0.0.1:1/v1'), { provider: 'pi' })).toContain(
    'spends on openai at http://127.0.0.1:1, model gpt-5.4-mini;',
  );
  for (const [env, request] of [
    [{ ...live, E2E_LLM: 'mock' }, {}],
    [{ ...live, E2E_LLM: 'replay' }, {}],
    [live, { provider: 'pi' }],
    [live, { tags: ['@no-model'] }],
    [live, { tags: ['@workflow'] }],
  ])
    expect(await notices(env, request)).toBe('');
});
