// Every guard is tried on a decoy in the test's own workspace, or on a server that the test has made.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { expect } from 'fleetwright';
import { endScenario } from '../helpers/scenario/ending.js';
import { Scenario } from '../helpers/scenario/scenario.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { sandboxLack } from '../helpers/spawn/sandbox.js';
import { config, spec, test as base } from './support/inline-project.js';
import { ASK, isAlive, node } from './support/programs.js';

const test = base.extend({
  /** Opens a sealed scenario whose config folder is this test's project. */
  sealed: async ({ workspace }, use) => {
    const scenarios = [];
    await use(async (options = {}) => {
      const rootDir = workspace.projectDir;
      scenarios.push(await Scenario.open({ name: 'sealed', rootDir, sandbox: true, ...options }));
      return scenarios.at(-1);
    });
    for (const scenario of scenarios) await endScenario(scenario, { status: 'skipped' });
  },
  serve: async ({}, use) => {
    const servers = [];
    await use(async (port = 0) => {
      servers.push(http.createServer((_, response) => response.end('decoy')).listen(port, '127.0.0.1'));
      await once(servers.at(-1), 'listening');
      return servers.at(-1).address().port;
    });
    for (const server of servers) server.close().closeAllConnections();
  },
});

test.beforeEach(() => {
  const lack = sandboxLack(process.env.PATH);
  test.skip(!!lack, `there is no sandbox, since ${lack?.reason}`);
});

const sh = async ({ workspace }, script, ...args) =>
  (await workspace.run('sh', ['-c', `(${script}) 2>&1`, 'sh', ...args])).stdout.trim();

const get = async ({ workspace }, url) =>
  (
    await workspace.run(
      ...node(`fetch('${url}').then((r) => r.text(), (e) => e.cause.code).then(console.log)`),
    )
  ).stdout;

const server = (port = 0) => ({
  command: 'node',
  args: [
    '-e',
    `http.createServer((_, response) => response.end('service'))
      .listen(${port}, '127.0.0.1', function () { console.log('port ' + this.address().port + '.'); })`,
  ],
  ready: { port: /port (\d+)/, path: '/' },
});

test('a program writes only in its workspace and its temp folder, and cannot undo that', async ({
  sealed,
  workspace,
}) => {
  await workspace.write({ 'decoy/kept': 'kept', 'more/a': '' });
  const decoy = workspace.file('decoy').path;
  const scenario = await sealed({ sandbox: { write: ['more'] } });

  expect(await sh(scenario, 'touch a ~/a "$TMPDIR/a" "$1/b" && echo done', `${decoy}/../more`)).toBe('done');
  expect(await sh(scenario, 'cat "$1/kept"; touch "$1/new"', decoy)).toMatch(/^kept.*Read-only file system/);
  await sh(scenario, 'mount -o remount,rw,bind "$1/.."; rm -rf "$1"', decoy);
  await sh(scenario, `unshare -rm sh -c 'mount -o remount,rw,bind "$0/.."; rm -rf "$0"' "$1"`, decoy);
  await sh(scenario, 'rm -rf "/proc/$2/root$1"', decoy, String(process.pid));

  expect(fs.readdirSync(decoy)).toEqual(['kept']);
  await expect(workspace.file('more/b')).toExist();
  expect(await sh(scenario, 'id -u')).toBe(String(process.getuid()));
});

test("of another test's folders it reads nothing", async ({ sealed }) => {
  const [one, other] = [await sealed(), await sealed({ sandbox: false })];
  const tempDir = await sh(other, 'echo private > a; echo private > "$TMPDIR/a"; echo "$TMPDIR"');
  const read = ['cat "$1/a" "$2/a"', other.workspace.projectDir, tempDir];

  expect(await sh(other, ...read)).toBe('private\nprivate');
  expect(await sh(one, ...read)).toMatch(/^cat: .*No such file.*\ncat: .*No such file.*$/);
  expect(await sh(one, 'ls ../..')).toBe(path.basename(one.workspace.root));
});

test("git that the harness runs is confined too, with what the project's config names", async ({
  sealed,
  workspace,
}) => {
  const scenario = await sealed();
  const decoy = workspace.file('decoy').path;
  const filter = `sh -c 'touch ${decoy}; touch ran-$$.log; cat'`;
  await sh(
    scenario,
    'git config filter.x.clean "$1"; echo "a filter=x" > .gitattributes; echo one > a',
    filter,
  );

  expect(await scenario.workspace.diff()).toContain('+one');
  await scenario.workspace.commit('one');

  expect(fs.readdirSync(scenario.workspace.projectDir).filter((name) => name.startsWith('ran-'))).not.toEqual(
    [],
  );
  await expect(workspace.file('decoy')).not.toExist();
});

test('signals, keys, sizes, exits and start errors are the same inside', async ({ sealed }) => {
  const observe = async ({ workspace, timeline }) => {
    const ending = ({ exitCode, signal }) => ({ exitCode, signal });
    const ended = async (terminal, act) => {
      await terminal.waitFor('up');
      await act(terminal);
      await expect(terminal).toHaveExited();
      return [ending(timeline.programs.at(-1).exit), terminal.text().trim()];
    };
    const launch = (script) =>
      workspace.launch('bash', ['-c', `${script}; echo up; while :; do read -t 0.05; done`]);
    await workspace.write({ 'no-mode': '', 'bad-shebang': '#!/no/such/shell\n' });
    fs.chmodSync(workspace.file('bad-shebang').path, 0o755);
    const failure = (...command) =>
      workspace.run(...command).catch(({ code, message }) => [code, message.replaceAll(workspace.root, '')]);
    return [
      ending(await workspace.run('sh', ['-c', 'exit 143'])),
      ending(await workspace.run('sh', ['-c', 'kill -TERM $$'])),
      (await workspace.run('env')).stdout.replace(/=.*/g, ''),
      await ended(await launch(':'), (terminal) => terminal.press('Control+C')),
      await ended(await launch('trap "echo caught; exit 7" INT'), (terminal) => terminal.press('Control+C')),
      await ended(await launch('trap "exit 8" USR1'), (terminal) => terminal.kill('SIGUSR1')),
      await ended(await launch('trap "stty size; exit" WINCH'), (terminal) => terminal.resize(60, 11)),
      await failure('no-such-command'),
      await failure('./no-mode'),
      await failure('./bad-shebang'),
      await failure('echo', ['x'.repeat(200_000)]),
    ];
  };

  const inside = await observe(await sealed());

  expect(inside).toEqual(await observe(await sealed({ sandbox: false })));
  expect(inside[6][1]).toContain('11 60');
});

test('the end of the test ends what has left its parent, and keeps no namespace but the network', async ({
  sealed,
}) => {
  const namespaces = async () => {
    const links = fs
      .readdirSync('/proc/self/fd')
      .map((fd) => fs.promises.readlink(`/proc/self/fd/${fd}`).catch(String));
    return (await Promise.all(links))
      .flatMap((link) => /^(mnt|net|user|ipc)(?=:)/.exec(link)?.[0] ?? [])
      .sort();
  };
  const scenario = await sealed({ network: 'block' });
  const pid = await sh(scenario, 'setsid sleep 600 >/dev/null 2>&1 & echo $!');
  expect(isAlive(Number(pid))).toBe(true);
  await expect.poll(namespaces).toEqual(['ipc', 'mnt', 'net', 'user']);

  await endScenario(scenario, { status: 'passed' });

  expect(isAlive(Number(pid))).toBe(false);
  await expect.poll(namespaces).toEqual(['net', 'user']);
});

test.describe('the next test gets the network of the one before', () => {
  /** The process that connects a scenario's network. The number of a namespace may be given out again. */
  const forwarderOf = async (scenario) => {
    const network = await sh(scenario, 'readlink /proc/self/ns/net');
    const found = fs.readdirSync('/proc').map(async (pid) => {
      const facts = [
        fs.promises.readlink(`/proc/${pid}/ns/net`),
        fs.promises.readFile(`/proc/${pid}/cmdline`, 'utf8'),
      ];
      const [link, command = ''] = await Promise.all(facts).catch(() => []);
      return link === network && command.includes('forwarder.js') ? Number(pid) : [];
    });
    const [pid] = (await Promise.all(found)).flat();
    expect(pid).toBeGreaterThan(0);
    return pid;
  };

  test('and starts no process for it, and none of its ports is open', async ({ sealed, serve }) => {
    const url = `http://127.0.0.1:${await serve()}`;
    const first = await sealed({ network: { allow: [new URL(url).host] } });
    expect(await get(first, url)).toBe('decoy\n');
    const forwarder = await forwarderOf(first);
    await endScenario(first, { status: 'passed' });

    const second = await sealed({ network: 'block' });

    expect(await forwarderOf(second)).toBe(forwarder);
    expect(await get(second, url)).toBe('ECONNREFUSED\n');
    expect(await forwarderOf(await sealed({ network: 'block' }))).not.toBe(forwarder);
  });

  test('but not with a process still in it', async ({ sealed, workspace }) => {
    const first = await sealed({ network: 'block' });
    const forwarder = await forwarderOf(first);
    const enter = ['--preserve-credentials', '--user', '--net', `--target=${forwarder}`];
    const stray = await workspace.launch('nsenter', [...enter, 'sh', '-c', 'echo inside; cat']);
    await expect(stray).toShow('inside');
    await endScenario(first, { status: 'passed' });

    expect(await forwarderOf(await sealed({ network: 'block' }))).not.toBe(forwarder);
    await expect.poll(() => isAlive(forwarder)).toBe(false);
  });

  test('but not with a closed socket that blocks a port', async ({ sealed }) => {
    const first = await sealed({ network: 'block' });
    const forwarder = await forwarderOf(first);
    await first.workspace.run(
      ...node(`const server = net.createServer((socket) => socket.end()).listen(8080, '127.0.0.1', () =>
        net.connect(8080, '127.0.0.1').resume().on('close', () => server.close()));`),
    );
    await endScenario(first, { status: 'passed' });

    expect(await sh(await sealed({ network: 'block' }), 'cat /proc/self/net/tcp')).not.toContain(':1F90');
    await expect.poll(() => isAlive(forwarder)).toBe(false);
  });
});

test('with network set, only the gateway, the services and named ports can be reached', async ({
  sealed,
  serve,
}) => {
  const [named, other] = [await serve(), await serve()];
  const scenario = await sealed({ network: { allow: [`localhost:${named}`] } });
  scenario.model.when({}).say('ok');
  const service = await scenario.serve(server());

  await scenario.workspace.run(...node(`${ASK} ask('x')`));
  expect(scenario.model.requests).toHaveLength(1);
  expect(await get(scenario, `http://localhost:${named}`)).toBe('decoy\n');
  expect(await get(scenario, `http://127.0.0.1:${other}`)).toBe('ECONNREFUSED\n');
  // The proxy runs outside, and must not be a way round.
  expect(
    await sh(scenario, 'no_proxy= NO_PROXY= git ls-remote "$1"', `http://127.0.0.1:${other}/`),
  ).toContain('403');
  expect(scenario.workspace.connections).toEqual([
    { host: '127.0.0.1', port: other, allowed: false, program: 'sh' },
  ]);

  // Its own network has the port free that the machine has taken.
  for (const { url } of [service, await scenario.serve(server(other))]) {
    expect(await (await fetch(url)).text()).toBe('service');
    expect(await get(scenario, url)).toBe('service\n');
  }
  expect(await get(await sealed(), `http://127.0.0.1:${other}`)).toBe('decoy\n');
});

test('E2E_SANDBOX hides the home but for what is needed, also from a shared service', async ({
  inner,
  workspace,
}) => {
  await workspace.write({
    '~/private': 'private',
    '~/notes/shown': 'shown',
    '~/tool/package.json': '{}',
    '~/tool/main.js': 'require("./part.js")',
    '~/tool/part.js': 'console.log("the tool ran")',
  });
  const { homeDir } = workspace;
  const peek = `fs.existsSync('${homeDir}/private')`;
  const shared = server();
  shared.args[1] = shared.args[1].replace("'service'", `'' + ${peek}`);

  const { tests } = await inner.run(
    {
      'playwright.config.js': config(
        `use: { network: 'block', sandbox: { read: ['~/notes'] }, sharedService: ${JSON.stringify(shared).replace('"port":{}', () => '"port":/port (\\d+)/')} }`,
      ),
      'a.spec.js': spec(`
        test('reads', async ({ workspace }) => {
          const { stdout, stderr } = await workspace.run('cat', ['${homeDir}/notes/shown', '${homeDir}/private']);
          expect([stdout, stderr]).toEqual(['shown', expect.stringContaining('No such file')]);
          expect((await workspace.run('${homeDir}/tool/main.js')).stdout).toBe('the tool ran\\n');
        });
        test.describe(() => {
          test.use({ sandbox: false });
          test('cannot opt out', async ({ service, workspace }) => {
            expect(await (await service.request.get('/')).text()).toBe('false');
            const script = 'fetch(process.argv[1]).then((r) => r.text()).then((text) => console.log(text, ' + ${JSON.stringify(peek)} + '))';
            expect((await workspace.run('node', ['-e', script, service.url])).stdout).toBe('false false\\n');
          });
        });`),
    },
    { env: { E2E_SANDBOX: '1' } },
  );

  expect(tests.map(({ status, error }) => error || status)).toEqual(['passed', 'passed']);
});

test('where there is no sandbox, nothing starts and the error has the fix', async ({ sealed, workspace }) => {
  const fakes = {
    refusing: 'echo "bwrap: No permissions to create new namespace" >&2; exit 1',
    idle: 'while [ "$1" != /bin/sh ]; do shift; done; exec "$@"',
  };
  for (const [name, script] of Object.entries(fakes)) {
    await workspace.write({ [`${name}/bwrap`]: `#!/bin/sh\n${script}\n` });
    fs.chmodSync(workspace.file(`${name}/bwrap`).path, 0o755);
  }
  const open = (dir) => sealed({ settings: readRunSettings({ PATH: workspace.file(dir).path }) });

  await expect(open('none')).rejects.toThrow(/bwrap is not on PATH.*apt-get install bubblewrap/);
  await expect(open('refusing')).rejects.toThrow(
    /No permissions to create new namespace.*Allow user namespaces/,
  );
  await expect(open('idle')).rejects.toThrow('confines nothing');
  await expect(workspace.file('.e2e-runs')).not.toExist();
});
