import { expect, test, tool } from 'fleetwright';

const PROMPT = 'Add a greeting: create hello.txt holding just the word hi';

test.beforeEach(({ agent, model }) => {
  agent.requires('permissions');
  model
    .when({ user: /greeting/ })
    .call(tool.write('hello.txt', 'hi\n'))
    .say('Finished.');
});

test('asks permission and writes when approved', async ({ agent, model, workspace }) => {
  const terminal = await agent.launch();
  await terminal.submit(PROMPT);

  await expect(terminal.question()).toBeOnScreen();
  await expect(workspace.file('hello.txt')).not.toExist();
  await terminal.approve();

  await expect(workspace.file('hello.txt')).toHaveContent(/^hi\n?$/);
  await expect(model).toHaveReceived({ user: /greeting/, turn: 2 });
});

test('writes nothing when denied', async ({ agent, workspace }) => {
  const terminal = await agent.launch();
  await terminal.submit(PROMPT);

  await terminal.deny();
  await terminal.idle();

  await expect(workspace.file('hello.txt')).not.toExist();
});
