import { expect } from 'fleetwright';
import { spec, test } from './support/inline-project.js';
import { errorOf, printing, stepping, takeDoubts } from './support/programs.js';

const SOON = { timeout: 100 };

async function shown(workspace, text = 'text', options = {}) {
  const terminal = await workspace.launch(...printing(text), options);
  await terminal.waitFor(text.split('\n').at(-1));
  return terminal;
}

const isMistake = (error) => error instanceof TypeError || error instanceof RangeError;

test('a method rejects a mistake, and sends nothing', async ({ workspace }) => {
  const [terminal, other] = [await shown(workspace), await shown(workspace)];
  const text = terminal.getByText('text');
  const calls = [
    ...['type', 'paste', 'submit', 'press'].flatMap((method) => [[method], [method, 7], [method, ['a']]]),
    ['press', ''],
    ['click'],
    ['click', 'text'],
    ['click', { row: 0 }],
    ['click', text, { button: 'back' }],
    ['click', other.getByText('text')],
    ['wheel', '1'],
    ['wheel', 1, { row: 30, col: 0 }],
    ['resize', '80', 24],
    ['kill', 9],
    ['kill', 'toString'],
    ['waitFor'],
    ['waitFor', 'text', 100],
    ['waitFor', 'text', { timeout: NaN }],
    ['waitFor', text, { after: other.mark() }],
    ['waitFor', other.getByText('text')],
    ['waitFor', text.onLine(30)],
    ['waitForExit', { timeout: -1 }],
  ];

  for (const [method, ...args] of calls) {
    expect(isMistake(await errorOf(terminal[method](...args))), `${method}(${args})`).toBe(true);
  }
  await expect(text.waitFor({ timeout: '1' })).rejects.toThrow('must be milliseconds');
  expect(terminal.record.terminal.input.text()).toBe('');
});

test('a locator refuses a mistake', async ({ workspace }) => {
  const terminal = await shown(workspace);
  const text = terminal.getByText('text');

  expect(() => terminal.getByText('text', { after: terminal.mark })).toThrow('must be a mark');
  expect(() => terminal.getByText('text', { scrollback: 'no' })).toThrow('must be true or false');
  expect(() => text.within({ row: 0 })).toThrow('has no field "row"');
  expect(() => text.within({ top: '0' })).toThrow('must be a whole number');
  expect(() => text.onLine(undefined)).toThrow('must be a whole number');
  for (const region of [
    { top: 30 },
    { bottom: -31 },
    { left: 100 },
    { top: 2, bottom: 1 },
    { left: -1, right: 0 },
  ]) {
    expect(() => text.within(region).count()).toThrow('has no cell on the 100×30 screen');
  }
});

test('a region may reach over the edge, into the scrollback, or wait for a resize', async ({ workspace }) => {
  const terminal = await shown(workspace);
  const below = terminal.getByText('text').onLine(35);

  await terminal.resize(100, 40);

  expect(below.count()).toBe(0);
  expect(terminal.getByText('text').within({ top: -99, bottom: 99, right: Infinity }).count()).toBe(1);
  expect(terminal.getByText('text', { scrollback: true }).onLine(-99).count()).toBe(0);
});

test('a matcher refuses a mistake, negated or not', async ({ workspace }) => {
  const [terminal, other] = [await shown(workspace), await shown(workspace)];
  const text = terminal.getByText('text');
  const calls = [
    [terminal, 'toShow', undefined],
    [terminal, 'toShow', 'text', 100],
    [terminal, 'toShow', 'text', { after: other.mark() }],
    [terminal, 'toHaveInScrollback', 'text', { after: 0 }],
    [terminal, 'toHaveWindowTitle', undefined],
    [terminal, 'toHaveCursor', { row: undefined }],
    [terminal, 'toHaveCursor', { row: 30 }],
    ...[0, null, { exitCode: undefined }, { exitCode: '0' }, { exitCode: 256 }, { code: 0 }, { timeout: '1' }]
      .concat([{ signal: 'TERM' }, { exitCode: 0, signal: 'SIGTERM' }, { exitCode: null, signal: null }])
      .map((expected) => [terminal, 'toHaveExited', expected]),
    [terminal, 'toMatchScreen', ''],
    [terminal, 'toMatchScreen', 'a', { colors: 'yes' }],
    ...['text', [''], [undefined], [{ row: 0 }], [{ top: 30 }], [other.getByText('text')]].map((mask) => [
      terminal,
      'toMatchScreen',
      'a',
      { mask },
    ]),
    [text, 'toBeOnScreen', { timeout: null }],
    [text.onLine(30), 'toBeOnScreen'],
    ...[undefined, '1', -1, 0.5].map((count) => [text, 'toHaveMatches', count]),
    ...[{}, { bold: 'true' }, { fg: null }, { bg: 256 }].map((style) => [text, 'toHaveStyle', style]),
  ];

  for (const [index, [receiver, matcher, ...args]] of calls.entries()) {
    // eslint-disable-next-line playwright/valid-expect
    for (const assertion of [expect(receiver), expect(receiver).not]) {
      const { message } = await errorOf(assertion[matcher](...args));
      expect(message, `${matcher}, call ${index}`).toMatch(
        /must |has no |another terminal|outside|never with/,
      );
    }
  }
});

test('an unknown option is a doubt, and a known one is none', async ({ workspace }) => {
  const terminal = await shown(workspace);
  const after = terminal.mark();

  await expect(terminal).toShow('text', { scrollback: true, timeout: Infinity });
  await expect(terminal).not.toHaveInScrollback('text', { after, timeout: 0 });
  await expect(terminal).not.toHaveExited({ timeout: undefined });
  expect(takeDoubts(terminal)).toEqual([]);

  await expect(terminal).toShow('text', { scrollBack: true });
  await expect(terminal.getByText('text', { index: 5 })).toBeOnScreen({ timeOut: 1 });
  await terminal.press('a', 'b');
  expect(takeDoubts(terminal)).toEqual([
    expect.stringMatching(/"scrollBack" of toShow\(\) is unknown.*"scrollback"/),
    expect.stringContaining('"index" of getByText() is unknown'),
    expect.stringContaining('"timeOut" of toBeOnScreen() is unknown'),
    'press() takes one argument, and ignores the others.',
  ]);
});

test('options are honoured beside a locator', async ({ workspace }) => {
  const terminal = await shown(workspace, 'first\n\n\n\nlast', { rows: 2 });
  const after = terminal.mark();

  await terminal.waitFor(terminal.getByText('first'), { scrollback: true });
  await expect(terminal.waitFor(terminal.getByText('last'), { after, ...SOON })).rejects.toThrow('timed out');
  await expect(expect(terminal).toHaveInScrollback('first', { after, ...SOON })).rejects.toThrow(
    'in the scrollback, but the locator leaves it out',
  );
});

test('clearing the screen does not make the scrollback new', async ({ workspace }) => {
  const frames = ['x 1\n\nx 2\nx 3', '\nx 4\n\n\x1b[H\x1b[2Jx 5\n\nend'];
  const terminal = await workspace.launch(...stepping(...frames), { rows: 2 });
  await expect(terminal).toShow('x 3');
  const fresh = terminal.getByText(/x \d/, { scrollback: true, after: terminal.mark() });

  await terminal.press('a');
  await expect(terminal).toShow('end');

  expect([fresh.count(), fresh.text(), fresh.last().text()]).toEqual([2, 'x 4', 'x 5']);
});

test('a negated search is a doubt only when lines that it wanted are lost', async ({ workspace }) => {
  const frames = [`ERROR${'\n'.repeat(20)}end`, '\x1b[3Jcleared'];
  const terminal = await workspace.launch(...stepping(...frames), { rows: 3, scrollback: 5 });
  await expect(terminal).toHaveInScrollback('end');
  const error = terminal.getByText('ERROR', { scrollback: true });

  await expect(terminal).not.toShow('ERROR');
  await expect(terminal).not.toHaveInScrollback('ERROR', { after: terminal.mark() });
  await expect(error.within({ top: -6 })).toHaveMatches(0);
  await expect(terminal.getByText('end', { scrollback: true })).not.toHaveMatches(0);
  expect(takeDoubts(terminal)).toEqual([]);

  await expect(terminal).not.toHaveInScrollback('ERROR');
  await expect(error).toHaveMatches(0);
  expect(terminal.timeline.doubts[0].site.file).toBe(test.info().file);
  expect(takeDoubts(terminal)).toEqual(Array(2).fill(expect.stringContaining('scrollback has overflowed')));

  await terminal.press('a');
  await expect(terminal).toShow('cleared');
  await expect(error).not.toBeOnScreen();
  expect(takeDoubts(terminal)).toEqual([]);
});

test('a crash is noticed only by asking for the signal, and a missing await shows', async ({ inner }) => {
  const crash = "const terminal = await workspace.launch('sh', ['-c', 'echo up; read a; kill -ABRT $$']);";
  const enter = "await terminal.press('Enter');";
  const bodies = {
    'waits only': `${enter} await terminal.waitForExit(); await expect(terminal).toHaveExited();`,
    'asks too early': `await expect(terminal).not.toHaveExited({ signal: 'SIGINT' }); ${enter} await terminal.waitForExit();`,
    'forgets an await':
      "await terminal.waitFor('up'); void terminal.getByText('up').waitFor(); await terminal.close();",
    'uses the matcher': `${enter} await expect(terminal).toHaveExited({ signal: 'SIGIOT' });`,
    'reads the result': `${enter} expect((await terminal.waitForExit()).signal).toBe('SIGABRT');`,
    'reads exit': `${enter} await terminal.waitForExit(); expect(terminal.exit.signal).toBe('SIGABRT');`,
  };
  const source = Object.entries(bodies).map(
    ([title, body]) => `test('${title}', async ({ workspace }) => { ${crash} ${body} });`,
  );

  const { tests } = await inner.run({
    'a.spec.js': spec(source.join('\n')),
  });

  expect(tests.map(({ error, status }) => /did not check|await missing/.exec(error)?.[0] ?? status)).toEqual([
    ...['did not check', 'did not check', 'await missing'],
    ...['passed', 'passed', 'passed'],
  ]);
});

test('a wait with no limit ends when the test has failed', async ({ workspace }) => {
  const terminal = await shown(workspace);
  const problem = terminal.timeline.addProblem('Something broke.');

  const { message } = await errorOf(terminal.waitFor('never', { timeout: Infinity }));

  problem.raised = true;
  expect(message).toMatch(/the test has failed already[^]*Something broke/);
});
