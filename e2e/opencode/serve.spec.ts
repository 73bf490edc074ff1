import { expect, type HttpService, test, tool } from 'fleetwright';

test.use({
  sharedService: {
    args: ['serve', '--hostname=127.0.0.1', '--port=0'],
    env: { OPENCODE_PERMISSION: '{"edit":"allow"}' },
    ready: {
      port: /listening on http:\/\/127\.0\.0\.1:(\d+)/,
      path: '/global/health',
      until: (body) => (body as { healthy: boolean }).healthy,
    },
  },
});

// One after the other, so that one server does for all.
test.describe.configure({ mode: 'default' });

async function newSession({ request }: HttpService): Promise<string> {
  return ((await (await request.post('/session', { data: {} })).json()) as { id: string }).id;
}

test('serve is healthy', { tag: '@no-model' }, async ({ service }) => {
  const response = await service.request.get('/global/health');

  expect(await response.json()).toMatchObject({ healthy: true, version: expect.stringMatching(/^\d+\./) });
});

test('serve creates, lists and deletes a session', { tag: '@no-model' }, async ({ service }) => {
  const events = await service.sse('/event');
  await events.collectUntil('server.connected');
  const id = await newSession(service);
  expect(await (await service.request.get('/session')).text()).toContain(id);

  await service.request.delete(`/session/${id}`);

  expect((await service.request.get(`/session/${id}`)).status()).toBe(404);
  await expect(events).toHaveEventsInOrder([
    { type: 'session.created', properties: { info: { id } } },
    { type: 'session.deleted', properties: { info: { id } } },
  ]);
});

test('serve answers a message with a tool call', async ({ service, model }) => {
  model
    .when({ user: /hello\.txt/ })
    .call(tool.write('hello.txt', 'hi\n'))
    .say('Written.');
  const events = await service.sse('/event');
  await events.collectUntil('server.connected');
  const id = await newSession(service);

  const parts = [{ type: 'text', text: 'Create hello.txt holding just the word hi, with the write tool' }];
  await service.request.post(`/session/${id}/prompt_async`, { data: { parts } });

  await events.collectUntil({ type: 'session.idle', properties: { sessionID: id } }, { timeout: 45_000 });
  await expect(service.workspace.file('hello.txt')).toHaveContent(/^hi\n?$/);
  expect(
    events.count({ properties: { part: { tool: 'write', state: { status: 'completed' } } } }),
  ).toBeGreaterThan(0);
  expect(model.usage.totalTokens).toBeGreaterThan(0);
});
