// Routes beside the conversation, and conversations that a server stores: live, recorded and replayed.
import fs from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { expect, tool } from 'fleetwright';
import { startGateway } from '../helpers/model/gateway/server.js';
import { keysIn } from '../helpers/protocols/codecs.js';
import { cloud, REAL_KEY } from './support/live.js';
import { chunk, events, said, test as base } from './support/recordings.js';
import { sdksOf } from './support/sdks.js';

const BYTES = Buffer.from([0xff, 0xfe, 0x00, 0x80]);
const sending =
  (type, body, status = 200) =>
  (response) =>
    response.writeHead(status, { 'content-type': type }).end(body);
const json = (body, status) => sending('application/json', JSON.stringify(body), status);
const VECTOR = json({ data: [{ index: 0, embedding: [0.25, -0.5] }], usage: { prompt_tokens: 7 } });

const embed = async ({ model }, input) =>
  (await sdksOf(model).openai.embeddings.create({ model: 'e', input, encoding_format: 'float' })).data[0]
    .embedding;
const call = ({ model }, method, path, body) =>
  fetch(model.url + path, { method, body, headers: { authorization: `Bearer ${model.key}` } });

/** `vendor` gives its `answers` in turn, and keeps what it got. */
const test = base.extend({
  vendor: async ({}, use) => {
    const [seen, answers] = [[], []];
    const server = await startGateway(async (incoming, response) => {
      const { method, url, headers } = incoming;
      const keys = keysIn(incoming, new URL(url, server.url));
      seen.push({
        line: `${method} ${url}`,
        keys,
        type: headers['content-type'],
        body: await buffer(incoming),
      });
      (answers.shift() ?? json({}))(response);
    });
    await use({ url: server.url, seen, answers });
    await server.close();
  },
});

test('any route passes through with the real key, byte for byte', async ({ vendor, under }) => {
  const scenario = await under({ ...cloud('openai', `${vendor.url}/own/v1`), E2E_MODEL: 'chosen' });
  const { openai } = sdksOf(scenario.model);
  vendor.answers.push(
    json({ id: 'f1' }),
    sending('audio/mpeg', BYTES),
    json({ error: { message: REAL_KEY } }, 404),
  );

  await openai.files.create({ file: new File([BYTES], 'a.bin'), purpose: 'batch' });
  const content = await openai.files.content('f1');
  await expect(openai.files.delete('f2')).rejects.toThrow(/^404 \*+$/);
  await call(scenario, 'GET', `/v1/models/x?key=${scenario.model.key}&a=1`);
  await call(scenario, 'POST', '/api/chat', '{"model":"own"}');
  const stranger = await fetch(`${scenario.model.url}/v1/files`);

  expect(Buffer.from(await content.arrayBuffer())).toEqual(BYTES);
  expect(vendor.seen).toMatchObject(
    [
      'POST /own/v1/files',
      'GET /own/v1/files/f1/content',
      'DELETE /own/v1/files/f2',
      'GET /own/v1/models/x?a=1',
      'POST /own/api/chat',
    ].map((line) => ({ line, keys: [REAL_KEY] })),
  );
  expect(vendor.seen[0].type).toContain('multipart/form-data; boundary=');
  expect(vendor.seen[0].body.includes(BYTES)).toBe(true);
  expect(String(vendor.seen[4].body)).toBe('{"model":"own"}');
  expect(stranger.status).toBe(401);
  expect(scenario.model.usage.totalTokens).toBe(0);
});

test("each vendor's routes go to that vendor alone", async ({ vendor, under }) => {
  const [claude, gemini] = [
    await under(cloud('anthropic', vendor.url)),
    await under(cloud('google', vendor.url)),
  ];

  await sdksOf(claude.model).anthropic.messages.batches.retrieve('b1');
  await sdksOf(gemini.model).google.models.embedContent({ model: 'e', contents: 'cat' });
  await expect(embed(claude, 'cat')).rejects.toThrow('the upstream takes only anthropic');

  expect(vendor.seen).toMatchObject([
    { line: 'GET /v1/messages/batches/b1', keys: [REAL_KEY] },
    { line: 'POST /v1beta/models/e:batchEmbedContents', keys: [REAL_KEY] },
  ]);
  // Gemini reports no usage for embeddings.
  await expect.poll(() => gemini.model.usage.inputTokens).toBeGreaterThan(0);
});

test('what other routes spend is counted, and the budget stops them', async ({ vendor, under }) => {
  const scenario = await under({
    ...cloud('openai', vendor.url),
    E2E_MODEL: 'chosen',
    E2E_RUN_MAX_TOKENS: '1000',
  });
  const { responses } = sdksOf(scenario.model).openai;
  const spent = { output: [], usage: { input_tokens: 20, output_tokens: 10 } };
  const lines = '{"done":false}\n{"done":true,"prompt_eval_count":900,"eval_count":100}\n';
  vendor.answers.push(VECTOR, json(spent), json(spent), sending('application/x-ndjson', lines));

  await embed(scenario, 'cat');
  await responses.compact({ model: 'm', input: 'x' });
  await responses.retrieve('resp_1');
  await (await call(scenario, 'POST', '/api/chat', '{}')).text();

  expect(scenario.model.usage).toEqual({ inputTokens: 927, outputTokens: 110, totalTokens: 1037 });
  await expect(embed(scenario, 'cat')).rejects.toThrow('token-budget-exceeded');
  expect((await call(scenario, 'GET', '/v1/files')).status).toBe(400);
  expect(vendor.seen.map(({ line }) => line)).toEqual([
    'POST /v1/embeddings',
    'POST /v1/responses/compact',
    'GET /v1/responses/resp_1',
    'POST /api/chat',
  ]);
  expect(vendor.seen.slice(0, 2).map(({ body }) => JSON.parse(body).model)).toEqual(['e', 'chosen']);
});

test('other routes replay as they were recorded', async ({ record, replay, workspace }) => {
  const secret = 'hunter2-hunter2';
  const pieces = ['hunter2-', 'hunter2'];
  const answers = [
    json({}, 503),
    VECTOR,
    json({ id: 'f1' }),
    sending('audio/mpeg', BYTES),
    ...['running', 'done'].map((status) => json({ status })),
    json({ error: { message: 'gone' } }, 404),
    sending('application/x-ndjson', pieces.map((response) => `${JSON.stringify({ response })}\n`).join('')),
    sending('text/event-stream', events(...pieces.map((content) => chunk({ content })), '[DONE]')),
  ];
  const runs = [];
  const run = async (scenario) => {
    const { openai } = sdksOf(scenario.model);
    scenario.timeline.secrets.add(secret);
    const text = `${scenario.workspace.root} has ${secret} since ${new Date().toISOString()}`;
    runs.push([
      await embed(scenario, text).catch(() => embed(scenario, text)),
      await openai.files.create({ file: new File([BYTES], 'a.bin'), purpose: 'batch' }),
      Buffer.from(await (await openai.files.content('f1')).arrayBuffer()),
      [await openai.batches.retrieve('b1'), await openai.batches.retrieve('b1')],
      await openai.files.delete('f2').catch(({ message }) => message),
      scenario.model.usage,
    ]);
    for (const path of ['/api/generate', '/v1/completions'])
      runs.push(await (await call(scenario, 'POST', path, '{}')).text());
  };

  await record('openai-chat', answers, run);

  expect(await replay(run)).toBe('');
  expect(runs[0]).toMatchObject([
    [0.25, -0.5],
    { id: 'f1' },
    BYTES,
    [{ status: 'running' }, { status: 'done' }],
    '404 gone',
    { totalTokens: 7 },
  ]);
  expect(runs.slice(3)).toEqual([
    runs[0],
    ...runs.slice(1, 3).map((text) => text.replace(/hunter2-?/g, (piece) => '*'.repeat(piece.length))),
  ]);
  expect(workspace.file('recording.json').text()).not.toMatch(/hunter|real-key/);
});

test('a route that differs, is new, is left out or is damaged fails the replay', async ({
  replay,
  workspace,
}) => {
  // Every later release must still play this file.
  const sample = fs.readFileSync(new URL('samples/recording-2-routes.txt', import.meta.url), 'utf8');
  await workspace.write({ 'recording.json': sample });
  const embedding = (text) => (scenario) => embed(scenario, text).catch(() => undefined);

  expect(await replay(async (scenario) => expect(await embed(scenario, 'cat')).toEqual([0.25, -0.5]))).toBe(
    '',
  );
  expect(await replay(embedding('dog'))).toMatch(/recorded: POST \/v1\/embeddings .*"cat".*\n +now: .*"dog"/);
  expect(await replay((scenario) => call(scenario, 'GET', '/v1/files'))).toContain(
    'no answer from this route',
  );
  expect(await replay(() => undefined)).toContain('was never sent: POST /v1/embeddings');
  await workspace.write({ 'recording.json': sample.replace('"body"', '"bdy"') });
  expect(await replay(embedding('cat'))).toMatch(/json:\d+:\d+ is damaged.*routes\.0\.wire must be/);
});

test('a run that only embeds leaves a recorded conversation alone', async ({ record, workspace }) => {
  const ask = ({ model }) =>
    sdksOf(model).openai.chat.completions.create({ model: 'm', messages: [{ role: 'user', content: 'x' }] });
  await record('openai-chat', [sending('application/json', said('Kept.'))], ask);

  const { timeline } = await record('openai-chat', [VECTOR], (scenario) => embed(scenario, 'cat'));

  expect(workspace.file('recording.json').text()).toContain('Kept.');
  expect(timeline.doubts).toMatchObject([{ message: expect.stringContaining('was left as it was') }]);
});

test('stored responses and their compaction replay, and a changed result does not', async ({
  model: upstream,
  under,
  replay,
}) => {
  upstream.when({ compaction: true }).say('In short');
  upstream.when({}).call(tool.named('count').anyway()).say('Nine.');
  const runs = [];
  const run =
    (output, order = [1, 0]) =>
    async ({ model }) => {
      const { responses } = sdksOf(model).openai;
      const first = await responses.stream({ model: 'm', input: 'stock' }).finalResponse();
      const input = [{ type: 'function_call_output', call_id: first.output[0].call_id, output }];
      const params = { model: 'm', previous_response_id: first.id, input };
      // The two have the same steps, and replay gets them in the other order.
      const calls = [() => responses.create(params), () => responses.compact(params)];
      const got = [];
      for (const index of order) got[index] = await calls[index]().catch(() => undefined);
      runs.push([...got, await responses.retrieve(first.id)]);
    };
  const recorder = await under({ ...cloud('openai', upstream.url), E2E_LLM: 'record' });
  await run('nine', [0, 1])(recorder);
  await recorder.stop();
  recorder.keepRecordings();

  expect(await replay(run('nine'))).toBe('');
  expect(runs[0]).toMatchObject([
    { output_text: 'Nine.' },
    { object: 'response.compaction' },
    { status: 'completed' },
  ]);
  expect(runs[1]).toEqual(runs[0]);
  expect(await replay(run('none'))).toMatch(/recorded: toolResult "nine"\n +now: +toolResult "none"/);
});

test('a result whose call only the provider has is still compared', async ({ record, replay }) => {
  const run =
    (output) =>
    ({ model }) =>
      sdksOf(model)
        .openai.responses.create({
          model: 'm',
          previous_response_id: 'resp_old',
          input: [{ type: 'function_call_output', call_id: 'c', output }],
        })
        .catch(() => undefined);

  await record('openai-responses', [json({ output: [] })], run('nine'));

  expect(await replay(run('nine'))).toBe('');
  expect(await replay(run('none'))).toContain('has drifted');
});

test('a Gemini stream replays in the form that is asked for', async ({ record, replay }) => {
  const answer = [{ candidates: [{ content: { parts: [{ text: 'hi' }] }, finishReason: 'STOP' }] }];
  const send = async (scenario, query) =>
    (
      await call(scenario, 'POST', `/v1beta/models/m:streamGenerateContent${query}`, '{"contents":[]}')
    ).text();
  await record('gemini', [json(answer)], (scenario) => send(scenario, ''));

  const problems = await replay(async (scenario) => {
    expect(JSON.parse(await send(scenario, ''))).toEqual(answer);
    expect(await send(scenario, '?alt=sse')).toMatch(/^data: .*"hi"/);
  });

  expect(problems).toBe('');
});
