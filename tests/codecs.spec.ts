// What the gateway asks of the codecs beyond parsing and encoding: keys, passing on, and questions of its own.
import { once } from 'node:events';
import http from 'node:http';
import { expect } from 'fleetwright';
import { startGateway } from '../helpers/model/gateway/server.js';
import { CODECS, keysIn } from '../helpers/protocols/codecs.js';
import { textOf } from '../helpers/protocols/conversation.js';
import { cloud, REAL_KEY, test as base } from './support/live.js';
import { SDKS } from './support/sdks.js';

/** `listener` refuses every request, and keeps its path, its headers and its keys. */
const test = base.extend({
  listener: async ({}, use) => {
    const seen = [];
    const server = await startGateway((incoming, response) => {
      const { url: path, headers } = incoming;
      seen.push({ path, headers, keys: keysIn(incoming, new URL(path, server.url)).sort() });
      response.writeHead(400).end('{}');
    });
    await use({ url: server.url, seen });
    await server.close();
  },
});

const QUESTION = { model: 'm', system: 'Be brief', user: 'Why?' };

const PASSED_ON = {
  anthropic: ['/v1/messages', { 'x-api-key': REAL_KEY }],
  'openai-chat': ['/v1/chat/completions', { authorization: `Bearer ${REAL_KEY}` }],
  'openai-responses': ['/v1/responses', { authorization: `Bearer ${REAL_KEY}` }],
  gemini: ['/v1beta/models/chosen:generateContent', { 'x-goog-api-key': REAL_KEY }],
};

const inEveryHeader = (key) => ({
  'x-api-key': key,
  'x-goog-api-key': key,
  'api-key': key,
  authorization: `Bearer ${key}`,
});

for (const [protocol, sdk] of Object.entries(SDKS)) {
  const codec = CODECS[protocol];

  test(`keysIn finds the key of the ${protocol} SDK`, async ({ listener }) => {
    await expect(sdk.connect(listener.url, 'the-key').ask('x')).rejects.toMatchObject({ status: 400 });

    expect(listener.seen).toMatchObject([{ keys: ['the-key'] }]);
  });

  test(`${protocol} passes on the real key and none of the client's`, async ({ listener, under }) => {
    const { model } = await under({ ...cloud(sdk.vendor, listener.url), E2E_MODEL: 'chosen' });
    const { path, body } = codec.smallestRequest(QUESTION);
    const [upstreamPath, auth] = PASSED_ON[protocol];

    await fetch(`${model.url}${path}?key=${model.key}&beta=true`, {
      method: 'POST',
      headers: inEveryHeader(model.key),
      body: JSON.stringify(body),
    });

    expect(listener.seen).toMatchObject([
      { path: `${upstreamPath}?beta=true`, headers: auth, keys: [REAL_KEY] },
    ]);
  });

  test(`the smallest ${protocol} request asks its question`, async ({ model }) => {
    model.when({}).say('Because.');
    const { path, headers, body } = codec.smallestRequest(QUESTION);

    const response = await fetch(model.url + path, { method: 'POST', headers, body: JSON.stringify(body) });

    expect(model.requests).toMatchObject([{ ...QUESTION, protocol, tools: [], stream: false }]);
    expect(textOf(codec.decode([await response.json()]))).toBe('Because.');
  });
}

test('keysIn gives every key once, from any place, and no empty one', async ({ listener }) => {
  const keysOf = async (query, headers) => {
    const [response] = await once(http.get(`${listener.url}/v1/messages${query}`, { headers }), 'response');
    response.resume();
    return listener.seen.at(-1).keys;
  };
  const different = {
    'x-api-key': ['a', 'b'],
    'x-goog-api-key': 'c',
    'api-key': 'd',
    authorization: 'bearer e',
  };

  expect(await keysOf('?key=f&key=g', different)).toEqual(['a', 'b', 'c', 'd', 'e', 'f', 'g']);
  expect(await keysOf('?key=same', inEveryHeader('same'))).toEqual(['same']);
  expect(await keysOf('?key=&monkey=x', inEveryHeader(''))).toEqual([]);
});

test('the timeline shows no key of a request', async ({ model }) => {
  await fetch(`${model.url}/v1beta/models?key=hush&monkey=x&key=hush`, { headers: inEveryHeader('hush') });

  const [{ url, requestHeaders }] = model.timeline.calls;
  expect(url).toBe(`${model.url}/v1beta/models?key=***&monkey=x&key=***`);
  expect(JSON.stringify(requestHeaders)).not.toContain('hush');
});

test('a Chat stream is metered by a usage chunk that its client never sees', async ({
  model: upstream,
  under,
}) => {
  upstream.when({}).say('hi', { usage: { input: 100, output: 30 } });
  const { model } = await under(cloud('openai', upstream.url));
  const codec = CODECS['openai-chat'];
  const { path, body } = codec.smallestRequest(QUESTION);

  const response = await fetch(model.url + path, {
    method: 'POST',
    headers: codec.authHeaders(model.key),
    body: JSON.stringify({ ...body, stream: true }),
  });

  expect(await response.text()).not.toContain('"choices":[]');
  expect(upstream.requests[0].body.stream_options).toEqual({ include_usage: true });
  expect(model.usage.totalTokens).toBe(130);
});
