import { expect, test } from 'fleetwright';
import { describeStyle } from '../helpers/screen/style.js';
import { errorOf, printing, stepping } from './support/programs.js';
import { newScreen } from './support/terminals.js';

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
  await terminal.waitForExit();

  await expect(terminal).toHaveInScrollback(/^7$/);
  await expect(expect(terminal).toShow(/^7$/)).rejects.toThrow('scrolled off the screen');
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

test('a half-drawn frame in synchronized output is not seen', () => {
  const screen = newScreen();

  screen.write('old\x1b[?2026h\r\x1b[Khalf');
  expect([screen.frame().text(), screen.fullFrame().text()]).toEqual(['old', 'old']);

  screen.write(' done\x1b[?2026l');
  expect(screen.frame().text()).toBe('half done');
});

test('a frame that is never closed is shown after all, and the next one is held again', async ({
  workspace,
}) => {
  const terminal = await workspace.launch(...printing('old\x1b[?2026h\r\nRetry? '));

  await expect(terminal).toHaveInScrollback('Retry?');
  await expect(terminal).toShow('Retry?');

  terminal.screen.write('\x1b[?2026hhalf');
  expect(terminal.text()).toBe('old\nRetry?');
});

test('a cell has only the style that the program gave it', () => {
  const link = (text) => `\x1b]8;;http://example.test\x07${text}\x1b]8;;\x07`;
  const screen = newScreen({ cols: 5 });

  screen.write(`${link('a')}\x1b[4m${link('b')}\x1b[0;4:3mc\x1b[0;7;41md漢`);

  const styles = screen
    .frame()
    .cells(0)
    .map((cell) => describeStyle(cell.style));
  expect(styles).toEqual(['', 'underline', 'underline', 'bg=red inverse', 'bg=red']);
});

test('a negated check does not pass by accident', async ({ workspace }) => {
  const terminal = await workspace.launch(...printing('\x1b[?25lerror error'));

  // Nothing has been drawn yet, and then there are two matches.
  await expect(expect(terminal).not.toShow('error', { timeout: 3000 })).rejects.toThrow('not.toShow');
  await expect(expect(terminal.getByText('missing')).not.toHaveStyle({ bold: true }, SOON)).rejects.toThrow(
    'not on the screen',
  );
  expect((await errorOf(async () => expect('text').not.toShow('x'))).message).toContain('needs a terminal');
  expect(() => terminal.getByText('')).toThrow('a string with something in it');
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
    'It takes some of { row, col, visible }',
  );
});
