import { expect, test } from 'fleetwright';
import { renderSnapshot } from '../helpers/terminal/snapshot.js';
import { errorOf, printing } from './support/programs.js';

const SECRET = 'hunter2-very-secret-value';
const STARS = '*'.repeat(SECRET.length);

async function leaking(workspace, text, options = {}) {
  const terminal = await workspace.launch(...printing(`${text}\nend`), options);
  await terminal.waitFor('end');
  workspace.secret(SECRET);
  return terminal;
}

test('a check that a secret is absent fails when it is there, and does not show it', async ({
  workspace,
}) => {
  const terminal = await leaking(workspace, `\x1b]2;${SECRET}\x07key=${SECRET}`, { cols: 20 });
  const options = { timeout: 100 };

  const errors = [
    await errorOf(() => expect(terminal).not.toShow(SECRET, options)),
    await errorOf(() => expect(terminal).not.toHaveInScrollback(/hunter\d/, options)),
    await errorOf(() => expect(terminal).not.toHaveWindowTitle(SECRET, options)),
    await errorOf(() => expect(terminal.getByText(SECRET)).toHaveMatches(0, options)),
  ];

  for (const { message } of errors) expect(message).toMatch(/^(?![^]*hunter2).*timed out/);
  expect(terminal.title()).toBe(STARS);
  await expect(terminal).toHaveWindowTitle(STARS);
});

test('what a locator gives is masked, however it was found', async ({ workspace }) => {
  const terminal = await leaking(workspace, `漢 key=${SECRET} ok  \nnext`);
  const key = terminal.getByText(/key=hunter\S+ ok\nnext/);

  expect(key.text()).toBe(`key=${STARS} ok\nnext`);
  expect(key.position()).toEqual({ row: 0, col: 3 });
  expect(
    terminal
      .getByText('hunter2')
      .within({ left: 5 })
      .cells()
      .map((cell) => cell.text),
  ).toEqual([...'*******']);
  expect(String(terminal.getByText(SECRET))).toBe(`getByText('${STARS}')`);
});

test('one place counts once, and the masked text still matches', async ({ workspace }) => {
  const terminal = await leaking(workspace, `a=${SECRET} b=open\nc=${SECRET}`);
  const places = (pattern) =>
    terminal
      .getByText(pattern)
      .matches()
      .map((match) => match.text);

  expect(places(/\w=\S+/)).toEqual([`a=${STARS}`, 'b=open', `c=${STARS}`]);
  expect(places(/\w=\w/)).toEqual(['a=*', 'b=o', 'c=*']);
  expect(places(/^/)).toHaveLength(3);
  await expect(terminal.getByText(STARS)).toHaveMatches(2);
  await expect(terminal).not.toShow(SECRET, { after: terminal.mark() });
});

test("a snapshot's masks see only the masked text", async ({ workspace }) => {
  const terminal = await leaking(workspace, `key=${SECRET}`);

  const mask = [SECRET, terminal.getByText(SECRET)];

  expect(renderSnapshot(terminal.screen.frame(), {}, { mask })).toContain(`key=${STARS}\n`);
});

test('the real text has the scrollback, both screens and the title, unwrapped', async ({ workspace }) => {
  const terminal = await leaking(workspace, `${SECRET}\n1\n2\n3\x1b]2;title\x07\x1b[?1049h\x1b[Hfull`, {
    cols: 10,
    rows: 3,
  });

  expect(terminal.realText()).toBe(`${SECRET}\n1\n2\n3\nfull\nend\ntitle`);
});
