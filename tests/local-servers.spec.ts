import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { expect } from 'fleetwright';
import { judge } from '../helpers/judge/judge.js';
import { locateCli } from '../helpers/providers/locate.js';
import { Trials } from '../helpers/scenario/trials.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { repo } from './support/inline-project.js';
import { accessUnder, test as base } from './support/live.js';
import { post, said } from './support/recordings.js';

const CONTEXT = 1000;
const LOOK = { type: 'function', function: { name: 'look', parameters: { type: 'object' } } };

/** The routes of Ollama 0.24. Its model has a token for each character, and it drops the oldest messages. */
const ollama = ({ most = 64_000, renders = true } = {}) => ({
  '/api/tags': () => ({ models: [{ name: 'small:latest' }] }),
  '/api/ps': () => ({ models: [{ name: 'small:latest', context_length: CONTEXT }] }),
  '/api/show': () => ({ model_info: { 'general.architecture': 'llama', 'llama.context_length': most } }),
  '/api/chat': ({ messages, tools }) => {
    const whole = JSON.stringify([messages.map(({ content }) => content), tools]);
    return renders ? { _debug_info: { rendered_template: whole.slice(-CONTEXT) } } : {};
  },
});

const llamaCpp = (supports_tools = true) => ({
  '/props': () => ({ model_alias: 'served', chat_template_caps: { supports_tools } }),
});

/** `serve(routes)` gives the variables for a server, and the bodies that have reached its model. */
const test = base.extend({
  serve: async ({}, use) => {
    const server = http.createServer();
    await once(server.listen(0, '127.0.0.1'), 'listening');
    await use((routes) => {
      const asked = [];
      server.on('request', async (request, response) => {
        const body = JSON.parse((await text(request)) || '{}');
        if (routes['/props']) response.setHeader('server', 'llama.cpp');
        else if (request.url === '/') return response.end('Ollama is running');
        if (routes[request.url]) return response.end(JSON.stringify(routes[request.url](body)));
        if (!request.url.startsWith('/v1/')) return response.writeHead(404).end();
        asked.push(body);
        response.end(said('Fine.'));
      });
      return { asked, env: { E2E_LLM: 'cloud', E2E_BASE_URL: `http://127.0.0.1:${server.address().port}` } };
    });
    server.close().closeAllConnections();
  },
});

const problemsOf = ({ timeline }) => timeline.openProblems().join('\n');

for (const [title, options, length, fix] of [
  [
    'by its own count',
    {},
    1500,
    'more than that. Start the server with a larger one: OLLAMA_CONTEXT_LENGTH=2048',
  ],
  ['by an estimate, on an old version', { renders: false }, 8000, 'about 2,000. Start the server'],
  ['and no setting can help', { most: CONTEXT }, 8000, 'about 2,000. This model takes at most 1,000'],
]) {
  test(`a request is stopped that Ollama would cut ${title}`, async ({ serve, under }) => {
    const { env, asked } = serve(ollama(options));
    const scenario = await under({ E2E_LLM: 'ollama', OLLAMA_HOST: env.E2E_BASE_URL, OLLAMA_MODEL: 'small' });

    expect((await post(scenario, 'openai-chat', 'x'.repeat(500))).status).toBe(200);
    expect(problemsOf(scenario)).toBe('');
    expect((await post(scenario, 'anthropic', 'x'.repeat(length))).status).toBe(400);

    expect(problemsOf(scenario)).toContain(
      `The context of small holds 1,000 tokens, and the request has ${fix}`,
    );
    expect(asked).toHaveLength(1);
  });
}

test("a model in Ollama's cloud is not asked twice", async ({ serve, under }) => {
  const rendered = [];
  const { env, asked } = serve({
    '/api/tags': () => ({ models: [{ name: 'big:120b-cloud' }] }),
    '/api/chat': (body) => rendered.push(body),
  });

  await post(await under({ ...env, E2E_MODEL: 'big:120b-cloud' }), 'openai-chat', 'hi');

  expect([asked.length, rendered.length]).toEqual([1, 0]);
});

for (const [name, routes] of Object.entries({ Ollama: ollama(), 'llama.cpp': llamaCpp() })) {
  test(`a tool that ${name} would lose stops the request`, async ({ serve, under }) => {
    const { env, asked } = serve(routes);
    const scenario = await under({ ...env, E2E_MODEL: 'small' });
    const look = { type: 'function', name: 'look' };

    await post(scenario, 'openai-responses', 'hi', { tools: [look] });
    await post(scenario, 'openai-responses', 'hi', {
      tools: [{ type: 'namespace', name: 'mcp__tix', tools: [look] }],
    });

    expect(problemsOf(scenario)).toContain(
      `${name} takes only plain functions as tools, and would lose mcp__tix (namespace)`,
    );
    expect(asked.map(({ tools }) => tools)).toEqual([[look]]);
  });
}

for (const [title, more] of Object.entries({ itself: {}, "a vendor's model": { E2E_VENDOR: 'openai' } })) {
  test(`llama.cpp with no place for tools is an error, under the name of ${title}`, async ({
    serve,
    under,
  }) => {
    const scenario = await under({ ...serve(llamaCpp(false)).env, ...more });

    expect((await post(scenario, 'openai-chat', 'hi')).status).toBe(200);
    expect((await post(scenario, 'openai-chat', 'hi', { tools: [LOOK] })).status).toBe(400);

    expect(problemsOf(scenario)).toContain('llama.cpp would drop every tool');
  });
}

test('one local server serves each CLI in its own protocol, under its own name and for nothing', async ({
  serve,
}) => {
  const { env } = serve(llamaCpp());

  for (const agent of ['claude', 'codex', 'pi'])
    expect(await accessUnder({ ...env, OPENAI_API_KEY: 'sk-for-openai-alone' }, agent)).toMatchObject({
      targets: [{ server: 'llama.cpp', model: 'served', key: undefined }],
    });
  expect((await accessUnder(env, 'gemini')).reason).toContain(
    'gemini speaks gemini, and llama.cpp takes only',
  );
  expect(() => readRunSettings({ E2E_LLM: 'cloud', E2E_BASE_URL: 'https://api.example.com' })).toThrow(
    'without E2E_VENDOR',
  );
});

test('Ollama needs the name of a model that it has', async ({ serve }) => {
  const { env } = serve(ollama());

  expect((await accessUnder(env, 'pi')).reason).toContain('Set E2E_MODEL to one of: small:latest');
  expect((await accessUnder({ ...env, E2E_MODEL: 'big' }, 'pi')).reason).toContain('Run `ollama pull big`');
  expect(readRunSettings({ E2E_LLM: 'ollama', OLLAMA_HOST: '0.0.0.0' }).ollama.host).toBe(
    'http://127.0.0.1:11434',
  );
});

test('the token of a server that is not ready is not taken for a login', async ({ serve }) => {
  const { E2E_BASE_URL: ANTHROPIC_BASE_URL } = serve(ollama()).env;
  const env = { E2E_LLM: 'cloud', E2E_MODEL: 'big', ANTHROPIC_BASE_URL, ANTHROPIC_AUTH_TOKEN: 'its-token' };

  expect(await accessUnder(env, 'claude')).toMatchObject({
    kind: 'skip',
    reason: expect.stringContaining('Run `ollama pull big`'),
  });
});

test('the judge is held to a verdict, and trials take turns', async ({ serve, under }) => {
  const { env, asked } = serve(llamaCpp());
  const scenario = await under(env, 'claude');
  await post(scenario, 'anthropic', 'hi');
  const order = [];
  const show = async (title) => {
    order.push('start');
    order.push(await Promise.resolve('end'));
    return { status: 'passed', reason: title };
  };

  await judge(scenario.home, 'It greets.', []);
  await new Trials(scenario, { show, needTime() {} }).series({ label: 'trial', count: 2 }, () => {});

  expect(asked[1]).toMatchObject({ temperature: 0, response_format: { type: 'json_schema' } });
  expect(order).toEqual(['start', 'end', 'start', 'end']);
});

test(
  'Claude Code and Codex send a local server plain functions alone',
  { tag: '@slow' },
  async ({ serve, under }) => {
    const { env } = serve(llamaCpp());

    for (const name of ['claude', 'codex']) {
      const scenario = await under(env, name);
      test.skip('missing' in locateCli(scenario.provider, repo, readRunSettings()), `it needs ${name}`);
      await (await scenario.agent().launch()).submit('hi');
      await expect
        .poll(() => scenario.timeline.calls.some(({ side, endedAt }) => !side && endedAt))
        .toBe(true);

      expect(problemsOf(scenario)).toBe('');
      expect(scenario.model.requests[0].tools).not.toContain('ToolSearch');
      await scenario.stop();
    }
  },
);

test('a local server gets all system text at the start, and the limit by its older name', async ({
  serve,
  under,
}) => {
  const { env, asked } = serve(ollama());
  const scenario = await under({ ...env, E2E_MODEL: 'small' });
  const user = { role: 'user', content: 'hi' };
  const late = (role) => [user, { role, content: [{ type: 'text', text: 'late' }] }];

  await post(scenario, 'anthropic', '', { messages: late('system') });
  await post(scenario, 'openai-responses', '', { input: late('developer') });
  await post(scenario, 'openai-chat', '', { messages: late('developer'), max_completion_tokens: 7 });

  expect(asked).toMatchObject([
    { system: 's\nlate', messages: [user] },
    { instructions: 's\nlate', input: [user] },
    { messages: [{ role: 'system', content: 'late' }, user], max_tokens: 7 },
  ]);
});
