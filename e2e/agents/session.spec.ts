import { expect, test, tool } from 'fleetwright';

test('an interrupt stops a streaming answer', { tag: '@scripted' }, async ({ agent, model }) => {
  const gate = model.gate();
  model.when({ user: /long story/ }).say(['Once upon a time\n\nthere was\n\n', gate, 'the ending']);
  model.when({ user: /still there/ }).say('Still here.');
  const terminal = await agent.launch();
  await terminal.submit('Tell me a long story');
  await expect(terminal).toShow('Once upon a time');

  await terminal.interrupt();

  await gate.abandoned();
  gate.open();
  await terminal.idle();
  await terminal.submit('Are you still there?');
  await expect(terminal).toShow('Still here.');
  await expect(terminal).not.toShow('the ending');
});

test('a second prompt carries the first turn', async ({ agent, model }) => {
  model.when({ user: /six times seven/ }).say('42');
  model.when({ user: /double/ }).say('84');
  const terminal = await agent.launch();
  await terminal.submit('What is six times seven? Answer in digits.');
  await expect(terminal).toShow(/\s42\b(?![%./])/);
  await terminal.idle();

  await terminal.submit('Now double it.');

  await expect(model).toHaveReceived({ user: 'Now double it.', text: 'six times seven' });
  const answers = model.requests.at(-1)?.messages.filter((message) => message.role === 'assistant');
  expect(answers?.[0]?.text).toContain('42');
});

test('idle waits for the whole answer', { tag: '@scripted' }, async ({ agent, model, workspace }) => {
  await workspace.write({ 'notes.txt': 'the door code is 4817\n' });
  model.when({ user: /notes/ }).call(tool.read('notes.txt')).say('Read it.');
  const terminal = await agent.launch();

  await terminal.submit('Read the notes');
  await terminal.idle();

  expect(model.requests.map((request) => request.turn)).toEqual([1, 2]);
});

test('quits cleanly', async ({ agent }) => {
  const terminal = await agent.launch();

  await terminal.quit();

  await expect(terminal).toHaveExited({ exitCode: 0 });
});
