// Where a key is sent. These only plan a run, but for the last, whose upstream is its own.
import { once } from 'node:events';
import http from 'node:http';
import { expect } from 'fleetwright';
import { readRunSettings } from '../helpers/settings/settings.js';
import { accessUnder, REAL_KEY as KEY, test } from './support/live.js';
import { post } from './support/recordings.js';

const OWN = 'own-key-0123456789';
const PROXY = 'https://proxy.example/v1';
const LOCAL = 'http://127.0.0.1:1/v1';

async function destination(provider, env) {
  const [{ baseUrl, key }] = (await accessUnder({ E2E_LLM: 'cloud', ...env }, provider)).targets;
  return [baseUrl, key];
}

test('a key goes only to the host that it belongs to', async () => {
  const vendor = { E2E_VENDOR: 'openai', OPENAI_API_KEY: KEY };

  for (const [env, expected] of [
    [{ OPENAI_API_KEY: KEY }, ['https://api.openai.com/v1', KEY]],
    [{ OPENAI_API_KEY: KEY, OPENAI_BASE_URL: PROXY }, [PROXY, KEY]],
    [{ OPENAI_API_KEY: KEY, OPENAI_API_BASE: LOCAL }, [LOCAL, KEY]],
    [{ ...vendor, E2E_BASE_URL: PROXY }, [PROXY, KEY]],
    [{ ...vendor, E2E_BASE_URL: PROXY, E2E_API_KEY: OWN }, [PROXY, OWN]],
    [{ ...vendor, E2E_BASE_URL: LOCAL }, [LOCAL, undefined]],
    [{ ...vendor, E2E_BASE_URL: 'http://192.168.1.7:8080' }, ['http://192.168.1.7:8080', undefined]],
    [{ E2E_VENDOR: 'openai', E2E_BASE_URL: LOCAL }, [LOCAL, undefined]],
  ])
    expect(await destination('pi', env), JSON.stringify(env)).toEqual(expected);
  await expect(
    destination('pi', { ...vendor, OPENAI_BASE_URL: PROXY, E2E_BASE_URL: 'https://other.example' }),
  ).rejects.toThrow('The key beside OPENAI_BASE_URL belongs to that host');
  expect(() => readRunSettings({ E2E_LLM: 'cloud', E2E_API_KEY: OWN })).toThrow(
    'E2E_API_KEY is set without E2E_BASE_URL',
  );
});

test("Google's key is read under each of its names", async () => {
  for (const name of ['GOOGLE_AI_API_KEY', 'GEMINI_API_KEY', 'GOOGLE_API_KEY'])
    expect(await destination('gemini', { [name]: KEY })).toEqual([
      'https://generativelanguage.googleapis.com',
      KEY,
    ]);
});

test('a token goes to the host beside it as a bearer, and a local server gets no key', async ({ under }) => {
  const seen = [];
  const server = http.createServer(({ headers }, response) => {
    seen.push([headers.authorization, headers['x-api-key']]);
    response.writeHead(401).end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const ask = async (env) => {
    const scenario = await under({ E2E_LLM: 'cloud', ANTHROPIC_API_KEY: KEY, ...env }, 'claude');
    await (await post(scenario, 'anthropic', 'x')).text();
    return scenario.timeline.calls[0];
  };

  await ask({ ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: OWN });
  const refused = await ask({ E2E_VENDOR: 'anthropic', E2E_BASE_URL: url });
  server.close().closeAllConnections();

  expect(seen).toEqual([
    [`Bearer ${OWN}`, undefined],
    [undefined, undefined],
  ]);
  expect(refused.error).toContain('Give it one in E2E_API_KEY');
});
