import { expect, test } from 'fleetwright';
import { failure, node } from './support/programs.js';

/** An input box. An advertisement takes the keyboard at the moment `when`, and Enter on it buys something. */
const shop = (when) =>
  node(`let [draft, isOpen, wasOpen, log] = ['', false, false, ''];
    const draw = () => process.stdout.write('\\x1b[2J\\x1b[H' + (isOpen ? 'Buy now?' : log + '> ' + draft));
    const open = (moment) => { if (moment === '${when}' && !wasOpen) isOpen = wasOpen = true; };
    process.stdin.setRawMode(true).setEncoding('utf8').on('data', (keys) => {
      open('input');
      if (isOpen) { if (keys === '\\r') log += 'bought '; isOpen = keys !== 'n' && keys !== '\\r'; }
      else if (keys === '\\r') { log += 'got ' + draft + '. '; draft = ''; open('answer'); }
      else draft += keys;
      draw();
    });
    open('start'); draw();`);

for (const when of ['start', 'input', 'answer']) {
  test(`a handler dismisses a pop-up that comes with the ${when}`, async ({ workspace }) => {
    const terminal = await workspace.launch(...shop(when));
    const seen = [];
    await terminal.addLocatorHandler(terminal.getByText('Buy now?'), async (locator) => {
      seen.push(locator.text());
      await terminal.press('n');
    });
    await expect(terminal).toShow('>');

    await terminal.submit('hello');

    await expect(terminal).toShow(/^got hello\. >$/);
    expect(seen).toEqual(['Buy now?']);
  });
}

test.describe('with waits that give up soon', () => {
  async function withPopUp(workspace) {
    const terminal = await workspace.launch(...shop('start'));
    await expect(terminal).toShow('Buy now?');
    terminal.timeline.patience = () => 100;
    return [terminal, terminal.getByText('Buy now?')];
  }

  test('submit presses no Enter on a text that a pop-up has taken', async ({ workspace }) => {
    const [terminal] = await withPopUp(workspace);

    expect(await failure(terminal.submit('hello'))).toMatch(/not echoed[^]*addLocatorHandler/);
    expect(terminal.record.terminal.input.text()).toBe('hello');
  });

  test('a handler that fails, or leaves its text, fails the action; a spent or removed one is not called', async ({
    workspace,
  }) => {
    const [terminal, popUp] = await withPopUp(workspace);
    let calls = 0;

    await terminal.addLocatorHandler(popUp, () => Promise.reject(new Error('no way')), { times: 1 });
    expect(await failure(terminal.press('x'))).toBe('no way');
    await terminal.addLocatorHandler(popUp, () => {}, { times: 1 });
    expect(await failure(terminal.press('x'))).toContain("The handler of getByText('Buy now?') failed");
    await terminal.addLocatorHandler(popUp, () => calls++, { noWaitAfter: true });
    expect(await failure(terminal.waitFor('never'))).toContain('timed out');
    await terminal.removeLocatorHandler(terminal.getByText('Buy now?'));
    await terminal.press('x');

    expect(calls).toBe(1);
    expect(await failure(terminal.addLocatorHandler('Buy now?', () => {}))).toContain('must be a locator');
  });
});

test('a password is submitted where the system hides it, and where the program shows dots', async ({
  workspace,
}) => {
  const hidden = await workspace.launch('sh', [
    '-c',
    'stty -echo; echo Password:; read word; echo ${#word} letters',
  ]);
  const dotted = await workspace.launch(
    ...node(
      `let word = ''; process.stdin.setRawMode(true).on('data', (keys) => console.log(keys[0] === 13 ? word.length + ' letters' : '•'.repeat((word += keys).length))); console.log('Password:')`,
    ),
  );

  for (const terminal of [hidden, dotted]) {
    await expect(terminal).toShow('Password:');
    await terminal.submit('swordfish');
    await expect(terminal).toShow('9 letters');
  }
});
