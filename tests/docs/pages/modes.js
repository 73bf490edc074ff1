import { once } from 'node:events';
import http from 'node:http';
import { expect } from 'fleetwright';
import { standIn } from '../guard.js';

const SPEC = `import { test } from 'fleetwright';

test('asks', async ({ agent, model }) => {
  model.when({ user: /hello/ }).say('Hi.');
  await agent.ask('hello');
});`;

const after = (output) => expect(output).toContain('1 passed');

/** It has the model qwen3, which is the scripted one. */
async function startOllama(model) {
  const server = http.createServer((request, response) => {
    const { url, method, headers } = request;
    if (!url.startsWith('/v1/')) return response.end(JSON.stringify({ models: [{ name: 'qwen3:latest' }] }));
    const forward = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    request.pipe(http.request(model.url + url, { method, headers }, forward));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { host: `127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

export default async ({ model }) => {
  model.when({ user: /hello/ }).say('Hi.');
  const ollama = await startOllama(model);
  return {
    files: { 'e2e/asks.spec.js': SPEC },
    commands: {
      'E2E_LLM=cloud E2E_RUN_MAX_USD=5 npx playwright test': {
        env: standIn(model),
        prints: ['spends on'],
        after,
      },
      'E2E_LLM=ollama OLLAMA_MODEL=qwen3 npx playwright test': {
        env: { OLLAMA_HOST: ollama.host },
        after(output) {
          ollama.close();
          after(output);
        },
      },
      // Its port is fixed, and may be another program's.
      'E2E_LLM=cloud E2E_BASE_URL=http://localhost:8080 npx playwright test': {
        coveredBy: 'tests/local-servers.spec.ts',
      },
    },
  };
};
