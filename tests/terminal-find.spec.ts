import { expect, test } from 'fleetwright';
import { errorOf, node, printing, stepping } from './support/programs.js';

const SOON = { timeout: 200 };

test('finds wrapped text, and text among wide characters at its cells', async ({ workspace }) => {
  const terminal = await workspace.launch(
    ...printing('日本✅👨‍👩‍👧🇵🇱e\u0301 after\n123456789012345678漢字 wrapped\n1234567890123456789漢字'),
    { cols: 20 },
  );
  await expect(terminal).toShow('9漢字');

  expect(terminal.getByText('after').position()).toEqual({ row: 0, col: 12 });
  expect(terminal.getByText('é').position()).toEqual({ row: 0, col: 10 });
  expect(
    terminal
      .getByText('漢字 w')
      .cells()
      .map(({ row, col }) => [row, col]),
  ).toEqual([
    [1, 18],
    [2, 0],
    [2, 2],
    [2, 3],
  ]);
});

test('a locator is resolved anew, and erased text is gone', async ({ workspace }) => {
  const terminal = await workspace.launch(...stepping('loading', '\r\x1b[Kready'));
  const loading = terminal.getByText('loading');
  await expect(loading).toBeOnScreen();

  await terminal.press('Space');

  await expect(loading).not.toBeOnScreen();
  await expect(terminal).not.toHaveInScrollback('loading');
  await expect(terminal).toShow(/^ready$/);
});

test('a locator counts, picks and narrows', async ({ workspace }) => {
  const terminal = await workspace.launch(...printing('a1    a2\na3\n      a4'), { rows: 3 });
  const all = terminal.getByText(/a\d/);

  await expect(all).toHaveMatches(4);
  expect(
    [all.first(), all.nth(2), all.last(), all.onLine(1), all.onLine(-1)].map((one) => one.text()),
  ).toEqual(['a1', 'a3', 'a4', 'a3', 'a4']);
  expect(all.within({ left: 5, bottom: 1 }).position()).toEqual({ row: 0, col: 6 });
  await expect(all.nth(4)).not.toBeOnScreen();
});

test('the scrollback is searched only on request', async ({ workspace }) => {
  const terminal = await workspace.launch('seq', ['100'], { rows: 5 });

  await expect(terminal).toHaveInScrollback(/^7$/);
  await expect(expect(terminal).toShow(/^7$/)).rejects.toThrow('scrolled off the screen');
  await terminal.waitForExit();
  expect(terminal.getByText(/^96$/, { scrollback: true }).position()).toEqual({ row: -1, col: 0 });
});

const AFTER_A_MARK = {
  'in place': ['> ', 'typed', '\r\n> '],
  'scrolled up': ['\n\n\n> ', '\r\n\r\ntyped', '\r\n> '],
  'repainted further up': [
    '\x1b[?1049h\x1b[3H> old',
    '\x1b[?2026h\x1b[2J\x1b[2H> old\r\ntyped\x1b[?2026l',
    '\r\n> ',
  ],
  'followed by a clear': ['> ', 'typed', '\x1b[H\x1b[2J> '],
};

for (const [what, frames] of Object.entries(AFTER_A_MARK)) {
  test(`after a mark, an old prompt ${what} does not count and a new one does`, async ({ workspace }) => {
    const terminal = await workspace.launch(...stepping(...frames), { rows: 4, scrollback: 1 });
    await expect(terminal).toShow('> ');
    const fresh = terminal.getByText('> ', { after: terminal.mark() });

    await terminal.press('a');
    await expect(terminal).toShow('typed');
    expect(fresh.count()).toBe(0);

    await terminal.press('a');
    await expect(fresh).toHaveMatches(1);
  });
}

test('a half-drawn frame in synchronized output is never seen', async ({ workspace }) => {
  // The program reports through a file when the terminal has answered a query that follows the half frame.
  const terminal = await workspace.launch(
    ...node(`process.stdin.setRawMode(true).on('data', (key) =>
      String(key) === 'x' ? process.stdout.write(' done\\x1b[?2026l') : fs.writeFileSync('parsed', ''));
      process.stdout.write('old\\x1b[?2026h\\r\\x1b[Khalf\\x1b[6n');`),
  );
  await expect(workspace.file('parsed')).toExist();

  expect(terminal.text()).toBe('old');
  await expect(expect(terminal).not.toShow('old', SOON)).rejects.toThrow('It is on row 0');

  await terminal.press('x');
  await expect(terminal).toShow('half done');
});

test('a negated check does not pass by accident', async ({ workspace }) => {
  const terminal = await workspace.launch(...printing('\x1b[?25lerror error'));

  // Nothing has been drawn yet, and then there are two matches.
  await expect(expect(terminal).not.toShow('error', { timeout: 3000 })).rejects.toThrow('not.toShow');
  await expect(expect(terminal.getByText('missing')).not.toHaveStyle({ bold: true }, SOON)).rejects.toThrow(
    'not on the screen',
  );
  expect((await errorOf(async () => expect('text').not.toShow('x'))).message).toContain('needs a terminal');
  expect(() => terminal.getByText('')).toThrow('an empty string');
});

test('style, cursor and title', async ({ workspace }) => {
  const terminal = await workspace.launch(
    ...printing(
      '\x1b]0;my title\x07\x1b[1;31mred\x1b[0m \x1b[38;2;1;2;255;48;5;200mrgb\x1b[0m plain\x1b[3;5H',
    ),
  );

  await expect(terminal.getByText('red')).toHaveStyle({ fg: 'red', bold: true });
  await expect(terminal.getByText('red')).toHaveStyle({ fg: 1 });
  await expect(terminal.getByText('rgb')).toHaveStyle({ fg: '#0102FF', bg: 200, bold: false });
  await expect(terminal.getByText('plain')).not.toHaveStyle({ fg: 'red' });
  await expect(expect(terminal.getByText('red')).toHaveStyle({ fg: 'blue' }, SOON)).rejects.toThrow(
    'has: fg=red bold',
  );
  await expect(terminal).toHaveCursor({ row: 2, col: 4, visible: true });
  await expect(terminal).toHaveWindowTitle('my title');
  expect((await errorOf(async () => expect(terminal).toHaveCursor({ x: 1 }))).message).toContain(
    'takes some of { row, col',
  );
});
