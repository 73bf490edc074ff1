// One job at one size, in a worker of its own. The figures go to the file in BENCH_FIGURES.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { expect, test, tool } from '../dist/fixtures/index.js';

const n = Number(process.env.BENCH_SIZE);
const figures = {};
const node = (code) => [process.execPath, ['-e', code]];

const TALKER = `
  const messages = [{ role: 'user', content: 'go' }];
  const tools = [{ type: 'function', function: { name: 'run' } }];
  (async () => {
    let sent = 0;
    for (let turn = 0; turn < ${n}; turn++) {
      const body = JSON.stringify({ model: 'm', messages, tools });
      sent += body.length;
      const response = await fetch(process.env.OPENAI_BASE_URL + '/chat/completions', { method: 'POST', body });
      const { message } = (await response.json()).choices[0];
      messages.push(message, { role: 'tool', tool_call_id: message.tool_calls[0].id, content: turn + ' lorem ipsum'.repeat(83) });
    }
    console.log(String(sent));
  })();`;

const EVENTS = `http.createServer((request, response) => {
    if (request.url === '/events') (globalThis.listener = response).flushHeaders();
    else response.end(listener.write('data: {"type":"token"}\\n\\n'.repeat(${n}) + 'data: {"type":"done"}\\n\\n') && '');
  }).listen(0, '127.0.0.1', function () { console.log('port ' + this.address().port + '.'); })`;

/** The worker's own processor time, and what it still holds afterwards. */
async function measure(name, work) {
  const held = () => (globalThis.gc(), process.memoryUsage().heapUsed / 2 ** 20);
  const [before, start] = [held(), process.cpuUsage()];
  const result = await work();
  const { user, system } = process.cpuUsage(start);
  figures[name] = { ms: (user + system) / 1000, heldMb: held() - before };
  return result;
}

test.afterAll(() => {
  const peakMb = process.resourceUsage().maxRSS / 1024;
  fs.writeFileSync(process.env.BENCH_FIGURES, JSON.stringify({ ...figures, peakMb }));
});

test('turns', async ({ workspace, model }) => {
  model.when({}).call(tool.named('run')).forever();
  const { stdout } = await measure('turns', () => workspace.run(...node(TALKER)));
  figures.sentMb = Number(stdout) / 2 ** 20;
  await measure('failure', () =>
    expect(
      expect(model).toHaveReceived({ toolResult: 'the code is 4817' }, { timeout: 1 }),
    ).rejects.toThrow(),
  );
});

// The least that any server must do with those requests.
test('bare', async ({ workspace }) => {
  const server = http.createServer(async (request, response) => {
    const { messages } = JSON.parse(Buffer.concat(await request.toArray()));
    const call = {
      id: `call_${String(messages.length).padStart(16, '0')}`,
      type: 'function',
      function: { name: 'run', arguments: '{}' },
    };
    response.end(
      JSON.stringify({
        choices: [{ message: { role: 'assistant', content: null, refusal: null, tool_calls: [call] } }],
      }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const env = { OPENAI_BASE_URL: `http://127.0.0.1:${server.address().port}` };
  const { exitCode } = await measure('bare', () => workspace.run(...node(TALKER), { env }));
  server.close();
  expect(exitCode).toBe(0);
});

test('events', async ({ services }) => {
  const service = await services.start({
    command: 'node',
    args: ['-e', EVENTS],
    ready: { port: /port (\d+)/ },
  });
  const events = await service.sse('/events');
  await measure('events', () =>
    Promise.all([expect(events).toHaveEventsInOrder(['token', 'done']), fetch(`${service.url}/go`)]),
  );
});

test('scrollback', async ({ workspace }) => {
  const lines = `for (let line = 0; line < ${n}; line++) console.log('line ' + line + ' of some ordinary build output');`;
  const terminal = await workspace.launch(
    ...node(`process.stdin.on('data', () => { ${lines} console.log('THE-END'); })`),
    {
      scrollback: n,
    },
  );
  await measure('scrollback', () =>
    Promise.all([expect(terminal).toHaveInScrollback('THE-END'), terminal.press('Enter')]),
  );
});
