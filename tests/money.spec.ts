import { expect } from 'fleetwright';
import { planSpending } from '../helpers/evals/spending.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { priceOf } from '../helpers/tokens/prices.js';
import { config, spec } from './support/inline-project.js';
import { accessUnder, cloud, test } from './support/live.js';

// Claude Haiku 4.5 lists $1 for a million tokens in, $0.10 read from the cache, $1.25 written to it, and $5 out.
const HAIKU = 'claude-haiku-4-5';

const ASK = `(model, name) =>
  fetch(model.url + '/v1/messages', {
    method: 'POST',
    headers: { 'x-api-key': model.key },
    body: JSON.stringify({ model: name, max_tokens: 9, messages: [{ role: 'user', content: 'x' }] }),
  }).then((response) => response.json())`;
const ask = eval(ASK);

test('a call is priced by the model that answers it, with the cache at its own rates', async ({
  model,
  under,
}) => {
  model.when({}).say('ok', { usage: { input: 70_000, cached: 20_000, cacheWrite: 40_000, output: 1000 } });
  const live = await under({ ...cloud('anthropic', model.url), E2E_MODEL: HAIKU });
  expect(live.model.cost).toBe(0);

  await ask(live.model, 'a-placeholder');

  await expect.poll(() => live.model.cost).toBeCloseTo(0.01 + 0.002 + 0.05 + 0.005, 9);
});

test('one call to an unknown model leaves the test with no price', async ({ model }) => {
  model.when({}).say('ok', { usage: { input: 1000, output: 0 } });
  await ask(model, HAIKU);
  expect(model.cost).toBeCloseTo(0.001, 9);

  await ask(model, 'home-made');
  await ask(model, HAIKU);

  expect(model.cost).toBeUndefined();
});

test('a seller has its own prices, and an entry with no rate is no price', () => {
  const usage = { input: 1000, output: 0 };
  const at = (baseUrl, model, vendor) => priceOf({ model, vendor, baseUrl }, usage);

  expect(at('https://openrouter.ai/api/v1', 'anthropic/claude-haiku-4.5')).toBeCloseTo(0.001, 9);
  expect(at('https://api.openai.com/v1', HAIKU)).toBeUndefined();
  expect(at('https://openrouter.ai/api/v1', 'meta-llama/llama-3.3-70b-instruct:free')).toBeUndefined();
  expect(at(undefined, 'text-embedding-3-small', 'openai')).toBeGreaterThan(0);
  expect(at(undefined, 'models/gemini-flash-latest')).toBeGreaterThan(0);
  expect(priceOf({ model: HAIKU }, { input: 0, cached: 1000, output: 0 })).toBeCloseTo(0.0001, 9);
});

test('eval says what it spends on and has a cap, and a local model is free', async () => {
  const plan = async (more) => {
    const env = { E2E_LLM: 'cloud', ANTHROPIC_API_KEY: 'a-dummy-key', ...more };
    const [target] = (await accessUnder(env, 'claude')).targets;
    const { lines, variables } = planSpending([{ agent: 'claude', runs: 6, target }], readRunSettings(env));
    return [lines.join(), Number(variables.E2E_RUN_MAX_USD)];
  };

  expect(await plan()).toEqual([
    `claude spends on anthropic at https://api.anthropic.com, model ${HAIKU}: 6 runs, and the whole command stops at $5.00 (E2E_RUN_MAX_USD)`,
    5,
  ]);
  expect(await plan({ E2E_RUN_MAX_USD: '0.5' })).toEqual([expect.stringContaining('stops at $0.50'), 0.5]);
  await expect(plan({ E2E_MODEL: 'home-made' })).rejects.toThrow('a cap of $5.00 cannot be kept');
  expect((await plan({ E2E_MODEL: 'home-made', E2E_RUN_MAX_TOKENS: '9' }))[0]).toContain('stops at 9 tokens');
  expect((await plan({ E2E_MODEL: 'home-made', E2E_BASE_URL: 'http://127.0.0.1:1' }))[0]).toContain(
    'for nothing',
  );
});

test('a local model costs nothing, and runs under any cap in dollars', async ({ model, under }) => {
  model.when({}).say('ok');
  const local = await under({
    ...cloud('anthropic', model.url),
    E2E_API_KEY: '',
    E2E_MODEL: 'home-made',
    E2E_RUN_MAX_USD: '0',
  });

  await ask(local.model, 'm');

  expect([model.requests.length, local.model.cost]).toEqual([1, 0]);
});

test('a cap in dollars is read as people type it', () => {
  const read = (value) => readRunSettings({ E2E_RUN_MAX_USD: value }).runCapUsd;

  expect(['5', ' 0.50 ', '$2.5', '.25', '0', ''].map(read)).toEqual([5, 0.5, 2.5, 0.25, 0, undefined]);
  for (const value of ['0,50', '-1', 'five', '1e3'])
    expect(() => read(value)).toThrow(`E2E_RUN_MAX_USD is "${value}". Set it to an amount in dollars`);
});

for (const [title, env, message] of [
  ['on a model with no price', { E2E_MODEL: 'home-made' }, 'no price is known for the model "home-made"'],
  ['of nothing', { E2E_MODEL: HAIKU, E2E_RUN_MAX_USD: '0' }, 'its cap is $0.00'],
]) {
  test(`a cap in dollars ${title} stops a program before it spends`, async ({ model, under }) => {
    const { workspace } = await under({ ...cloud('anthropic', model.url), E2E_RUN_MAX_USD: '5', ...env });
    const script = `(${ASK})({ url: process.env.ANTHROPIC_BASE_URL, key: process.env.ANTHROPIC_API_KEY }, 'm')`;

    const error = await workspace.run('node', ['-e', script]).catch((error) => error);

    expect(error.code).toBe('token-budget-exceeded');
    expect(error.message).toContain(message);
    expect(model.requests).toEqual([]);
  });
}

test('a cap in dollars keeps a login from starting, and leaves a script alone', async ({ under }) => {
  const cap = { E2E_RUN_MAX_USD: '0' };
  const login = { E2E_LLM: 'cloud', CLAUDE_CODE_OAUTH_TOKEN: 'a-dummy-token' };
  const program = { command: process.execPath, args: ['-e', ''] };

  await expect((await under({ ...login, ...cap }, 'claude')).cli(program).run()).rejects.toThrow(
    'E2E_RUN_MAX_USD cannot be kept on a login',
  );
  const uncapped = await under(login, 'claude');
  await uncapped.cli(program).run();
  expect(uncapped.model.cost).toBeUndefined();

  const { model } = await under(cap);
  model.when({}).say('free');
  expect((await ask(model, 'home-made')).content[0].text).toBe('free');
});

test('the cap holds across workers, and the matrix shows what was spent', async ({
  inner,
  model,
  workspace,
}) => {
  model.when({}).say('ok', { usage: { input: 10_000, output: 4000 } });

  const { tests, output } = await inner.run(
    {
      'playwright.config.js': config(`
        reporter: [['json', { outputFile: 'report.json' }], [${JSON.stringify(inner.reporter)}]],
        projects: ['a', 'b', 'c'].map((name) => ({ name }))`),
      'a.spec.js': spec(`test('spends', ({ model }) => (${ASK})(model, 'm'));`),
    },
    { env: { ...cloud('anthropic', model.url), E2E_MODEL: HAIKU, E2E_RUN_MAX_USD: '0.05' } },
  );

  expect(tests.map(({ status }) => status)).toEqual(['passed', 'failed', 'failed']);
  expect(tests.map(({ annotations }) => annotations.cost)).toEqual(['$0.030000', '$0.030000', undefined]);
  expect(tests[2].error).toContain('the whole run has spent $0.06 and its cap is $0.05');
  expect(model.requests).toHaveLength(2);
  expect(output).toMatch(/^Scenario .* Cost$/m);
  expect(output).toMatch(/^Total +1\/1 \S+ 14,000 tok \$0\.03 .* \$0\.06$/m);
  await expect(workspace.file('test-results/matrix.json')).toHaveContent(/"cost": 0.06\b/);
});
