// What the official SDKs send beyond a plain conversation, against the script.
import { expect, test, tool } from 'fleetwright';
import { CODECS } from '../helpers/protocols/codecs.js';
import { errorOf, takeDoubts } from './support/programs.js';
import { sdksOf } from './support/sdks.js';

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const offering = (name) => [{ type: 'function', name }];
const outputFor = ({ call_id }, output) => ({ type: 'function_call_output', call_id, output });

const STREAMED = {
  respond: (responses, params) => responses.stream(params).finalResponse(),
  complete: (completions, params) => completions.stream(params).finalChatCompletion(),
  message: (messages, params) => messages.stream(params).finalMessage(),
  generate: (models, params) => models.generateContentStream(params),
};
const create = (resource, params) => resource.create(params);
const WHOLE = {
  respond: create,
  complete: create,
  message: create,
  generate: async (models, params) => [await models.generateContent(params)],
};

for (const [stream, ways] of [
  [true, STREAMED],
  [false, WHOLE],
]) {
  test(`a chain goes on through stored responses and their items, stream: ${stream}`, async ({ model }) => {
    model
      .when({ user: 'stock' })
      .call(tool.named('count'))
      .call(tool.named('count'))
      .reply(({ toolResults }) => toolResults.map(({ text }) => text).join('+'));
    const { responses } = sdksOf(model).openai;
    const send = (more) => {
      const params = { model: 'm', tools: offering('count'), ...more };
      return ways.respond(responses, params);
    };
    const next = ({ id, output }, text) =>
      send({ previous_response_id: id, input: [outputFor(output[0], text)] });

    const first = await send({ input: 'the stock', instructions: 'Only once' });
    const second = await next(first, '4');
    const [third, branch] = [await next(second, '5'), await next(second, '6')];
    const referred = await send({
      input: [
        ...[
          user('the stock'),
          { type: 'item_reference', id: first.output[0].id },
          outputFor(first.output[0], '7'),
        ],
        ...[{ id: second.output[0].id }, outputFor(second.output[0], '8')],
      ],
    });

    expect([third, branch, referred].map(({ output }) => output[0].content[0].text)).toEqual([
      '4+5',
      '4+6',
      '7+8',
    ]);
    expect(model.requests[2]).toMatchObject({ user: 'the stock', turn: 3, system: '' });
    expect(model.requests[2].body.input).toHaveLength(1);
    expect(await responses.retrieve(third.id)).toMatchObject({
      output_text: '4+5',
      previous_response_id: second.id,
    });
    const types = [];
    for await (const item of responses.inputItems.list(second.id, { limit: 2 })) types.push(item.type);
    expect(types).toEqual(['function_call_output', 'function_call', 'message']);
  });

  test(`n and candidateCount give that many choices, stream: ${stream}`, async ({ model }) => {
    model.when({}).reply(() => ({ text: ['Fix ', 'it'], calls: [tool.named('go', { a: 1 }).anyway()] }));
    const { openai, google } = sdksOf(model);
    const params = { model: 'm', n: 3, messages: [user('x')] };
    const asked = { model: 'm', contents: 'x', config: { candidateCount: 2 } };

    const { completions } = openai.chat;
    const { choices } = await ways.complete(completions, params);
    const texts = [];
    const chunks = await ways.generate(google.models, asked);
    for await (const { candidates } of chunks)
      for (const { index, content } of candidates)
        texts[index] = (texts[index] ?? '') + (content.parts[0].text ?? '');

    const message = { content: 'Fix it', tool_calls: [{ function: { name: 'go', arguments: '{"a":1}' } }] };
    expect(choices).toMatchObject(
      [0, 1, 2].map((index) => ({ index, message, finish_reason: 'tool_calls' })),
    );
    expect(texts).toEqual(['Fix it', 'Fix it']);
    expect(model.usage.outputTokens).toBe(5 * 4);
    await expect(completions.create({ ...params, n: 0 })).rejects.toThrow('"n" must be a whole number');
    expect(takeDoubts(model)).toHaveLength(1);
  });

  test(`the built-in shell and apply_patch are tools like any other, stream: ${stream}`, async ({
    model,
  }) => {
    const [action, operation] = [{ commands: ['ls', 'false'] }, { type: 'delete_file', path: 'a.txt' }];
    model.when({}).call(tool.named('shell', action), tool.named('apply_patch', operation)).say('Done.');
    const { responses } = sdksOf(model).openai;
    const send = (input) => {
      const params = { model: 'm', input, tools: [{ type: 'shell' }, { type: 'apply_patch' }] };
      return ways.respond(responses, params);
    };
    const ran = (stdout, stderr, exit_code) => ({ stdout, stderr, outcome: { type: 'exit', exit_code } });

    const { output } = await send('tidy');
    const [shell, patch] = output.map(({ call_id }) => call_id);
    const last = await send([
      user('tidy'),
      ...output,
      { type: 'shell_call_output', call_id: shell, output: [ran('a.txt', '', 0), ran('', 'no', 2)] },
      { type: 'apply_patch_call_output', call_id: patch, status: 'completed', output: 'Deleted' },
    ]);

    expect(output).toMatchObject([
      { type: 'shell_call', action },
      { type: 'apply_patch_call', operation },
    ]);
    expect(last.output[0].content[0].text).toBe('Done.');
    expect(model.toolCalls).toMatchObject([
      { name: 'shell', input: action, result: 'a.txt\nno\nexit code 2', isError: true },
      { name: 'apply_patch', input: operation, result: 'Deleted', isError: false },
    ]);
  });

  test(`Anthropic's compaction gives a block that comes back as system text, stream: ${stream}`, async ({
    model,
  }) => {
    model.when({ system: 'The door is red' }).say('Red.');
    model.when({ compaction: true }).say('The door is red');
    const { messages } = sdksOf(model).anthropic.beta;
    const params = { model: 'm', max_tokens: 9, messages: [user('paint'), assistant('Painted.')] };
    const asked = { ...params, compaction: { type: 'summarize' } };

    const summary = await ways.message(messages, asked);
    const after = await messages.create({
      ...params,
      messages: [assistant(summary.content), user('colour?')],
    });

    expect(summary).toMatchObject({
      stop_reason: 'compaction',
      content: [{ type: 'compaction', content: 'The door is red' }],
    });
    expect(after.content[0].text).toBe('Red.');
  });
}

test('what is not stored is refused, and a stored stream can be read again', async ({ model }) => {
  model.when({}).say(['a', 'b']);
  const { responses } = sdksOf(model).openai;
  const unstored = await responses.create({ model: 'm', input: 'x', store: false });
  const streamed = await responses.stream({ model: 'm', input: 'x' }).finalResponse();

  const again = await responses.stream({ response_id: streamed.id }).finalResponse();
  await responses.delete(streamed.id);

  expect(again.output).toEqual(streamed.output);
  for (const { id, output } of [unstored, streamed]) {
    const errors = [
      await errorOf(() => responses.retrieve(id)),
      await errorOf(() => responses.create({ model: 'm', input: 'y', previous_response_id: id })),
      await errorOf(() =>
        responses.create({ model: 'm', input: [{ type: 'item_reference', id: output[0].id }] }),
      ),
    ];
    expect(errors.map(({ status }) => status)).toEqual([404, 400, 400]);
    expect(errors[1].message).toContain(`no previous response with the id "${id}" is stored`);
  }
  expect(takeDoubts(model)).toHaveLength(6);
});

test('each conversation of the server has its own history', async ({ model }) => {
  model.when({}).reply(({ messages }) => messages.map(({ text }) => text).join(''));
  const { responses } = sdksOf(model).openai;
  const send = async (conversation, input) =>
    (await responses.create({ model: 'm', conversation, input })).output_text;

  expect([await send('one', 'a'), await send('two', 'b'), await send({ id: 'one' }, 'c')]).toEqual([
    'a',
    'b',
    'aac',
  ]);
});

test('a secret in a stored response stays masked in the requests that refer to it', async ({ model }) => {
  model.timeline.secrets.add('hunter2-hunter2');
  model.when({ text: 'hunter2-hunter2' }).say('ok');
  const { responses } = sdksOf(model).openai;

  const { id } = await responses.create({ model: 'm', input: 'it is hunter2-hunter2' });
  await responses.create({ model: 'm', input: 'again', previous_response_id: id });

  expect(model.requests[1].messages.map(({ text }) => text)).toEqual([
    'it is ***************',
    'ok',
    'again',
  ]);
});

test('the Responses API compacts with a rule about that, or with none', async ({ model }) => {
  model.when({ compaction: true, text: 'paint' }).say('The door is red');
  model.when({ system: 'The door is red' }).say('Red.');
  model.when({}).say('Painted.');
  const { responses } = sdksOf(model).openai;
  const { id } = await responses.create({ model: 'm', input: 'paint' });

  const compacted = await responses.compact({ model: 'm', previous_response_id: id, input: 'and dry' });
  const after = await responses.create({ model: 'm', input: [...compacted.output, user('colour?')] });
  const triggered = await responses
    .stream({ model: 'm', input: [user('other'), { type: 'compaction_trigger' }] })
    .finalResponse();

  expect(compacted).toMatchObject({
    object: 'response.compaction',
    output: [
      { role: 'user', content: [{ text: 'paint' }] },
      { content: [{ text: 'and dry' }] },
      { type: 'compaction' },
    ],
  });
  expect(after.output_text).toBe('Red.');
  expect(triggered.output).toMatchObject([
    { type: 'compaction', encrypted_content: expect.stringContaining('compacted') },
  ]);
  expect(model.requests.map(({ compaction }) => !!compaction)).toEqual([false, true, false, true]);
});

test('a prefill is no turn, and an answer that is sent back is one', async ({ model }) => {
  model.when({ toolResult: 'rain' }).say('"rain"}');
  model.when({ user: 'json' }).say('"a":', { stop: 'length' }).say('1}');
  const { anthropic, openai, google } = sdksOf(model);
  const claude = async (...messages) =>
    (await anthropic.messages.create({ model: 'm', max_tokens: 9, messages })).content[0].text;
  const messages = [user('json'), assistant('{')];
  const contents = messages.map(({ role, content }) => ({
    role: role === 'user' ? role : 'model',
    parts: [{ text: content }],
  }));

  expect([
    await claude(...messages),
    (await openai.chat.completions.create({ model: 'm', messages })).choices[0].message.content,
    (await openai.responses.create({ model: 'm', input: messages })).output_text,
    (await google.models.generateContent({ model: 'm', contents })).text,
  ]).toEqual(Array(4).fill('"a":'));
  expect(model.requests[0]).toMatchObject({ prefill: '{', turn: 1 });
  expect(await claude(user('json'), assistant('{"a":'))).toBe('1}');
  expect(
    await claude(
      user('weather'),
      assistant([{ type: 'tool_use', id: 'c', name: 'look', input: {} }]),
      user([{ type: 'tool_result', tool_use_id: 'c', content: 'rain' }]),
      assistant('{"sky":'),
    ),
  ).toBe('"rain"}');
});

test('a gate holds a stream that has only calls, in every protocol', async ({ model }) => {
  for (const [protocol, codec] of Object.entries(CODECS)) {
    const gate = model.gate();
    model.when({ user: protocol }).reply(() => ({ text: [gate], calls: [tool.named('look').anyway()] }));
    const { path, body } = codec.smallestRequest({ model: 'm', system: '', user: protocol });
    const url = model.url + path.replace(':generateContent', ':streamGenerateContent?alt=sse');

    const sent = fetch(url, { method: 'POST', body: JSON.stringify({ ...body, stream: true }) });
    await gate.reached({ timeout: 2000 });

    expect(model.timeline.calls.at(-1).responseBody).not.toContain('look');
    gate.open();
    expect(await (await sent).text()).toContain('look');
  }
});

test('a Gemini stream without alt=sse is one JSON array', async ({ model }) => {
  const gate = model.gate();
  model.when({ user: 'greet' }).say(['Good ', gate, 'day']);
  model.when({ user: 'raw' }).raw([{ a: 1 }, { b: 2 }, ']']);
  const send = (text) =>
    fetch(`${model.url}/v1beta/models/m:streamGenerateContent`, {
      method: 'POST',
      body: JSON.stringify({ contents: [{ parts: [{ text }] }] }),
    });

  const response = await send('greet');
  gate.open();

  expect(response.headers.get('content-type')).toBe('application/json');
  expect((await response.json()).map(({ candidates }) => candidates[0].content.parts[0].text)).toEqual([
    'Good ',
    'day',
    '',
  ]);
  expect(await (await send('raw')).json()).toEqual([{ a: 1 }, { b: 2 }]);
});

test('each SDK gets a single model', async ({ model }) => {
  const { anthropic, openai, google } = sdksOf(model);

  expect(await anthropic.models.retrieve('claude-x')).toMatchObject({ type: 'model', id: 'claude-x' });
  expect(await openai.models.retrieve('org/small:8b')).toMatchObject({ object: 'model', id: 'org/small:8b' });
  expect(await google.models.get({ model: 'flash' })).toMatchObject({ name: 'models/flash' });
});

test('embeddings are stable, in every encoding and size', async ({ model }) => {
  const { openai, google } = sdksOf(model);
  const embed = async (input, more) =>
    (await openai.embeddings.create({ model: 'e', input, ...more })).data.map(({ embedding }) => [
      ...embedding,
    ]);

  const [cat, dog, catAgain] = await embed(['cat', 'dog', 'cat']);
  const [short] = await embed('cat', { dimensions: 3, encoding_format: 'float' });
  const { embeddings } = await google.models.embedContent({
    model: 'e',
    contents: ['cat', 'dog'],
    config: { outputDimensionality: 3 },
  });
  const single = await fetch(`${model.url}/v1beta/models/gemini-embedding-001:embedContent`, {
    method: 'POST',
    body: JSON.stringify({ content: { parts: [{ text: 'cat' }] } }),
  });

  expect(cat).toHaveLength(1536);
  expect(Math.hypot(...cat)).toBeCloseTo(1, 5);
  expect(catAgain).toEqual(cat);
  expect(dog).not.toEqual(cat);
  expect(await embed('cat', { encoding_format: 'float' })).toEqual([cat]);
  // Users may have stored these, so they hold for every release.
  expect(short).toEqual([0.6436298489570618, 0.5925768613815308, -0.48434826731681824]);
  expect(embeddings).toMatchObject([{ values: short }, {}]);
  expect((await single.json()).embedding.values).toHaveLength(3072);
  expect(model.usage).toEqual({ inputTokens: 8, outputTokens: 0, totalTokens: 8 });
  expect([(await embed([1, 2])).length, (await embed([[1], [2]])).length]).toEqual([1, 2]);
  expect(model.requests).toEqual([]);

  for (const bad of [
    { input: '' },
    { input: [] },
    { input: [{}] },
    { dimensions: 1e9 },
    { encoding_format: 'hex' },
  ])
    await expect(embed('cat', bad)).rejects.toThrow(`400 "${Object.keys(bad)[0]}" must`);
  expect(takeDoubts(model)).toHaveLength(4);
});

test('a secret that is embedded has leaked', async ({ model }) => {
  await sdksOf(model).openai.embeddings.create({ model: 'e', input: ['KEY=hunter2-hunter2'] });

  await expect(model).not.toHaveLeaked('another-secret');
  await expect(expect(model).not.toHaveLeaked('hunter2-hunter2')).rejects.toThrow(
    'it is in POST /v1/embeddings',
  );
});
