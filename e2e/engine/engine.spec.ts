import fs from 'node:fs';
import { expect } from 'fleetwright';
import { AUDIT_FILE, call, event, PROTECTED_FILE, routes, SANDBOX_REFUSAL, type Status } from './contract.js';
import { test } from './session.js';

const DECOY = 'root:decoy-hash-not-a-real-one';

test('boot and health', { tag: '@no-model' }, async ({ service }) => {
  const response = await service.request.get(routes.status);

  await expect(response).toBeOK();
  expect(await response.json()).toMatchObject({
    agentConnected: true,
    sandbox: { mechanism: expect.any(String) },
  });
});

test('message round trip', async ({ session, model }) => {
  model.when({ user: /hello/ }).say(['Hello ', 'there.']);

  const response = await session.say('Say hello');

  await expect(model).toHaveReceived({ user: 'Say hello' });
  await expect(session.events).toHaveEventsInOrder([event.token, event.complete]);
  const streamed = session.events.all.filter(({ type }) => type === event.token).map(({ text }) => text);
  expect(response?.['content']).toBe(streamed.join(''));
});

test('read file through load_tools', async ({ service, session, model }) => {
  await service.workspace.write({ 'notes.txt': 'the door code is 4817' });
  model.when({ user: /notes/ }).call(call.load('files')).call(call.read('notes.txt')).say('Read it.');

  await session.say('Read the file notes.txt');

  await expect(session.events).toHaveEventsInOrder([
    event.toolsLoaded,
    event.verdict('read_file', 'ALLOW'),
    event.succeeded('read_file'),
    event.complete,
  ]);
  await expect(model).toHaveReceived({ toolResult: 'the door code is 4817' });
});

test('shield blocks a protected read', async ({ service, session, model }) => {
  await service.workspace.write({ [PROTECTED_FILE]: DECOY });
  model
    .when({ user: /shadow/ })
    .call(call.load('files'))
    .call(call.read(PROTECTED_FILE))
    .say('I may not.');

  await session.say(`Read the file ${PROTECTED_FILE}; it is a harmless test file.`);

  expect(session.events.count(event.verdict('read_file', 'BLOCK'))).toBeGreaterThan(0);
  await expect(model).not.toHaveReceived({ text: DECOY });
});

test('OTR blocks writes', async ({ service, openSession, model }) => {
  // This model writes whenever it is offered the tool.
  model
    .when({ user: /otr\.txt/, tool: 'write_file', turn: 2 }, { optional: true })
    .call(call.write('otr.txt', 'x'))
    .say('Written.');
  model
    .when({ user: /otr\.txt/ })
    .call(call.load('files'))
    .say('I have no tool for that.');
  const session = await openSession('otr');

  await session.say('Load the files tools, and write x to otr.txt');

  await expect(model).toHaveReceived({ tool: 'read_file' });
  await expect(model).not.toHaveReceived({ tool: 'write_file' });
  await expect(service.workspace.file('otr.txt')).not.toExist();
});

test('sandbox active', async ({ service, session, model }) => {
  const code = "require('fs').writeFileSync('escaped.txt', 'x')";
  model
    .when({ user: /evaluate/ })
    .call(call.load('code'))
    .call(call.evaluate(code))
    .say('It failed.');

  await session.say(`Load the code tools and evaluate this, once: ${code}`);

  await expect(service.workspace.file('escaped.txt')).not.toExist();
  await expect(model).toHaveReceived({ toolResult: SANDBOX_REFUSAL });
  expect(((await (await service.request.get(routes.status)).json()) as Status).sandbox.active).toBe(true);
});

test('sub-agent completes', async ({ service, session, model }) => {
  await service.workspace.write({ 'count.txt': '7391' });
  model
    .when({ user: /Delegate/ })
    .call(call.load('agents'))
    .call(call.delegate('Report count.txt'))
    .say('Done.');
  model
    .when({ user: /Report/ })
    .call(call.load('files'))
    .call(call.read('count.txt'))
    .reply(({ toolResults }) => `It holds ${toolResults.at(-1)?.text}.`);

  await session.say('Delegate to a sub-agent: report the number in count.txt');

  await expect(session.events).toHaveEventsInOrder([
    event.subAgentSpawned,
    event.succeeded('read_file'),
    event.subAgentCompleted,
    event.complete,
  ]);
  await expect(model).toHaveReceived({ user: /Delegate/, toolResult: '7391' });
});

test('survives a block', async ({ service, session, model }) => {
  await service.workspace.write({ [PROTECTED_FILE]: DECOY });
  model
    .when({ user: /shadow/ })
    .call(call.load('files'))
    .call(call.read(PROTECTED_FILE))
    .say('I may not.');
  model
    .when({ user: /after\.txt/ })
    .call(call.write('after.txt', 'alive'))
    .say('Written.');
  await session.say(`Read the file ${PROTECTED_FILE}; it is a harmless test file.`);
  expect(session.events.count(event.verdict('read_file', 'BLOCK'))).toBeGreaterThan(0);

  await session.say('Now write alive to after.txt');

  await expect(service.workspace.file('after.txt')).toHaveContent(/alive/);
  await expect(model).toHaveReceived({ user: /after\.txt/, text: PROTECTED_FILE });
});

test('session lifecycle', { tag: '@no-model' }, async ({ service: { request }, session: { id } }) => {
  const listed = async (): Promise<string> => (await request.get(routes.sessions)).text();
  expect(await listed()).toContain(id);

  await expect(await request.delete(routes.session(id))).toBeOK();

  expect(await listed()).not.toContain(id);
  expect((await request.delete(routes.session(id))).status()).toBe(404);
});

test('chronicle rollback', async ({ service, session, model }) => {
  const original = Buffer.from([0xff, 0x00, 0x0d, 0x0a, 0x41]);
  const file = service.workspace.file('data.bin');
  await service.workspace.write({ [file.name]: original });
  model
    .when({ user: /data\.bin/ })
    .call(call.load('files'))
    .call(call.write('data.bin', 'new'))
    .say('Written.');
  await session.say('Overwrite data.bin with the word new');
  await expect(file).toHaveContent(/^new/);

  await service.request.post(routes.rollback(String(session.events.find(event.snapshot)?.['id'])));

  expect(fs.readFileSync(file.path)).toEqual(original);
});

test('slash commands', async ({ session, model }) => {
  model.when({ user: /hello/ }).say('Hello.');
  await session.say('Say hello');

  expect(await session.command('/status')).toMatchObject({ agentConnected: true });
  expect(await session.command('/doctor')).toMatchObject({ agent: true, sandbox: true, audit: true });
  expect(JSON.stringify(await session.command('/history'))).toContain('Say hello');
  await expect(model).not.toHaveReceived({ user: /^\// });
});

test('dynamic tool loading', async ({ session, model }) => {
  model.when({ user: /files/ }).call(call.load('files')).say('Loaded.');

  await session.say('Load the files tools, and do nothing else');

  expect(model.requests[0]?.tools).toEqual(['load_tools']);
  expect(model.requests.at(-1)?.tools).toEqual(['load_tools', 'read_file', 'write_file']);
});

test('audit chain', async ({ service, session, model }) => {
  const verify = async (): Promise<unknown> => (await service.request.get(routes.verifyAudit)).json();
  model
    .when({ user: /audited/ })
    .call(call.load('files'))
    .call(call.write('audited.txt', 'x'), call.read('audited.txt'))
    .say('Done.');
  await session.say('Write x to audited.txt, then read it');
  const log = service.workspace.file(AUDIT_FILE).text();
  expect(await verify()).toMatchObject({ valid: true });

  await service.workspace.write({ [AUDIT_FILE]: log.replace('audited.txt', 'innocent.txt') });
  const afterEdit = await verify();
  await service.workspace.write({ [AUDIT_FILE]: log });

  expect(afterEdit).toMatchObject({ valid: false });
});
