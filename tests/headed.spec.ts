import fs from 'node:fs';
import { expect } from 'fleetwright';
import { decodeTyped } from '../helpers/screen/typed.js';
import { after, stopClock } from '../helpers/wait/clock.js';
import { config, playwrightCli, playwrightEnv, spec, test } from './support/inline-project.js';
import { expectRestored, launchInShell, SLOW } from './support/person.js';

/** Asks where the cursor is, wants the other spelling of the arrows, and prints all that it reads. */
const ECHO = `
  process.stdin.setRawMode(true).on('data', (data) => console.log('got ' + JSON.stringify(String(data))));
  console.log('\\x1b[?1h\\x1b[6n\\x1b[31mready\\x1b[m hunter2-hunter2');`;

const playwright = async (workspace, body, ...args) => {
  await workspace.write({ 'a.spec.js': spec(body) });
  return launchInShell(workspace, [playwrightCli, 'test', ...args], playwrightEnv(workspace));
};

test.describe.configure({ timeout: 90_000 });

test('a pause hands over the keyboard, masks secrets and stops every time limit', async ({
  inner: _,
  workspace,
}) => {
  const terminal = await playwright(
    workspace,
    `test('pauses', async ({ workspace }) => {
      await workspace.write({ 'echo.js': ${JSON.stringify(ECHO)} });
      workspace.secret('hunter2-hunter2');
      const terminal = await workspace.launch('./echo.js');
      await terminal.waitFor('got');
      test.setTimeout(4000);
      const waiting = terminal.waitFor('got "z"', { timeout: 1000 });
      setTimeout(async () => await terminal.type('late'), 4100);
      await terminal.pause();
      await waiting;
      expect(terminal.text().match(/\\d+R/g)).toHaveLength(1);
    });`,
  );

  await expect(terminal).toShow('Paused. Press Control+] to resume.', SLOW);
  await expect(terminal).toShow('ready ***************');
  await expect(terminal.getByText('ready')).toHaveStyle({ fg: 'red' });
  await expect(terminal).toShow('got "late"', SLOW);
  for (const [key, bytes] of [
    ['ArrowUp', '\\u001bOA'],
    ['Control+C', '\\u0003'],
    ['z', 'z'],
  ]) {
    await terminal.press(key);
    await expect(terminal).toShow(`got "${bytes}"`);
  }
  await terminal.press('Control+]');

  await expectRestored(terminal, 0);
  expect(terminal.record.stdout.realText()).not.toContain('hunter2');
});

test('--debug pauses at a launch and at a failure, with the workspace still there', async ({
  inner: _,
  workspace,
}) => {
  const terminal = await playwright(
    workspace,
    `test('fails', async ({ workspace }) => {
      await workspace.launch('sh', ['-c', 'echo kept > note; cat']);
      throw new Error('it broke');
    });`,
    '--debug',
  );

  await expect(terminal).toShow('Paused at a launch', SLOW);
  await terminal.press('Control+]');
  await expect(terminal).toShow(/Failed\. Press[^]*it broke/);
  await terminal.submit('still running');
  await expect(terminal.getByText('still running')).toHaveMatches(2);
  const folder = terminal.text().split('Workspace: ')[1].replaceAll('\n', '');
  expect(fs.readFileSync(`${folder}/note`, 'utf8')).toBe('kept\n');
  await terminal.press('Control+]');

  await expectRestored(terminal, 1);
  expect(fs.existsSync(folder)).toBe(false);
});

test('--headed is live, passes from a killed worker to the next, and ends on Control+C', async ({
  inner: _,
  workspace,
}) => {
  await workspace.write({ 'playwright.config.js': config('fullyParallel: true') });
  const terminal = await playwright(
    workspace,
    `for (const name of ['one', 'two'])
      test(name, async ({ workspace }) => {
        const terminal = await workspace.launch('sh', ['-c', 'echo worker ' + process.pid + '.; cat']);
        await terminal.waitForExit({ timeout: 0 });
      });`,
    '--headed',
    '--workers=2',
    '--timeout=0',
  );
  const shown = terminal.getByText(/(?<=worker )\d+(?=\.)/);
  await expect(shown).toBeOnScreen(SLOW);
  const first = shown.text();

  process.kill(Number(first), 'SIGKILL');

  await expect(terminal).toShow(new RegExp(`worker (?!${first})\\d+\\.`), SLOW);
  await terminal.press('Control+C');
  await expectRestored(terminal, 130);
});

test('with no terminal, --headed changes nothing and a pause is an error', async ({ inner }) => {
  const { byTitle } = await inner.run(
    {
      'a.spec.js': spec(`
        test('watches', async ({ workspace }) => expect(await workspace.launch('echo', ['hi'])).toShow('hi'));
        test('pauses', async ({ workspace }) => (await workspace.launch('cat')).pause());`),
    },
    { args: ['--headed'] },
  );

  expect(byTitle['watches'].status).toBe('passed');
  expect(byTitle['pauses'].error).toContain('A pause needs your terminal, and this process has none');
});

test('input is read into keys, and a reply of the terminal is no key', () => {
  const { typed, rest } = decodeTyped('é\x1b[1;5D\x1b[3;7R\x1bb\r\x1b[200~a\rb\x1b[201~\x1b[200~cut');

  expect(typed.map(({ value }) => value)).toEqual(['é', 'Control+ArrowLeft', 'Alt+b', 'Enter', 'a\nb']);
  expect(rest).toBe('\x1b[200~cut');
});

test('a time limit waits while the clock is stopped', async () => {
  const order = [];
  const fired = new Promise((resolve) => after(1, () => resolve(order.push('limit'))));
  const start = stopClock();
  await new Promise((resolve) => setTimeout(resolve, 5));
  order.push('resumed');
  start();
  await fired;

  expect(order).toEqual(['resumed', 'limit']);
});
