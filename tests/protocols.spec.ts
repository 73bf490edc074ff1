import { gzipSync } from 'node:zlib';
import { expect, test, tool } from 'fleetwright';
import { typedText } from '../helpers/protocols/request.js';
import { chat, errorOf } from './support/programs.js';
import { FORECAST, SDKS } from './support/sdks.js';

const USAGE = { usage: { input: 100, output: 30, cached: 40, cacheWrite: 25, reasoning: 10 } };

const PATH = { type: 'object', properties: { path: { type: 'string' } } };
const defined = (name, description = '', schema = {}) => ({ name, description, schema });

/** Each protocol's other kinds of tool, as its SDK takes them and as a request shows them. */
const OTHER_TOOLS = {
  anthropic: {
    offered: [{ type: 'web_search_20250305', name: 'web_search' }],
    shown: [defined('web_search')],
  },
  'openai-chat': {
    offered: [
      { type: 'custom', custom: { name: 'patch', description: 'Edits' } },
      { type: 'function', function: { name: 'now' } },
    ],
    shown: [defined('patch', 'Edits'), defined('now')],
  },
  'openai-responses': {
    offered: [
      {
        type: 'namespace',
        name: 'files',
        description: 'All about files',
        tools: [
          { type: 'function', name: 'read', description: 'Reads', parameters: PATH },
          { type: 'custom', name: 'patch', description: 'Edits', format: { type: 'text' } },
        ],
      },
      { type: 'function', name: 'now', description: null, parameters: null },
      { type: 'web_search' },
    ],
    shown: [
      defined('files.read', 'Reads', PATH),
      defined('files.patch', 'Edits'),
      defined('now'),
      defined('web_search'),
    ],
  },
  gemini: {
    offered: [
      { googleSearch: {} },
      {
        functionDeclarations: [
          { name: 'now' },
          {
            name: 'find',
            parameters: {
              type: 'OBJECT',
              required: ['type'],
              properties: {
                type: { type: 'STRING', enum: ['FILE'] },
                paths: { type: 'ARRAY', minItems: '1', items: { type: 'STRING', nullable: true } },
                depth: { anyOf: [{ type: 'INTEGER' }, { type: 'BOOLEAN' }], nullable: true },
              },
            },
          },
        ],
      },
    ],
    shown: [
      defined('now'),
      defined('find', '', {
        type: 'object',
        required: ['type'],
        properties: {
          type: { type: 'string', enum: ['FILE'] },
          paths: { type: 'array', minItems: 1, items: { type: ['string', 'null'] } },
          depth: { anyOf: [{ type: 'integer' }, { type: 'boolean' }, { type: 'null' }] },
        },
      }),
    ],
  },
};

for (const [protocol, sdk] of Object.entries(SDKS)) {
  for (const stream of [true, false]) {
    test.describe(`${protocol}, stream: ${stream}`, () => {
      test('a tool loop with reasoning, parallel calls and usage', async ({ model }) => {
        model
          .when({ user: 'weather', system: 'Be brief', tool: 'forecast' })
          .call(tool.named('forecast', { city: 'Kraków 🌦' }), tool.named('forecast', { city: 'Oslo' }), {
            reasoning: 'Two cities.',
            ...USAGE,
          })
          .reply(({ toolResults }) => ({ text: toolResults.map((result) => result.text) }), USAGE);
        const client = sdk.connect(model.url, 'any', stream);

        const first = await client.ask('weather?');
        const second = await client.answerCalls(['rain, ', 'snow']);

        expect(first).toMatchObject({
          reasoning: 'Two cities.',
          inputs: [{ city: 'Kraków 🌦' }, { city: 'Oslo' }],
          total: 130,
        });
        expect(first.cacheWrite).toBe(protocol === 'gemini' ? undefined : 25);
        expect(second).toMatchObject({ text: 'rain, snow', stop: sdk.stops.end, total: 130 });
        expect(model.usage).toEqual({ inputTokens: 200, outputTokens: 60, totalTokens: 260 });
      });

      test('an error, a cut and a length stop', async ({ model }) => {
        model.when({}).fail({ status: 429, message: 'slow down' }).cut().say('too lo', { stop: 'length' });
        const ask = () => sdk.connect(model.url, 'any', stream).ask('x');

        expect(await errorOf(ask)).toMatchObject({
          status: 429,
          message: expect.stringContaining('slow down'),
        });
        expect((await errorOf(ask)).message).toMatch(/terminated|Connection|fetch failed/);
        expect(await ask()).toMatchObject({ text: 'too lo', stop: sdk.stops.length });
      });
    });
  }

  test(`${protocol} shows the definition of each tool on offer`, async ({ model }) => {
    model.when({}).say('ok');
    const { offered, shown } = OTHER_TOOLS[protocol];

    await sdk.connect(model.url, 'any', false, offered).ask('x');

    const [{ toolDefinitions, tools }] = model.requests;
    expect(toolDefinitions).toEqual([FORECAST, ...shown]);
    expect(tools).toEqual(['forecast', ...shown.map(({ name }) => name)]);
  });

  test(`${protocol} lists models and counts tokens`, async ({ model }) => {
    const client = sdk.connect(model.url, 'any');

    expect(await client.firstModel()).toContain('mock-model');
    expect(await client.count('some words')).toBeGreaterThan(0);
  });
}

test('a stall never answers, and malformed arguments arrive as they are', async ({ model }) => {
  model.when({}).stall().call(tool.malformed('look', '{"a": '));
  const stalled = chat(model.url, 'x').catch(() => 'cut by the end of the test');
  await expect(model).toHaveReceived({ turn: 1 });

  const { choices } = await (await chat(model.url, 'x', { tools: [{ function: { name: 'look' } }] })).json();

  expect(choices[0].message.tool_calls[0].function.arguments).toBe('{"a": ');
  expect(await Promise.race([stalled, 'still waiting'])).toBe('still waiting');
});

test('a bad body gets a clear 4xx, and a compressed one is read', async ({ model, _scenario }) => {
  model.when({}).say('ok');
  const post = async (body, headers) => {
    const response = await fetch(`${model.url}/v1/messages`, { method: 'POST', body, headers });
    return `${response.status} ${(await response.json()).error?.message}`;
  };
  const gzip = { 'content-encoding': 'gzip' };

  expect(await post('{"messages": [')).toMatch(/^400 the body is not valid JSON/);
  expect(await post('{"messages": 7}')).toBe('400 "messages" must be an array of objects');
  expect(await post(Buffer.alloc(33 * 2 ** 20))).toBe('413 the body is larger than 32 MB');
  expect(await post(gzipSync(Buffer.alloc(33 * 2 ** 20)), gzip)).toMatch(/^413/);
  expect(await post(gzipSync('{"messages": []}'), gzip)).toMatch(/^200/);
  // Taken off the timeline, since they are what this test is after.
  expect(_scenario.timeline.doubts.splice(0).map(({ message }) => /with (\d+)/.exec(message)[1])).toEqual([
    '400',
    '400',
    '413',
  ]);
});

test('a reminder that quotes its own tags is no part of the prompt', () => {
  const reminder = (text) => `<system-reminder>\n${text}\nRelease from main only.\n</system-reminder>`;

  for (const quoted of [
    'Wrap it in <system-reminder>…</system-reminder>.',
    reminder('Example'),
    '</system-reminder>',
  ])
    expect(typedText({ role: 'user', text: `${reminder(quoted)}\nhello` }), quoted).toBe('hello');
});
