import { expect, test, tool } from 'fleetwright';

test('answers a prompt headless', async ({ agent, model }) => {
  model.when({ user: /capital of France/ }).say('Paris.');

  const result = await agent.ask('What is the capital of France?');

  expect(result.exitCode).toBe(0);
  expect(result.stdout).toContain('Paris');
  expect(model.requests.map((request) => request.user)).toEqual(['What is the capital of France?']);
  expect(result.tokens.totalTokens).toBeGreaterThan(0);
});

test('reads a file and sends its content to the model', async ({ agent, model, workspace }) => {
  await workspace.write({ 'notes.txt': 'the door code is 4817\n' });
  model
    .when({ user: /notes\.txt/ })
    .call(tool.read('notes.txt'))
    .say('Read it.');

  const result = await agent.ask('Read notes.txt');

  expect(result.exitCode).toBe(0);
  await expect(model).toHaveReceived({ toolResult: 'the door code is 4817' });
});

test('writes a file', async ({ agent, model, workspace }) => {
  model
    .when({ user: /hello\.txt/ })
    .call(tool.write('hello.txt', 'hi\n'))
    .say('Written.');

  const result = await agent.ask('Create hello.txt holding just the word hi');

  expect(result.exitCode).toBe(0);
  await expect(workspace.file('hello.txt')).toHaveContent(/^hi\n?$/);
});

test('runs a shell command', async ({ agent, model, workspace }) => {
  const command = 'git log --format=%s | tee log.txt';
  await workspace.commit('a commit for the shell to find');
  model
    .when({ user: /git log/ })
    .call(tool.shell(command))
    .say('Ran it.');

  const result = await agent.ask(`Run this in the shell: ${command}`);

  expect(result.exitCode).toBe(0);
  await expect(workspace.file('log.txt')).toHaveContent('a commit for the shell to find\nInitial commit\n');
  await expect(model).toHaveReceived({ toolResult: 'a commit for the shell to find' });
});

test(
  'a prompt that looks like a flag or a file arrives as typed',
  { tag: '@scripted' },
  async ({ agent, model }) => {
    const prompts = ['--help me with "these" 2 things', '@everyone say hello'];
    model.when({}).say('Hello.');

    for (const prompt of prompts) await agent.ask(prompt);

    expect(model.requests.map((request) => request.user)).toEqual(prompts);
  },
);
