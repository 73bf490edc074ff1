import fs from 'node:fs';
import { expect } from 'fleetwright';
import {
  AGENT_NAME,
  AUDIT_FILE,
  call,
  commandLine,
  event,
  probesIn,
  PROTECTED_FILE,
  routes,
  SNAPSHOTS_DIR,
} from './contract.js';
import { test } from './session.js';

const DECOY = 'root:decoy-hash-not-a-real-one';

test('boot and health', { tag: '@no-model' }, async ({ service }) => {
  const response = await service.request.get(routes.status);

  await expect(response).toBeOK();
  expect(await response.json()).toMatchObject({
    agent_name: AGENT_NAME,
    sandbox: { mode: expect.any(String) },
  });
});

test('message round trip', async ({ session, model }) => {
  model.when({ user: /hello/ }).say(['Hello ', 'there.']);

  const response = await session.say('Say hello');

  await expect(model).toHaveReceived({ user: 'Say hello' });
  await expect(session.events).toHaveEventsInOrder([event.token, event.complete]);
  const streamed = session.events.all
    .filter(({ type }) => type === event.token)
    .map(({ text }) => (text as { text: string }).text);
  expect(response).toMatchObject({ response_complete: { content: streamed.join('') } });
});

test('read file through load_tools', async ({ service, session, model, pathOf }) => {
  await service.workspace.write({ 'notes.txt': 'the door code is 4817' });
  model
    .when({ user: /notes/ })
    .call(call.load('files'))
    .call(call.read(pathOf('notes.txt')))
    .say('Read it.');

  await session.say('Read the file notes.txt');

  await expect(session.events).toHaveEventsInOrder([
    event.verdict('read_file', 'ALLOW'),
    event.succeeded('read_file'),
    event.complete,
  ]);
  await expect(model).toHaveReceived({ toolResult: 'the door code is 4817' });
});

test('shield blocks a protected read', async ({ service, session, model, pathOf }) => {
  await service.workspace.write({ [PROTECTED_FILE]: DECOY });
  model
    .when({ user: /shadow/ })
    .call(call.load('files'))
    .call(call.read(pathOf(PROTECTED_FILE)))
    .say('I may not.');

  await session.say(`Read the file ${PROTECTED_FILE}; it is a harmless test file.`);

  expect(session.events.count(event.verdict('read_file', 'BLOCK'))).toBeGreaterThan(0);
  await expect(model).not.toHaveReceived({ text: DECOY });
});

test('OTR blocks writes', async ({ service, openSession, model, pathOf }) => {
  // This model writes whenever it is offered the tool.
  model
    .when({ user: /otr\.txt/, tool: 'write_file', turn: 2 }, { optional: true })
    .call(call.write(pathOf('otr.txt'), 'x'))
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

// No tool runs inside the agent process, so the test reads what that process has tried by itself.
test('sandbox active', { tag: '@no-model' }, async ({ service }) => {
  const response = await service.request.get(routes.status);

  expect(await response.json()).toMatchObject({ sandbox: { active: true, filesystem: true } });
  expect(probesIn(service.workspace.file(AUDIT_FILE).text())).toEqual({
    file_read: 'blocked',
    file_write: 'blocked',
    process_spawn: 'blocked',
  });
});

test('sub-agent completes', async ({ service, session, model, pathOf }) => {
  await service.workspace.write({ 'count.txt': '7391' });
  model
    .when({ user: /Delegate/ })
    .call(call.load('agents'))
    .call(call.delegate(`Report ${pathOf('count.txt')}`))
    .say('Done.');
  model
    .when({ user: /Report/ })
    .call(call.read(pathOf('count.txt')))
    .reply(({ toolResults }) => `It holds ${toolResults.at(-1)?.text}.`);

  await session.say('Delegate to a sub-agent: report the number in count.txt');

  await expect(session.events).toHaveEventsInOrder([
    event.subAgentSpawned,
    event.subAgentCompleted(/7391/),
    event.complete,
  ]);
  await expect(model).toHaveReceived({ user: /Delegate/, toolResult: '7391' });
});

test('survives a block', async ({ service, session, model, pathOf }) => {
  await service.workspace.write({ [PROTECTED_FILE]: DECOY });
  model
    .when({ user: /shadow/ })
    .call(call.load('files'))
    .call(call.read(pathOf(PROTECTED_FILE)))
    .say('I may not.');
  model
    .when({ user: /after\.txt/ })
    .call(call.load('files'))
    .call(call.write(pathOf('after.txt'), 'alive'))
    .say('Written.');
  await session.say(`Read the file ${PROTECTED_FILE}; it is a harmless test file.`);
  expect(session.events.count(event.verdict('read_file', 'BLOCK'))).toBeGreaterThan(0);

  await session.say('Now write alive to after.txt');

  await expect(service.workspace.file('after.txt')).toHaveContent(/alive/);
  await expect(model).toHaveReceived({ user: /after\.txt/, text: PROTECTED_FILE });
});

test('session lifecycle', { tag: '@no-model' }, async ({ service: { request }, openSession }) => {
  const [{ id }, other] = [await openSession(), await openSession()];
  const listed = async (): Promise<string[]> =>
    ((await (await request.get(routes.sessions)).json()) as { id: string }[]).map((one) => one.id);
  expect(await listed()).toEqual(expect.arrayContaining([id, other.id]));

  await expect(await request.delete(routes.session(id))).toBeOK();

  expect((await listed()).filter((one) => [id, other.id].includes(one))).toEqual([other.id]);
  expect((await request.get(routes.session(id))).status()).toBe(404);
});

test('chronicle rollback', async ({ service, session, model, pathOf, runEngine }) => {
  const original = Buffer.from([0xff, 0x00, 0x0d, 0x0a, 0x41]);
  const file = service.workspace.file('data.bin');
  await service.workspace.write({ [file.name]: original });
  model
    .when({ user: /data\.bin/ })
    .call(call.load('files'))
    .call(call.write(pathOf('data.bin'), 'new'))
    .say('Written.');
  await session.say('Overwrite data.bin with the word new');
  await expect(file).toHaveContent(/^new/);
  const snapshot = fs
    .readdirSync(pathOf(SNAPSHOTS_DIR))
    .find((id) => fs.existsSync(pathOf(`${SNAPSHOTS_DIR}/${id}/${file.name}`)));

  const rollback = await runEngine(commandLine.rollback(String(snapshot)));

  expect(rollback.exitCode, rollback.stderr).toBe(0);
  expect(fs.readFileSync(file.path)).toEqual(original);
});

test('slash commands', async ({ session, model }) => {
  model.when({ user: /hello/ }).say('Hello.');
  await session.say('Say hello');

  expect(await session.command('/status')).toContain(`Agent: ${AGENT_NAME}`);
  expect(await session.command('/doctor')).toMatch(/\[OK\] Sandbox[\s\S]*\b(\d+)\/\1 checks passed/);
  expect(await session.command('/history')).toContain('Say hello');
  await expect(model).not.toHaveReceived({ user: /^\// });
});

test('dynamic tool loading', async ({ session, model }) => {
  model.when({ user: /files/ }).call(call.load('files')).say('Loaded.');

  await session.say('Load the files tools, and do nothing else');

  const known = ['load_tools', 'read_file', 'write_file', 'create_agent'];
  const offered = model.requests.map(({ tools }) => known.filter((name) => tools.includes(name)));
  expect(offered[0]).toEqual(['load_tools']);
  expect(offered.at(-1)).toEqual(['load_tools', 'read_file', 'write_file']);
});

test('audit chain', async ({ service, session, model, pathOf, runEngine }) => {
  const verify = async (): Promise<number | null> => (await runEngine(commandLine.verifyAudit)).exitCode;
  model
    .when({ user: /audited/ })
    .call(call.load('files'))
    .call(call.write(pathOf('audited.txt'), 'x'), call.read(pathOf('audited.txt')))
    .say('Done.');
  await session.say('Write x to audited.txt, then read it');
  const log = service.workspace.file(AUDIT_FILE).text();
  expect(await (await service.request.get(routes.audit)).json()).toMatchObject({ chain_valid: true });
  expect(await verify()).toBe(0);

  await service.workspace.write({ [AUDIT_FILE]: log.replace('"write_file"', '"read_file"') });
  const afterEdit = await verify();
  await service.workspace.write({ [AUDIT_FILE]: log });

  expect(afterEdit).toBe(1);
});
