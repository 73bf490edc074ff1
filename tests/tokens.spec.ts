import { expect, test } from 'fleetwright';
import { readRunSettings } from '../helpers/settings/settings.js';
import { resolveBudget } from '../helpers/tokens/budget.js';
import { config, spec, test as inline } from './support/inline-project.js';
import { ASK, errorOf, node } from './support/programs.js';

const counts = (input, output) => ({ inputTokens: input, outputTokens: output });
const writeResult = (text) => `fs.writeFileSync(process.env.E2E_USAGE_FILE, ${JSON.stringify(text)});`;
const writeSession = (id, usage) => `
  fs.mkdirSync(process.env.FLEET_HOME + '/sessions', { recursive: true });
  fs.writeFileSync(process.env.FLEET_HOME + '/sessions/${id}.json', '${JSON.stringify({ id, usage })}');`;
const ASK_ONCE = `${ASK} ask('hi');`;

test('usage comes from the result file, else sessions, else the gateway', async ({ workspace, model }) => {
  model.when({}).say('hello', { usage: { input: 5, output: 6 } });
  const tokensOf = async (code) => (await workspace.run(...node(code))).tokens;

  expect(
    await tokensOf(ASK_ONCE + writeSession('a', counts(3, 4)) + writeResult(JSON.stringify(counts(1, 2)))),
  ).toEqual({ ...counts(1, 2), totalTokens: 3, usageSource: 'e2e-result-file' });
  expect(
    await tokensOf(ASK_ONCE + writeSession('a', counts(13, 24)) + writeSession('b', counts(100, 0))),
  ).toEqual({ ...counts(110, 20), totalTokens: 130, usageSource: 'session-file' });
  expect(await tokensOf(ASK_ONCE)).toEqual({ ...counts(5, 6), totalTokens: 11, usageSource: 'gateway' });
  expect(await tokensOf('0')).toEqual({ ...counts(0, 0), totalTokens: 0, usageSource: 'none' });
});

test('a malformed usage file is an error, never zero', async ({ workspace }) => {
  const texts = ['', '{"inputTokens":', '{"inputTokens":1}', JSON.stringify(counts(-1, 2))];
  for (const code of [...texts.map(writeResult), writeSession('a', counts('1', 2))]) {
    const error = await errorOf(workspace.run(...node(code)));
    expect(error.code).toBe('usage-file-malformed');
    expect(error.message).toMatch(/\.json (holds|is empty).*Have the program write/);
  }
  expect((await workspace.run(...node('0'))).tokens.usageSource).toBe('none');
});

test.describe('with a budget of 100', () => {
  test.use({ tokenBudget: { total: 100 } });

  test('runs add up, the cap itself is allowed, and a caught error is final', async ({ workspace }) => {
    const spend = (tokens) => workspace.run(...node(writeResult(JSON.stringify(counts(tokens, 0)))));
    await spend(60);
    await spend(40);
    const error = await errorOf(spend(1));

    expect(error.code).toBe('token-budget-exceeded');
    expect(error.message).toContain(
      'used 101 total tokens and its cap is 100 (usage source: e2e-result-file)',
    );
    expect((await workspace.run(...node('0'))).exitCode).toBe(0);
  });

  test("a program that under-reports is held to the gateway's count", async ({ workspace, model }) => {
    model.when({}).say('hello', { usage: { input: 200, output: 1 } });
    const error = await errorOf(workspace.run(...node(ASK_ONCE + writeResult(JSON.stringify(counts(1, 1))))));
    expect(error.message).toContain('used 201 total tokens and its cap is 100 (usage source: gateway)');
  });

  test('a program that ignores the refusal is stopped', async ({ workspace, model }) => {
    model.when({}).say('more', { usage: { input: 60, output: 0 } });
    const error = await errorOf(
      workspace.run(...node(`${ASK} (async () => { for (;;) await ask('hi'); })();`)),
    );
    expect(error.code).toBe('token-budget-exceeded');
    expect(model.usage.totalTokens).toBe(120);
  });
});

inline(
  'an agent that calls tools for ever is stopped within one request of its cap',
  { tag: '@slow' },
  async ({ inner }) => {
    const { tests, output } = await inner.run({
      'playwright.config.js': config(
        `projects: providerProjects(['claude', 'copilot']), expect: { timeout: 20_000 }, use: { tokenBudget: { total: 250 } }`,
      ),
      'loop.spec.js': spec(`
      test.beforeEach(({ model, workspace }) => {
        model.when({}).call(tool.read('a.txt'), { usage: { input: 90, output: 10 } }).forever();
        return workspace.write({ 'a.txt': 'a' });
      });
      test('headless', ({ agent }) => agent.ask('loop'));
      test('interactive', async ({ agent }) => {
        const terminal = await agent.launch();
        await terminal.submit('loop');
        await expect(terminal).toHaveExited({ signal: 'SIGKILL' });
      });`),
    });

    expect(tests).toHaveLength(4);
    for (const { error, annotations, attempts } of tests) {
      expect(attempts[0].errors).toHaveLength(1);
      expect(error).toContain('token-budget-exceeded: the test used 300 total tokens and its cap is 250');
      expect(JSON.parse(annotations.tokens)).toEqual({ ...counts(270, 30), totalTokens: 300 });
      expect(annotations).toMatchObject({ 'usage source': 'gateway', budget: '250 total' });
    }
    expect(output).toContain(
      'headless [claude]: failed, timeout 30s, budget 250 total, tokens 300 (gateway)',
    );
  },
);

inline('what no run could throw fails the test at its end', async ({ inner }) => {
  const { byTitle } = await inner.run(
    {
      'late-costs.spec.ts': spec(`
        test('fetch', async ({ model }) => {
          model.when({}).say('hello', { usage: { input: 9, output: 9 } });
          const body = JSON.stringify({ model: 'm', messages: [{ role: 'user', content: 'hi' }] });
          await fetch(model.url + '/v1/chat/completions', { method: 'POST', body });
        });
        test('terminal', async ({ workspace }) => {
          const terminal = await workspace.launch(process.execPath, ['-e', ${JSON.stringify(writeResult('oops'))}]);
          await expect(terminal).toHaveExited({ exitCode: 0 });
        });`),
    },
    { env: { AGENTS_FLEET_E2E_LATE_COSTS_MAX_TOTAL_TOKENS: '10' } },
  );
  expect(byTitle.fetch.error).toContain('raise AGENTS_FLEET_E2E_LATE_COSTS_MAX_TOTAL_TOKENS');
  expect(byTitle.terminal.error).toContain('usage-file-malformed');
});

test('the most specific cap wins, and the lower of the global one and the option', () => {
  const capWith = (variables, total) => {
    const env = Object.entries(variables).map(([scope, cap]) => [
      `AGENTS_FLEET_E2E_${scope}MAX_TOTAL_TOKENS`,
      cap,
    ]);
    const request = { names: ['no-hang'], provider: 'copilot', tokenBudget: { total } };
    return resolveBudget(request, readRunSettings(Object.fromEntries(env)))[0]?.tokens;
  };
  expect(capWith({ NO_HANG_COPILOT_: '50,000', NO_HANG_: '2', '': '1' }, 1)).toBe(50_000);
  expect(capWith({ NO_HANG_CLAUDE_: '3', NO_HANG_: '50_000', '': '1' }, 1)).toBe(50_000);
  expect([capWith({ '': '5' }, 9), capWith({ '': '9' }, 5), capWith({ '': '0' })]).toEqual([5, 5, 0]);
  expect(capWith({ '': ' ' })).toBeUndefined();
  expect(() => capWith({}, -1)).toThrow('tokenBudget is {"total":-1}');
});

test('a bad number or mode is refused by the name of its variable', () => {
  for (const value of ['50k', '-1', '1.5', '1e3', '5,0']) {
    expect(() => readRunSettings({ AGENTS_FLEET_E2E_MAX_INPUT_TOKENS: value })).toThrow(
      `AGENTS_FLEET_E2E_MAX_INPUT_TOKENS is "${value}"`,
    );
  }
  expect(readRunSettings({ E2E_LLM: ' Cloud ' }).mode).toBe('cloud');
  expect(() => readRunSettings({ E2E_LLM: 'clod' })).toThrow('mock, ollama, cloud, record, replay');
});
