import { expect, test, tool } from 'fleetwright';
import { chat } from './support/programs.js';
import { SDKS } from './support/sdks.js';

const user = (content) => ({ role: 'user', content });
const assistant = (content, more) => ({ role: 'assistant', content, ...more });
const between = (answer) => ({ messages: [user('first'), answer, user('go')] });
const ROUTES = {
  anthropic: ['/v1/messages', { messages: [user('go')] }],
  'openai-chat': ['/v1/chat/completions', { messages: [user('go')] }],
  'openai-responses': ['/v1/responses', { input: 'go' }],
  gemini: ['/v1beta/models/m:streamGenerateContent?alt=sse', { contents: [{ parts: [{ text: 'go' }] }] }],
};
const post = (model, protocol, body, headers) =>
  fetch(model.url + ROUTES[protocol][0], {
    method: 'POST',
    headers,
    body: JSON.stringify({ model: 'm', stream: true, ...ROUTES[protocol][1], ...body }),
  });

async function readsOf(response) {
  const reads = [];
  try {
    for await (const bytes of response.body) reads.push(Buffer.from(bytes));
    return { reads, text: String(Buffer.concat(reads)), isWhole: true };
  } catch {
    return { reads, text: String(Buffer.concat(reads)), isWhole: false };
  }
}

const CODE_FIELDS = {
  anthropic: 'type',
  'openai-chat': 'code',
  'openai-responses': 'code',
  gemini: 'status',
};

for (const [protocol, field] of Object.entries(CODE_FIELDS)) {
  test(`${protocol} has the error's code, cuts after some text or inside a call, and comes in pieces`, async ({
    model,
  }) => {
    model.when('go').fail({ status: 429, code: 'spent' }).cut().say(['one ', 'two ', 'three']);
    model
      .when('call')
      .cut()
      .call(tool.named('save', { text: 'x'.repeat(40), end: 'here' }).anyway());
    model.when('split').say('日本語', { chunkBytes: 200 });
    const asking = (text) => JSON.parse(JSON.stringify(ROUTES[protocol][1]).replace('"go"', `"${text}"`));

    expect((await (await post(model, protocol)).json()).error[field]).toBe('spent');
    const cut = await readsOf(await post(model, protocol));
    const call = await readsOf(await post(model, protocol, asking('call')));

    expect(cut).toMatchObject({ isWhole: false, text: expect.stringContaining('"one "') });
    expect(cut.text).not.toContain('three');
    expect(call).toMatchObject({ isWhole: false, text: expect.stringContaining('save') });
    expect((await readsOf(await post(model, protocol))).text).toContain('three');
    expect(await SDKS[protocol].connect(model.url, 'any', true).ask('split')).toMatchObject({
      text: '日本語',
    });
    expect(await SDKS[protocol].connect(model.url, 'any', false).ask('split')).toMatchObject({
      text: '日本語',
    });
  });
}

test("Anthropic's errors of billing and of time have their own types", async ({ model }) => {
  model.when('go').fail({ status: 402, times: 1 }).fail({ status: 504 });
  const nextType = async () => (await (await post(model, 'anthropic')).json()).error.type;

  expect([await nextType(), await nextType()]).toEqual(['billing_error', 'timeout_error']);
});

test('a response has what versions 6 and 7 of the OpenAI SDK require', async ({ model }) => {
  model.when('go').call(tool.named('save', {}).anyway());

  const { text } = await readsOf(await post(model, 'openai-responses'));

  expect(text).toContain('"access_programs":null');
  expect(text).toMatch(/function_call_arguments\.done".*"name":"save"/);
});

test("a fault has the vendor's headers and body, and bad ones are refused at the call", async ({ model }) => {
  const headers = { 'Content-Type': 'text/html', 'x-ratelimit-reset': '6s' };
  const rule = model.when('go').fail({ status: 502, times: 1, headers, body: '<h1>Bad gateway</h1>' });
  rule.fail({ status: 429, body: { detail: 'later' } });

  const [page, json] = [await chat(model.url, 'go'), await chat(model.url, 'go')];

  expect(Object.fromEntries(page.headers)).toMatchObject({
    'content-type': 'text/html',
    'x-ratelimit-reset': '6s',
  });
  expect([await page.text(), await json.json()]).toEqual(['<h1>Bad gateway</h1>', { detail: 'later' }]);
  expect(() => rule.fail({ status: 400, headers: { a: 'b\r\nc: d' } })).toThrow('Invalid character');
  expect(() => rule.fail({ status: 400, code: 'x', body: {} })).toThrow(
    'put the code and the message into it',
  );
  expect(() => rule.say('x', { chunkBytes: 0 })).toThrow('a whole number from 1');
});

test('raw events meet only the first attempts, and bytes are read by themselves', async ({ model }) => {
  const bytes = Buffer.from('é');
  model
    .when('go')
    .raw(['data: ', bytes.subarray(0, 1), bytes.subarray(1)], { times: 2 })
    .say('Whole.');
  const ask = async () => readsOf(await post(model, 'openai-chat'));

  const [first, second, third] = [await ask(), await ask(), await ask()];

  expect(first.reads.at(-1)).toEqual(bytes.subarray(1));
  expect([first.text, second.text]).toEqual(['data: é', 'data: é']);
  expect(third.text).toContain('Whole.');
  expect(model.timeline.calls[0].responseBody).toBe('data: é');
});

test('a request has its time and its headers, with keys and secrets masked', async ({ model, workspace }) => {
  model.when('go').say('Done.');
  const note = `it is ${workspace.secret('hunter2-hunter2')}`;

  await post(model, 'anthropic', {}, { 'X-Client': 'acme', 'x-api-key': model.key, 'x-note': note });

  const [{ headers, receivedAt }] = model.requests;
  expect(headers).toMatchObject({
    'x-client': 'acme',
    'x-api-key': '***',
    'x-note': `it is ${'*'.repeat(15)}`,
  });
  expect(receivedAt / 1000).toBeCloseTo(Date.now() / 1000, -3);
});

const use = { type: 'tool_use', id: 'a', name: 'run', input: {} };
const result = user([{ type: 'tool_result', tool_use_id: 'a', content: '' }]);
const said = { type: 'text', text: 'Yes.' };
const contents = (...parts) => ({ contents: [{ role: 'model', parts }, { parts: [{ text: 'go' }] }] });
const REFUSED = [
  [
    'anthropic',
    between(assistant([said, { type: 'text', text: '' }])),
    'messages.1: text content blocks must be non-empty',
  ],
  ['anthropic', between(assistant('\n ')), 'non-whitespace text'],
  ['anthropic', between(assistant([])), 'non-empty content'],
  ['anthropic', between(assistant([{ type: 'thinking', thinking: 'Hm.' }, said])), 'must have its signature'],
  [
    'anthropic',
    { messages: [user('go'), assistant([use]), result, assistant([use]), result] },
    'a: tool_use ids must be unique',
  ],
  ['anthropic', { tools: [{ name: 'run' }, { name: 'run' }] }, 'run: tool names must be unique'],
  ['anthropic', { tools: [{ name: 'my.run' }] }, "tools.0: a tool's name"],
  ['openai-chat', between(assistant('Yes.', { tool_calls: [] })), 'must not be an empty array'],
  [
    'openai-chat',
    between(assistant(null, { tool_calls: [{ id: 'a', function: { name: '' } }] })),
    'must have a name',
  ],
  [
    'openai-responses',
    { input: [{ type: 'function_call', call_id: 'a', name: '' }] },
    'input.0: a tool call must have a name',
  ],
  ['openai-responses', { tools: [{ type: 'function', name: 'a/b' }] }, "a tool's name"],
  ['gemini', contents(), 'contents.0: contents.parts must not be empty'],
  ['gemini', contents({ functionCall: { args: {} } }), 'a functionCall must have a name'],
  ['gemini', contents({ functionResponse: { name: '' } }), 'a functionResponse must have a name'],
];

test('what a vendor refuses gets a 400 and fails the test, with the rule', async ({ model }) => {
  model.when({}, { optional: true }).say('Fine.').forever();

  for (const [protocol, body, rule] of REFUSED) {
    const response = await post(model, protocol, body);

    expect([response.status, await response.text()]).toEqual([400, expect.stringContaining(rule)]);
    expect(model.timeline.problems.splice(0)).toMatchObject([{ message: expect.stringContaining(rule) }]);
  }
});

test('what only looks like that is answered', async ({ model }) => {
  model.when({}).say('Fine.').forever();
  const sound = [
    ['anthropic', { messages: [user('go'), assistant('')] }],
    ['anthropic', { messages: [user('go'), assistant([use]), result] }],
    [
      'anthropic',
      between(
        assistant([{ type: 'thinking', thinking: '', signature: 'x' }, { type: 'text', text: '\n' }, said]),
      ),
    ],
    ['openai-chat', between(assistant('', { tool_calls: null }))],
    ['gemini', contents({ text: '' })],
  ];

  for (const [protocol, body] of sound) expect((await post(model, protocol, body)).status).toBe(200);
});
