import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'fleetwright';
import which from 'which';
import { proxyFor } from '../helpers/settings/proxy.js';
import { builtPackage, NO_GATEWAY } from './support/inline-project.js';
import { REAL_KEY } from './support/live.js';
import { said } from './support/recordings.js';

// The programs here bring a proxy of their own.
test.use({ network: 'open' });

test('the variables choose the proxy as they do for curl', () => {
  const chosen = (url, env) => proxyFor(new URL(url), env)?.origin;
  const both = { HTTPS_PROXY: 'secure:1', HTTP_PROXY: 'http://plain:2' };
  const isExempt = ([url, no_proxy]) => !chosen(url, { ...both, no_proxy });
  const exempt = [
    ['https://llm.corp.test', 'other.test, CORP.test'],
    ['https://llm.corp.test', '.corp.test'],
    ['https://llm.corp.test', '*.corp.test:443'],
    ['https://llm.corp.test', '*'],
    ['http://192.0.2.7:11434', '192.0.2.0/24'],
    ['http://[2001:db8::1]', '2001:db8::1'],
    ...['localhost', '127.0.0.1', '[::1]'].map((host) => [`http://${host}:11434`, '']),
  ];
  const proxied = [
    ['https://notcorp.test', 'corp.test'],
    ['https://corp.test', 'corp.test:8443'],
    ['http://198.51.100.7', '192.0.2.0/24,192.0.2.0/99,::/0'],
  ];

  expect(chosen('https://vendor.test', both)).toBe('http://secure:1');
  expect(chosen('http://vendor.test', both)).toBe('http://plain:2');
  expect(chosen('https://vendor.test', { ...both, https_proxy: 'https://lower:3' })).toBe('https://lower:3');
  expect(chosen('https://vendor.test', { HTTP_PROXY: 'plain:2', HTTPS_PROXY: ' ' })).toBeUndefined();
  expect(chosen('https://vendor.test', { ...both, NO_PROXY: 'vendor.test' })).toBeUndefined();
  expect([...exempt, ...proxied].filter(isExempt)).toEqual(exempt);
  expect(() => chosen('https://vendor.test', { https_proxy: 'socks5://me:hunter2@proxy' })).toThrow(
    /^https_proxy is not the address of an HTTP proxy(?!.*hunter2)/,
  );
});

test('the built package reaches a vendor and Ollama through a proxy, and names one that refuses', async ({
  workspace,
}) => {
  test.skip(!which.sync('openssl', { nothrow: true }), 'openssl is needed for a certificate');
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert';
  await workspace.run(
    'openssl',
    `${request} -subj /CN=vendor.test -addext subjectAltName=DNS:vendor.test`.split(' '),
  );
  const [key, cert] = ['key', 'cert'].map((name) => fs.readFileSync(workspace.file(name).path));
  const seen = [];
  const answer = ({ method, url, headers }, response) => {
    seen.push(`${method} ${url} ${headers.authorization}`);
    response.end(url.endsWith('/api/tags') ? '{"models":[{"name":"llama3.2"}]}' : said('hi'));
  };
  // No name under .test resolves: only this proxy knows where they are.
  const [vendor, proxy] = [https.createServer({ key, cert }, answer), http.createServer(answer)];
  proxy.on('connect', ({ url, headers }, client) => {
    seen.push(`CONNECT ${url}`);
    client.on('error', () => {});
    if (headers['proxy-authorization'] !== `Basic ${btoa('me:p@ss')}`)
      return client.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(net.connect(vendor.address().port, '127.0.0.1').on('error', () => {})).pipe(client);
  });
  for (const server of [vendor, proxy]) await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const at = `127.0.0.1:${proxy.address().port}`;
  const runs = [
    { E2E_BASE_URL: 'https://vendor.test/v1', HTTPS_PROXY: `http://me:p%40ss@${at}` },
    { E2E_BASE_URL: 'https://other.test/v1' },
    { HTTPS_PROXY: `http://me:wrong@${at}` },
    { E2E_LLM: 'ollama', OLLAMA_HOST: 'ollama.test', http_proxy: at },
  ];
  await workspace.write({
    'main.mjs': `import { withScenario } from ${JSON.stringify(pathToFileURL(path.join(await builtPackage(), 'helpers/index.js')))};
      for (const env of ${JSON.stringify(runs)}) {
        Object.assign(process.env, env);
        await withScenario({}, async ({ model }) => {
          const response = await fetch(model.url + '/v1/chat/completions', {
            method: 'POST',
            headers: { authorization: 'Bearer ' + model.key },
            body: '{"model":"m","messages":[{"role":"user","content":"x"}]}',
          });
          console.log(response.status, await response.text());
        });
      }`,
  });

  const { stdout, stderr } = await workspace.run('./main.mjs', [], {
    env: {
      ...NO_GATEWAY,
      E2E_LLM: 'cloud',
      E2E_VENDOR: 'openai',
      OPENAI_API_KEY: REAL_KEY,
      NODE_EXTRA_CA_CERTS: 'cert',
    },
  });
  for (const server of [vendor, proxy]) server.close().closeAllConnections();

  expect(stdout.trim().split('\n'), stderr).toEqual([
    `200 ${said('hi')}`,
    expect.stringMatching(/^502 .*could not reach https:\/\/other\.test: .*cert's altnames/),
    expect.stringContaining(`the proxy http://${at} refused the connection with status 407`),
    `200 ${said('hi')}`,
  ]);
  expect(seen).toEqual([
    'CONNECT vendor.test:443',
    `POST /v1/chat/completions Bearer ${REAL_KEY}`,
    'CONNECT other.test:443',
    'CONNECT other.test:443',
    'GET http://ollama.test:11434/api/tags undefined',
    'POST http://ollama.test:11434/api/chat undefined',
    'GET http://ollama.test:11434/api/ps undefined',
    'POST http://ollama.test:11434/v1/chat/completions undefined',
  ]);
  expect(stderr).toContain(`spends on openai at https://vendor.test through http://${at}, model`);
  expect(stdout + stderr).not.toMatch(/p%40ss|wrong/);
});
