import { once } from 'node:events';
import http from 'node:http';
import { expect, withScenario } from 'fleetwright';
import { isNamed, toRule } from '../helpers/spawn/hosts.js';
import { startProxy } from '../helpers/spawn/proxy.js';
import { config, spec, test as base } from './support/inline-project.js';
import { ASK, node } from './support/programs.js';
import { allTexts } from './support/zips.js';

const test = base.extend({
  port: async ({}, use) => {
    const server = http.createServer((incoming, response) => response.end(`got ${incoming.url}`));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    await use(server.address().port);
    server.close().closeAllConnections();
  },
});

const connect = (proxyPort, path) =>
  once(http.request({ host: '127.0.0.1', port: proxyPort, method: 'CONNECT', path }).end(), 'connect');

test('a host is named whole, by its domain or with a port', () => {
  const rules = ['Example.COM', '*.corp.test', 'db.test:5432', 'bücher.test', '[2001:db8::1]'].map(toRule);
  const named = (host, port = 443) => isNamed({ host, port }, rules);

  const yes = [
    ['example.com'],
    ['a.b.corp.test'],
    ['db.test', 5432],
    ['xn--bcher-kva.test'],
    ['2001:db8::1'],
  ];
  const no = [['www.example.com'], ['notexample.com'], ['corp.test'], ['evilcorp.test'], ['db.test']];
  expect(yes.filter((address) => !named(...address))).toEqual([]);
  expect(no.filter((address) => named(...address))).toEqual([]);
  for (const wrong of ['https://example.com', 'example.com/a', '*', 'a b', 'a:0', 'a:70000', 'a,b c'])
    expect(() => toRule(wrong), wrong).toThrow('in network.allow is no host');
});

test('a mistake in an option starts nothing', async ({ workspace }) => {
  const wrong = [
    [{ network: 'blocked' }, "'block' or { allow: [host] }"],
    [{ network: true }, "'block' or { allow: [host] }"],
    [{ network: { alow: [] } }, 'did you mean "allow"'],
    [{ network: { allow: 'example.com' } }, 'must be a list'],
    [{ sandbox: 'true' }, 'true, false or { read, write, hide }'],
    [{ sandbox: { writes: ['.'] } }, 'did you mean "write"'],
    [{ sandbox: { read: ['missing'] } }, 'in sandbox.read does not exist'],
    [{ sandbox: true, network: { allow: ['localhost'] } }, 'needs a port'],
  ];
  for (const [options, message] of wrong) {
    const run = withScenario({ ...options, rootDir: workspace.projectDir }, () => 'it ran');
    await expect(run).rejects.toThrow(message);
  }
  await expect(workspace.file('.e2e-runs')).not.toExist();
});

test('what is allowed goes through the proxy, plain or in a tunnel', async ({ port }) => {
  const proxy = await startProxy((address) => address.port === port);
  const [plain] = await once(
    http.get({ host: '127.0.0.1', port: proxy.port, path: `http://localhost:${port}/a?b` }),
    'response',
  );
  const [accepted, tunnel] = await connect(proxy.port, `127.0.0.1:${port}`);
  const [refused] = await connect(proxy.port, '127.0.0.1:1');

  expect((await plain.toArray()).join('')).toBe('got /a?b');
  expect([accepted.statusCode, refused.statusCode]).toEqual([200, 403]);
  tunnel.write('GET /c HTTP/1.0\r\n\r\n');
  expect((await tunnel.toArray()).join('')).toMatch(/got \/c$/);
  await proxy.close();
});

test.describe(() => {
  test.use({ network: { allow: ['named.invalid'] } });

  test('each attempt is listed with its program, and loopback stays direct', async ({
    workspace,
    model,
    port,
  }) => {
    model.when({}).say('direct');
    const service = await workspace.launch('cat');

    const refused = await workspace.run('git', ['ls-remote', 'https://other.invalid/a.git']);
    await workspace.run('git', ['ls-remote', 'http://named.invalid:8080/a.git']);
    const direct = await workspace.run('git', ['ls-remote', `http://127.0.0.1:${port}/a.git`]);
    await workspace.run(...node(`${ASK} ask('x')`));
    await service.press('Control+D');

    expect(refused.stderr).toContain('403');
    expect(direct.stderr).not.toContain('403');
    expect(model.requests).toHaveLength(1);
    const own = await workspace.run('printenv', ['https_proxy', 'HTTPS_PROXY'], {
      env: { HTTPS_PROXY: 'own' },
    });
    expect(own.stdout).toBe('own\n');
    expect(workspace.connections).toEqual([
      { host: 'other.invalid', port: 443, allowed: false, program: 'git' },
      { host: 'named.invalid', port: 8080, allowed: true, program: 'git #2' },
    ]);
  });
});

test('a failure and its trace list the attempts, and with no option nothing is proxied', async ({
  inner,
  workspace,
}) => {
  const { byTitle, output } = await inner.run({
    'playwright.config.js': config(`use: { trace: 'retain-on-failure' }`),
    'a.spec.js': spec(`
      test('open', async ({ workspace }) => expect((await workspace.run('env')).stdout).not.toMatch(/proxy/i));
      test.describe(() => {
        test.use({ network: 'block' });
        test('blocked', async ({ workspace }) =>
          expect((await workspace.run('git', ['ls-remote', 'https://far.invalid/'])).exitCode).toBe(0));
      });`),
  });

  expect(byTitle.open.status).toBe('passed');
  expect(output).toContain('refused far.invalid:443 for git');
  const [[, network]] = Object.entries(allTexts(workspace.file('test-results').path)).filter(([name]) =>
    name.endsWith('.network'),
  );
  expect(network).toMatch(/tcp:\/\/far.invalid:443#git.*"status":403/);
});
