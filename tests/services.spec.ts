import { expect, tool } from 'fleetwright';
import { config, spec, test } from './support/inline-project.js';
import { cloud } from './support/live.js';
import { ASK, errorOf, isAlive, STAY } from './support/programs.js';

const SERVER = `${ASK}
  let polls = 0;
  const server = http.createServer(async ({ url }, response) => {
    console.log('got ' + url);
    if (url === '/events') return response.write('event: hello\\ndata: {"n":1}\\n\\ndata: {"type":"step",\\r\\ndata: "n":2}\\r\\n\\r\\ndata: plain\\n\\n');
    if (url === '/ask') return response.end((await (await ask('x')).json()).choices[0].message.content);
    response.end(JSON.stringify({ polls: ++polls }));
  }).listen(0, '127.0.0.1', () => console.log('on port ' + server.address().port));`;

const SHARING = config(
  `use: { sharedService: { command: 'node', args: ['-e', ${JSON.stringify(SERVER)}], ready: { port: /on port (\\d+)/ } } }`,
);

const serving = (code, ready = {}) => ({
  command: 'node',
  args: ['-e', code],
  ready: { port: /on port (\d+)/, ...ready },
});

test('readiness is a port and then a condition, and stop escalates', async ({ services }) => {
  const stubborn = `process.on('SIGTERM', () => console.log('asked to stop')); ${SERVER}`;
  const service = await services.start({
    ...serving(stubborn, { path: '/', until: ({ polls }) => polls === 3 }),
    stopTimeoutMs: 2000,
  });
  expect(await (await service.request.get('/')).json()).toEqual({ polls: 4 });

  await service.stop();

  expect(service.log()).toContain('asked to stop');
  expect([service.exit.signal, isAlive(service.pid)]).toEqual(['SIGKILL', false]);
});

test('a server that is slow to get ready is asked ever less often, which spares its rate limit', async ({
  services,
}) => {
  const slow = SERVER.replace('polls: ++polls', 'polls: ++polls, isUp: process.uptime() > 1.5');
  const service = await services.start(serving(slow, { path: '/', until: ({ isUp }) => isUp }));

  expect((await (await service.request.get('/')).json()).polls).toBeLessThan(15);
});

test('args, files and the ready port may depend on the gateway and on a free port', async ({
  services,
  model,
  workspace,
}) => {
  const code = `http.createServer((_, response) => response.end(fs.readFileSync('told.txt'))).listen(process.argv[1], '127.0.0.1')`;
  const options = {
    command: 'node',
    args: ({ port }) => ['-e', code, String(port)],
    files: ({ gatewayUrl, projectDir }) => ({ 'told.txt': `${gatewayUrl} ${projectDir}` }),
    ready: { port: ({ port }) => port },
  };

  const service = await services.start(options);

  expect(await (await service.request.get('/')).text()).toBe(`${model.url} ${workspace.projectDir}`);
  for (const [name, wrong] of Object.entries({
    args: { args: ({ port }) => [port] },
    files: { files: async () => ({}) },
    'ready.port': { ready: { port: () => undefined } },
  })) {
    await expect(services.start({ ...options, ...wrong })).rejects.toThrow(
      `service's ${name} function returns must be`,
    );
  }
});

test('a server that does not get ready says why, with its output', async ({ services }) => {
  const crashed = await errorOf(
    services.start(serving('console.error("no config"); process.exit(3)', { timeoutMs: 600_000 })),
  );
  const silent = await errorOf(services.start(serving(STAY, { timeoutMs: 100 })));

  expect(crashed.message).toMatch(/did not get ready: it exited with code 3[\s\S]*no config/);
  expect(silent.message).toContain(
    'timed out after 100 ms, and its output has no port that matches /on port (\\d+)/',
  );
});

test('events are buffered, collected in turn, and listed on a timeout', async ({ services }) => {
  const events = await (await services.start(serving(SERVER))).sse('/events');

  await expect(events).toHaveEventsInOrder(['hello', { n: 2 }, { data: /^pla/ }]);
  await expect(events).not.toHaveEventsInOrder(['step', 'hello']);
  expect(await events.collectUntil('hello')).toEqual([{ type: 'hello', n: 1 }]);
  expect((await events.collectUntil('message')).map(({ type }) => type)).toEqual(['step', 'message']);
  await expect(events.collectUntil('hello', { timeout: 50 })).rejects.toThrow(
    /timed out after 50 ms\n\n3 event\(s\) arrived:\n {2}hello {"n":1}/,
  );
});

test('each test has its slice of a shared server, and a killed one fails only its test', async ({
  inner,
}) => {
  const { tests } = await inner.run({
    'playwright.config.js': SHARING,
    'a.spec.js': spec(`
      test.beforeEach(({ service }, info) => info.annotations.push({ type: 'pid', description: String(service.pid) }));
      const asks = (word, input) => async ({ service, model }) => {
        model.when({}).say(word, { usage: { input, output: 0 } });
        expect(await (await service.request.get('/ask')).text()).toBe(word);
        expect(model.usage.totalTokens).toBe(input);
        await expect.poll(() => service.log()).toBe('got /ask\\n');
      };
      test('first', asks('one', 10));
      test('second', asks('two', 20));
      test('stops', ({ service }) => service.stop());
      test('killed', async ({ service }) => {
        test.setTimeout(0);
        process.kill(service.pid, 'SIGKILL');
        await new Promise(() => {});
      });
      test('fresh', asks('three', 30));`),
  });

  expect(tests.map(({ status }) => status)).toEqual(['passed', 'passed', 'passed', 'failed', 'passed']);
  expect(tests[3].error).toMatch(
    /The service node was killed by SIGKILL after \d+ ms, in the middle of the test/,
  );
  const pids = tests.map(({ annotations }) => Number(annotations.pid));
  expect(pids.map((pid) => pids.indexOf(pid))).toEqual([0, 0, 0, 3, 4]);
  expect([pids.filter(isAlive), inner.leftovers()]).toEqual([[], []]);
});

test('a shared server is recorded and replayed test by test', async ({ inner, model }) => {
  model.when({}).say('from the upstream');
  const files = {
    'playwright.config.js': SHARING,
    'a.spec.js': spec(
      `test('asks', async ({ service }) => expect(await (await service.request.get('/ask')).text()).toBe('from the upstream'));`,
    ),
  };

  const recorded = await inner.run(files, { env: { ...cloud('openai', model.url), E2E_LLM: 'record' } });
  const replayed = await inner.run(files, { env: { E2E_LLM: 'replay' } });

  expect([recorded, replayed].map(({ tests }) => tests[0].error || tests[0].status)).toEqual([
    'passed',
    'passed',
  ]);
  expect(model.requests).toHaveLength(1);
});

test('members of a team have their own home, script, tokens and skill', async ({
  team,
  model,
  workspace,
}) => {
  await workspace.write({
    '~/greeter/SKILL.md': '---\nname: greeter\ndescription: Greets in Esperanto.\n---\nSaluton.',
  });
  team.addSkill(workspace.file('~/greeter').path);
  const members = [await team.add('ada', { provider: 'claude' }), await team.add('bob', { provider: 'pi' })];
  for (const [index, { name, model: own }] of members.entries()) {
    const usage = { input: 100 * (index + 1), output: 0 };
    own
      .when('go')
      .call(tool.shell(`printenv HOME > ${name}.txt`), { usage })
      .say('ok', { usage });
  }

  const { ada, bob } = await team.run({ ada: 'go', bob: 'go' });

  expect(
    [ada.tokens, bob.tokens, members[0].model.usage, model.usage].map(({ totalTokens }) => totalTokens),
  ).toEqual([200, 400, 200, 600]);
  for (const { name, homeDir, model: own } of members) {
    await expect(workspace.file(`${name}.txt`)).toHaveContent(`${homeDir}\n`);
    await expect(own).toHaveReceived({ text: 'Greets in Esperanto.' });
    expect(own.requests).toHaveLength(2);
  }
});

test('when one member fails, the rest are stopped and the error says what each was doing', async ({
  team,
  workspace,
}) => {
  const [ada, bob] = [
    await team.add('ada', { provider: 'claude' }),
    await team.add('bob', { provider: 'claude' }),
  ];
  const gate = bob.model.gate();
  ada.model.when('go').call(tool.shell('echo $$ > pid; tail -f /dev/null'));
  bob.model.when('go').call(tool.shell('true'), { gate }).fail({ status: 400, message: 'no such luck' });
  const failing = errorOf(team.run({ ada: 'go', bob: 'go' }));
  await expect(workspace.file('pid')).toHaveContent(/\d\n/);

  gate.open();

  const { message } = await failing;
  expect(message).toMatch(/^The agent bob failed: it exited with code 1/);
  expect(message).toMatch(/ada: running Bash .*tail -f.*\n {2}bob: got the error "no such luck"/);
  expect(isAlive(Number(workspace.file('pid').text()))).toBe(false);
});
