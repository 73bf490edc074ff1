import http from 'node:http';
import { LLMock } from '@copilotkit/aimock';
import { internals } from './internals.js';
import { race, ratioIn, show, target } from './measure.js';

const { Scenario } = await internals(['scenario/scenario']);

const agent = new http.Agent({ keepAlive: true });
const messages = [
  { role: 'system', content: 'You are a careful coding agent. '.repeat(1600) },
  { role: 'user', content: 'hello' },
];
const REQUEST = JSON.stringify({
  model: 'm',
  stream: true,
  stream_options: { include_usage: true },
  messages,
});

function post(url, key, body = REQUEST) {
  return new Promise((resolve, reject) => {
    const start = performance.now();
    let firstByte;
    const options = {
      method: 'POST',
      agent,
      headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
    };
    const request = http.request(`${url}/v1/chat/completions`, options, (response) => {
      response.on('data', () => (firstByte ??= performance.now() - start));
      response.on('end', () =>
        resolve({ firstByte, whole: performance.now() - start, status: response.statusCode }),
      );
    });
    request.on('error', reject).end(body);
  });
}

export async function benchGateway() {
  const aimock = new LLMock({ port: 0, host: '127.0.0.1' });
  aimock.onMessage('hello', { content: 'Hello there.' });
  await aimock.start();
  const scripted = await Scenario.open({ name: 'bench' });
  scripted.model.when('hello').say('Hello there.');
  const targets = [{ protocols: ['openai-chat'], baseUrl: aimock.url, key: 'upstream-key' }];
  const passing = await Scenario.open({ name: 'bench', access: { kind: 'live', targets } });

  const sample =
    (field, url, key, body, status = 200) =>
    async () => {
      const result = await post(url, key, body);
      if (result.status !== status) throw new Error(`${url} answered ${result.status}`);
      return result[field];
    };

  const answers = await race(500, {
    aimock: sample('whole', aimock.url),
    fleetwright: sample('whole', scripted.model.url),
  });
  show('A streamed answer to a 50 kB request', answers);
  target('against aimock', ratioIn(answers, 'fleetwright', 'aimock'), 1);

  const firstBytes = await race(500, {
    'aimock, direct': sample('firstByte', aimock.url),
    'through the gateway': sample('firstByte', passing.model.url, passing.model.key),
  });
  show('First byte', firstBytes);
  target(
    'added by passing through',
    firstBytes['through the gateway'] - firstBytes['aimock, direct'],
    2,
    ' ms',
  );

  show(
    'Refusing a body',
    await race(5, {
      malformed: sample('whole', scripted.model.url, '', REQUEST.slice(0, -1), 400),
      '40 MB': sample('whole', scripted.model.url, '', Buffer.alloc(4e7), 413),
    }),
  );

  // A refused body may still be on its way, and would be reset.
  agent.destroy();
  await aimock.stop();
  for (const scenario of [scripted, passing]) {
    await scenario.stop();
    await scenario.remove();
  }
}
