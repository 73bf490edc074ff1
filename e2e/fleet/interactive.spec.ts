import { type Cli, expect, type Model, type LaunchOptions, type Terminal, tool } from 'fleetwright';
import { wording } from './contract.js';
import { test } from './fleet.js';

async function atPrompt(cli: Cli, options?: LaunchOptions): Promise<Terminal> {
  const terminal = await cli.launch([], options);
  await expect(terminal).toShow(wording.prompt);
  return terminal;
}

test.describe('without a model', { tag: '@no-model' }, () => {
  test('shows a prompt and answers /help', async ({ cli }) => {
    const terminal = await atPrompt(cli);

    await terminal.submit('/help');

    await expect(terminal).toShow(/^\/feature +\w/);
  });

  test('completes a slash command', async ({ cli }) => {
    const terminal = await atPrompt(cli);
    await terminal.type('/diag');
    await expect(terminal).toShow('/diag');

    await terminal.press('Tab');

    await expect(terminal).toShow(`${wording.prompt}/diagnose`);
  });

  test('recalls history from an earlier session', async ({ cli }) => {
    const first = await atPrompt(cli);
    await first.submit('/crews');
    await expect(first).toShow(wording.empty('crews'));
    await first.endInput();
    await expect(first).toHaveExited({ exitCode: 0 });
    const second = await atPrompt(cli);

    await second.press('ArrowUp');

    await expect(second).toShow(`${wording.prompt}/crews`);
  });

  test('fits its help to the window after a resize', async ({ cli }) => {
    const terminal = await atPrompt(cli, { cols: 100, rows: 40 });

    await terminal.resize(40, 40);
    await terminal.submit('/help');

    await expect(terminal).toShow(/^\/diagnose.{30}…$/);
  });

  test('leaves on /exit', async ({ cli }) => {
    const terminal = await atPrompt(cli);

    await terminal.submit('/exit');

    await expect(terminal).toHaveExited({ exitCode: 0 });
  });
});

test.describe('with a model', { tag: '@scripted' }, () => {
  const scriptGreeting = (model: Model): void => {
    model
      .when({ user: /greeting/ })
      .call(tool.write('hello.txt', 'hi\n'))
      .say('Finished.');
  };

  test('writes when the permission question is approved', async ({ cli, model, workspace }) => {
    scriptGreeting(model);
    const terminal = await atPrompt(cli);
    await terminal.submit('add a greeting');
    await expect(terminal).toShow(wording.permissionQuestion('hello.txt'));
    await expect(workspace.file('hello.txt')).not.toExist();

    await terminal.submit('y');

    await expect(workspace.file('hello.txt')).toHaveContent('hi\n');
  });

  test('writes nothing when the permission question is denied', async ({ cli, model, workspace }) => {
    scriptGreeting(model);
    const terminal = await atPrompt(cli);
    await terminal.submit('add a greeting');
    await expect(terminal).toShow(wording.permissionQuestion('hello.txt'));
    const asked = terminal.mark();

    await terminal.submit('n');

    await expect(terminal).toShow(wording.refused);
    await expect(terminal).toShow(wording.prompt, { after: asked });
    await expect(workspace.file('hello.txt')).not.toExist();
  });

  test('Ctrl+C stops a stream and keeps the session', async ({ cli, model }) => {
    const gate = model.gate();
    model.when({ user: /story/ }).say(['Once upon a time', gate, 'the ending']);
    const terminal = await atPrompt(cli);
    await terminal.submit('tell a story');
    await expect(terminal).toShow('Once upon a time');

    await terminal.press('Control+C');

    await gate.abandoned();
    await expect(terminal).toShow(wording.interrupted);
    await terminal.submit('/crews');
    await expect(terminal).toShow(wording.empty('crews'));
  });
});
