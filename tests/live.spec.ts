import dns from 'node:dns';
import { once } from 'node:events';
import http from 'node:http';
import { LLMock } from '@copilotkit/aimock';
import { expect, tool } from 'fleetwright';
import { readRunSettings } from '../helpers/settings/settings.js';
import { config, spec } from './support/inline-project.js';
import { accessUnder, cloud, REAL_KEY, test as base } from './support/live.js';
import { ASK, chat, node } from './support/programs.js';
import { SDKS } from './support/sdks.js';

const test = base.extend({
  aimock: async ({}, use) => {
    const aimock = new LLMock({ port: 0, host: '127.0.0.1' });
    await aimock.start();
    await use(aimock);
    await aimock.stop();
  },
  serve: async ({}, use) => {
    const server = http.createServer();
    await once(server.listen(0, '127.0.0.1'), 'listening');
    await use((handle) => `http://127.0.0.1:${server.on('request', handle).address().port}`);
    server.close().closeAllConnections();
  },
});

const post = ({ model }, body, signal) =>
  fetch(`${model.url}/v1/chat/completions`, {
    method: 'POST',
    headers: { authorization: `Bearer ${model.key}` },
    body: JSON.stringify({ model: 'm', messages: [{ role: 'user', content: 'x' }], ...body }),
    signal,
  });

for (const [protocol, sdk] of Object.entries(SDKS)) {
  for (const stream of [true, false]) {
    test(`${protocol} passes through to aimock and is metered, stream: ${stream}`, async ({
      aimock,
      under,
    }) => {
      const usage = {
        prompt_tokens: 100,
        completion_tokens: 30,
        input_tokens: 100,
        output_tokens: 30,
        promptTokenCount: 100,
        candidatesTokenCount: 30,
      };
      aimock.on(
        { userMessage: 'weather' },
        { toolCalls: [{ name: 'forecast', arguments: '{"city":"Oslo"}' }], usage },
      );
      const { model, timeline } = await under({ ...cloud(sdk.vendor, aimock.url), E2E_MODEL: 'chosen' });

      const answer = await sdk.connect(model.url, model.key, stream).ask('weather?');

      expect(answer.inputs).toEqual([{ city: 'Oslo' }]);
      expect(aimock.getLastRequest().body.model).toBe('chosen');
      await expect.poll(() => model.usage.totalTokens).toBe(130);
      expect(timeline.calls[0].reply.toolCalls).toMatchObject([
        { name: 'forecast', arguments: '{"city":"Oslo"}' },
      ]);
    });
  }

  test(`${protocol} counts cached and reasoning tokens once when passed through`, async ({
    model: upstream,
    under,
  }) => {
    upstream
      .when({})
      .say('hi', { reasoning: 'hm', usage: { input: 100, output: 30, cached: 40, reasoning: 10 } });
    const { model } = await under(cloud(sdk.vendor, upstream.url));

    await sdk.connect(model.url, model.key, true).ask('x');

    await expect.poll(() => model.usage).toEqual({ inputTokens: 100, outputTokens: 30, totalTokens: 130 });
  });
}

test('a stream is not buffered, and hanging up cancels the upstream call', async ({
  model: upstream,
  under,
}) => {
  const gate = upstream.gate();
  upstream.when({}).say(['early', gate, 'late']);
  const scenario = await under(cloud('openai', upstream.url));
  const hangUp = new AbortController();

  const response = await post(scenario, { stream: true }, hangUp.signal);
  const { value } = await response.body.pipeThrough(new TextDecoderStream()).getReader().read();
  hangUp.abort();

  expect(value).toContain('early');
  await gate.abandoned();
  await expect.poll(() => scenario.model.usage.totalTokens).toBeGreaterThan(0);
});

test('the real key goes only upstream, and errors keep their status and headers', async ({
  serve,
  under,
}) => {
  const seen = [];
  const url = serve(({ url: path, headers }, response) => {
    seen.push([path, headers.authorization]);
    response.writeHead(529, { 'retry-after': '7' }).end(`busy, ${headers.authorization}`);
  });
  const scenario = await under(cloud('openai', `${url}/compatible/v1/`));

  const stranger = await chat(scenario.model.url, 'x');
  const { stdout } = await scenario.workspace.run(
    ...node(
      `${ASK} ask('x').then(async (r) => console.log(Buffer.from(JSON.stringify([r.status, r.headers.get('retry-after'), await r.text(), process.env])).toString('hex')))`,
    ),
  );
  // No mask covers this spelling.
  const got = Buffer.from(stdout.trim(), 'hex').toString();

  expect(stranger.status).toBe(401);
  expect(seen).toEqual([['/compatible/v1/chat/completions', `Bearer ${REAL_KEY}`]]);
  expect(got).toMatch(/^\[529,"7","busy, Bearer \*+"/);
  expect(got).not.toContain(REAL_KEY);
});

/** As it has on macOS. Gives the way back. */
function giveLocalhostTwoAddresses() {
  const { lookup } = dns;
  const addresses = [
    { address: '127.0.0.1', family: 4 },
    { address: '::1', family: 6 },
  ];
  dns.lookup = (host, options, done) =>
    host === 'localhost' ? process.nextTick(done, null, addresses) : lookup(host, options, done);
  return () => (dns.lookup = lookup);
}

test('an upstream with two addresses that both refuse is named with the causes', async ({ under }) => {
  const scenario = await under(cloud('openai', 'http://localhost:1'));
  const restore = giveLocalhostTwoAddresses();

  const response = await post(scenario, { messages: [{ role: 'user', content: 'x' }] }).finally(restore);

  expect(await response.text()).toMatch(/reach http:..localhost:1: .*ECONNREFUSED 127\.0\.0\.1:1, .*::1:1/);
});

test('a test says why it cannot go live', async ({ serve }) => {
  const host = serve((_request, response) => response.end('{"models":[{"name":"small:latest"}]}')).replace(
    'http://',
    '',
  );
  const reason = async (env, provider) => (await accessUnder(env, provider)).reason;

  expect(await reason({ E2E_LLM: ' Cloud ', E2E_PROVIDER: 'openai' }, 'pi')).toBe(
    'OPENAI_API_KEY is not set.',
  );
  expect(await reason(cloud('google', 'http://127.0.0.1:1'), 'claude')).toContain(
    'claude speaks anthropic, and E2E_VENDOR=google',
  );
  expect(await reason(cloud('google', 'http://127.0.0.1:1'), 'copilot')).toContain(
    'speaks openai-chat or anthropic',
  );
  expect(await reason({ E2E_LLM: 'cloud', ANTHROPIC_API_KEY: REAL_KEY }, 'pi')).toBe(
    'OPENAI_API_KEY is not set.',
  );
  expect(await reason({ E2E_LLM: 'ollama', OLLAMA_HOST: host }, 'pi')).toContain(
    'Run `ollama pull llama3.2`',
  );
  expect(await reason({ E2E_LLM: 'ollama', OLLAMA_HOST: '127.0.0.1:1' }, 'pi')).toContain(
    'not reachable at http://127.0.0.1:1',
  );
  expect(() => readRunSettings({ E2E_LLM: 'cloud', E2E_PROVIDER: 'opnai' })).toThrow(
    'one of anthropic, openai, google',
  );
  expect(
    await accessUnder({ E2E_LLM: 'ollama', OLLAMA_HOST: host, OLLAMA_MODEL: 'small' }, 'claude'),
  ).toMatchObject({ kind: 'live' });
});

test('a real CLI works through an Ollama-shaped server', async ({ aimock, under }) => {
  aimock.on({ hasToolResult: true }, { content: 'Done.' });
  aimock.on(
    { userMessage: 'touch' },
    { toolCalls: [{ name: 'bash', arguments: '{"command":"touch made.txt"}' }] },
  );
  const [{ name }] = (await (await fetch(`${aimock.url}/api/tags`)).json()).models;
  const scenario = await under({ E2E_LLM: 'ollama', OLLAMA_HOST: aimock.url, OLLAMA_MODEL: name }, 'pi');
  scenario.model.when({}).call(tool.shell('touch scripted.txt'));

  await scenario.agent().ask('touch a file');

  await expect(scenario.workspace.file('made.txt')).toExist();
  await expect(scenario.workspace.file('scripted.txt')).not.toExist();
  expect(aimock.getLastRequest().body.model).toBe(name);
  expect(scenario.model.requests[0].model).toBe(name);
});

test('a budget for the whole run holds across workers', async ({ inner, model }) => {
  model.when({}).say('ok', { usage: { input: 100, output: 30 } });

  const { tests, output } = await inner.run(
    {
      'playwright.config.js': config(
        `projects: ['a', 'b', 'c', 'd'].map((name) => ({ name, use: { tokenBudget: { total: 900 } } }))`,
      ),
      'a.spec.js': spec(
        `test.use({ tokenBudget: { total: 800 } });
        test('spends', ({ workspace }) => workspace.run('node', ['-e', ${JSON.stringify(`${ASK} ask('x')`)}]));`,
      ),
    },
    { env: { ...cloud('openai', model.url), E2E_RUN_MAX_TOKENS: '200' } },
  );

  expect(new Set(tests.map((entry) => entry.attempts[0].workerIndex)).size).toBe(4);
  expect(tests.map((entry) => entry.status)).toEqual(['passed', 'failed', 'failed', 'failed']);
  expect(tests[3].error).toContain(
    'token-budget-exceeded: the whole run used 260 total tokens and its cap is 200',
  );
  expect(model.requests).toHaveLength(2);
  expect(output.match(/\[\w\] spends on openai .* per test 900 total, E2E_RUN_MAX_TOKENS 200/g)).toHaveLength(
    4,
  );
});
