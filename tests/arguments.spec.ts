import fs from 'node:fs';
import { expect, tool } from 'fleetwright';
import { config, repo, spec, test } from './support/inline-project.js';
import { chat, errorOf, node, printing, STAY } from './support/programs.js';

const EVENTS = {
  command: 'node',
  args: [
    '-e',
    `http.createServer((_, response) => response.write('data: {"type":"one","list":["a"]}\\n\\n'))
      .listen(0, '127.0.0.1', function () { console.log('port ' + this.address().port + '.'); })`,
  ],
  ready: { port: /port (\d+)/ },
};

const refusal = async (call) => {
  const error = await errorOf(async () => call());
  return `${error.name}: ${error.message}`;
};

const NEVER_RIGHT = [null, Symbol.iterator, () => true, Promise.resolve('up'), new Map()];

/** For each matcher: its receiver, a right argument, and the wrong ones that are particular to it. */
const MATCHERS = {
  toBeRestored: ['terminal', undefined, [true]],
  toHaveCleared: ['terminal', undefined, [1, { after: 0 }]],
  toHaveLeftProcesses: ['result', undefined, [1, 'sleep']],
  toShow: ['terminal', 'up', [undefined, new RegExp(undefined), '', 1, {}]],
  toHaveInScrollback: ['terminal', 'up', [undefined, '', 1, {}]],
  toHaveWindowTitle: ['terminal', '', [undefined, 1, {}]],
  toHaveCursor: ['terminal', { row: 0 }, [undefined, {}, 0, { row: '0' }, { y: 0 }, { row: undefined }]],
  toHaveExited: ['terminal', {}, [0, { exitCode: '0' }, { code: 0 }, { signal: 'KILL' }]],
  toMatchScreen: ['terminal', 'name', [undefined, '', 1, {}]],
  toBeOnScreen: ['locator', undefined, ['up', 1]],
  toHaveMatches: ['locator', 1, [undefined, '1', -1, 1.5, NaN]],
  toHaveStyle: ['locator', { bold: false }, [undefined, {}, 'bold', { bold: 'no' }, { blod: true }]],
  toExist: ['file', undefined, [false, 'text']],
  toHaveContent: ['file', '', [undefined, new RegExp(undefined), 42, { ok: true }, ['']]],
  toHaveReceived: [
    'model',
    {},
    [undefined, '', 4817, ['hi'], { usr: 'hi' }, { text: '' }, { toolResult: undefined }, { turn: 0 }],
  ],
  toHaveCalledTool: [
    'model',
    'shell',
    [
      undefined,
      {},
      'Bash',
      { kind: 'bash' },
      { knd: 'shell' },
      { kind: 'shell', input: undefined },
      { input: {} },
      { input: { command: undefined } },
      { result: '' },
      { isError: 'no' },
      { times: -1 },
    ],
  ],
  toHaveCalledToolsInOrder: ['model', ['shell'], [undefined, 'shell', [], [{}], [undefined], [{ times: 1 }]]],
  toHaveLoadedSkill: ['model', 'release', [undefined, '', /release/, {}]],
  toMeet: ['model', 'It greets.', [undefined, '', ' ', /greets/, {}, ['It greets.']]],
  toHaveRunHook: [
    'agent',
    { event: 'stop' },
    [
      undefined,
      {},
      'stop',
      { event: 'beforeTol' },
      { event: 'PreToolUse' },
      { evnt: 'stop' },
      { event: 'stop', exitCode: undefined },
      { exitCode: '2' },
      { output: '' },
      { input: {} },
      { timedOut: 'yes' },
      { times: -1 },
    ],
  ],
  toMatchContext: ['model', 'name', [undefined, '', 1, {}, /name/]],
  toHaveEventsInOrder: [
    'events',
    ['one'],
    [undefined, 'one', [], [/one/], [undefined], [async () => false], [{ at: new Date() }]],
  ],
  toHaveLeaked: ['result', 'a-secret', [undefined, '', /a-secret/, 1234, '********']],
};

test('every exported matcher refuses a wrong type, negated or not', async ({
  workspace,
  model,
  services,
  team,
}) => {
  const report = fs.readFileSync(`${repo}api/fleetwright.api.md`, 'utf8');
  const exported = [...report.matchAll(/(to\w+)\(this: \S*ExpectMatcherState/g)].map(([, name]) => name);
  expect(Object.keys(MATCHERS).sort()).toEqual(exported.sort());

  model.when({}).say('ok');
  await chat(model.url, 'hi');
  await workspace.write({ empty: '' });
  const terminal = await workspace.launch(...printing('up'));
  const receivers = {
    terminal,
    locator: terminal.getByText('up'),
    file: workspace.file('empty'),
    model,
    agent: (await team.add('hooked', { provider: 'claude' })).agent,
    events: await (await services.start(EVENTS)).sse('/'),
    result: await workspace.run('true'),
  };

  for (const [name, [kind, right, wrong]] of Object.entries(MATCHERS)) {
    // eslint-disable-next-line playwright/no-conditional-in-test
    const args = right === undefined ? [] : [right];
    const calls = [
      ...[undefined, 'up', {}, workspace, Promise.resolve(receivers[kind])].map((receiver) => [
        receiver,
        ...args,
      ]),
      ...[...NEVER_RIGHT, ...wrong].map((value) => [receivers[kind], value]),
      ...[100, 'soon', { timeout: '100' }, { timeout: -1 }, { timeout: NaN }].map((options) => [
        receivers[kind],
        ...args,
        options,
      ]),
    ];
    for (const [index, [receiver, ...given]] of calls.entries()) {
      // eslint-disable-next-line playwright/valid-expect
      for (const matchers of [expect(receiver), expect(receiver).not]) {
        expect(await refusal(() => matchers[name](...given)), `${name}, call ${index}`).toMatch(
          /^(Type|Range)?Error: (?!expect\()(?!Cannot )(?!.* is not (a function|iterable))/,
        );
      }
    }
  }
});

test('a mistake in a rule or a start throws before anything happens', async ({
  workspace,
  model,
  services,
  team,
  _scenario: { timeline },
}) => {
  const rule = () => model.when({}, { optional: true });
  const mistakes = [
    [() => model.when(() => true), 'The match of model.when()'],
    [() => model.when({}, { optional: 'yes' }), 'The option optional'],
    [() => rule().say(['a', 1]), 'The text of say()'],
    [() => rule().say('a', { stop: 'done' }), "one of 'end'"],
    [() => rule().say('a', { gate: true }), 'model.gate()'],
    [() => rule().say('a', { usage: { input: '1' } }), 'The option input'],
    [() => rule().call(tool.named('a'), { name: 'b', input: {} }), 'call() takes'],
    [() => rule().call([tool.named('a')]), 'call() takes'],
    [() => rule().call({}, tool.named('a')), 'call() takes'],
    [() => rule().reply('text'), 'must be a function'],
    [() => rule().fail(500), '{ status: 429 }'],
    [() => rule().cut({ times: '2' }), 'The option times'],
    [() => tool.write('a.txt'), 'The text of tool.write()'],
    [() => tool.shell(['ls']), 'The command of tool.shell()'],
    [() => model.gate().reached(100), 'The options of gate.reached()'],
    [() => workspace.run(undefined), 'The command'],
    [() => workspace.run('true', { cwd: '.' }), 'an array of strings'],
    [() => workspace.run('true', [], { timeoutMs: '1' }), 'The option timeoutMs'],
    [() => workspace.run('true', [], { env: ['A=1'] }), 'The option env'],
    [() => workspace.launch('true', [], { colorScheme: 'Purple' }), 'The option colorScheme'],
    [() => workspace.write({ 'a.json': { a: 1 } }), 'a string or bytes'],
    [() => workspace.file(''), 'The path'],
    [() => services.start({ ...EVENTS, ready: { port: '80' } }), 'The option port'],
    [() => team.run({}), 'needs a prompt'],
  ];

  for (const [mistake, message] of mistakes) expect(await refusal(mistake)).toContain(message);
  expect(timeline.programs).toEqual([]);
});

test('timeout is timeoutMs, and Infinity is no limit', async ({ workspace, services, model }) => {
  const silent = { command: 'node', args: ['-e', STAY], ready: { port: /never/, timeout: 1 } };
  const gate = model.gate();
  model.when({}).say('ok', { gate });

  expect((await errorOf(workspace.run(...node(STAY), { timeout: 1 }))).code).toBe('timeout');
  expect((await errorOf(services.start(silent))).code).toBe('timeout');
  expect((await workspace.run(...node('0'), { timeoutMs: Infinity })).exitCode).toBe(0);
  await services.start({ ...EVENTS, ready: { ...EVENTS.ready, timeoutMs: 0, path: undefined } });
  await Promise.all([
    gate.reached({ timeout: Infinity }).then(() => gate.open()),
    workspace.run(...node('0')).then(() => chat(model.url, 'hi')),
  ]);
});

test('no wait gives up before expect.timeout', async ({ inner }) => {
  const { tests } = await inner.run({
    'playwright.config.js': config(
      `projects: [1, 99_000, 0].map((timeout) => ({ name: 'p' + timeout, expect: { timeout } }))`,
    ),
    'a.spec.js': spec(`test('a', ({ _scenario }, { annotations }) => {
      annotations.push({ type: 'ms', description: String(_scenario.timeline.patience(15_000)) });
    });`),
  });

  expect(tests.map(({ annotations }) => annotations.ms)).toEqual(['15000', '99000', '0']);
});

test('`text` sees what a tool says of itself and of its input', async ({ model }) => {
  model.when({ text: 'of the tool' }).say('ok');
  const parameters = { properties: { a: { description: 'of the input' } } };
  await chat(model.url, 'hi', {
    tools: [{ function: { name: 't', description: 'of the tool', parameters } }],
  });

  await expect(model).toHaveReceived({ text: 'of the input' });
});

test("an event's list is compared item by item, and a promise is no answer", async ({ services }) => {
  const events = await (await services.start(EVENTS)).sse('/');

  await events.collectUntil({ list: [/^a/] });

  expect([events.count({ list: [/^b/] }), events.count({ type: {} })]).toEqual([0, 0]);
  expect(() => events.find(() => Promise.resolve(false))).toThrow('is an await missing?');
});

test('a dangling link exists, and a FIFO has no content', async ({ workspace }) => {
  await workspace.run('sh', ['-c', 'ln -s nowhere link; mkfifo fifo']);

  await expect(workspace.file('link')).toExist();
  await expect(workspace.file('fifo/below')).not.toExist();
  expect(
    await refusal(() => expect(workspace.file('fifo')).not.toHaveContent('x', { timeout: 1 })),
  ).toContain('is not a readable file');
  expect(() => workspace.file('fifo').text()).toThrow('not a regular file');
});
