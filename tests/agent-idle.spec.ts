import { defineProvider, expect, tool } from 'fleetwright';
import { ASK, errorOf } from './support/programs.js';
import { on } from './support/providers.js';

// An agent CLI whose screen lags behind its work: the status line changes only when the test presses a key for it.
const LAGGING = `${ASK}
  let [prompt, yeses] = ['', 0];
  const status = (text) => process.stdout.write('\\x1b7\\x1b[H\\x1b[2K' + text + '\\x1b8');
  const call = (text) => ask(text, [{ type: 'function', function: { name: 'look' } }]).then((response) => response.text()).then(() => console.log(' answered ' + text));
  const keys = {
    '\\r': () => { if (prompt !== 'swallowed') call(prompt); prompt = ''; },
    '+': () => call('more'),
    '<': () => status('ready, busy'),
    '>': () => status('ready'),
    '\\x1b': () => {},
    '?': () => status('ready, Allow?'),
    y: () => ++yeses === 3 && status('ready'),
  };
  process.stdin.setRawMode(true).setEncoding('utf8').on('data', (text) => {
    if (text.endsWith('q')) process.exit(text.length - 1);
    for (const key of text) keys[key] ? keys[key]() : ((prompt += key), process.stdout.write(key));
  });
  console.log('ready');`;

const test = on(
  defineProvider({
    name: 'lagging',
    protocol: 'openai-chat',
    connect: ({ url, key }) => ({ env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: key } }),
    cli: {
      command: 'node',
      interactive: ['-e', LAGGING],
      ready: /ready/,
      busy: /busy/,
      interrupt: ['Escape'],
      quit: ['Escape', 'q'],
      permission: { question: /Allow\?/, approve: 'y', deny: 'n', pressAgainMs: 20 },
      enterDelayMs: 0,
    },
  }),
);

// Nothing changes during these waits, so their length decides nothing.
const AT_ONCE = { timeout: 50 };
const whyNotIdle = async (terminal) => (await errorOf(terminal.idle(AT_ONCE))).message;

async function showBusyThenReady(terminal) {
  await terminal.type('<');
  await expect(terminal).toShow('busy');
  await terminal.type('>');
  await expect(terminal).not.toShow('busy');
}

test('a screen that looks idle does not count while an answer is under way', async ({ agent, model }) => {
  const gate = model.gate();
  model.when({ user: 'go' }).say(['Half', gate, ' and half']);
  const terminal = await agent.launch();
  await terminal.submit('go');
  await gate.reached();
  await showBusyThenReady(terminal);

  expect(await whyNotIdle(terminal)).toContain("It looks idle, but the model's answer is still under way.");

  gate.open();
  await terminal.idle();
});

test('nor between a tool call and its result', async ({ agent, model }) => {
  model.when({ user: 'go' }).call(tool.named('look', {}));
  model.when({ user: 'more' }).say('Done.');
  const terminal = await agent.launch();
  await terminal.submit('go');
  await expect(terminal).toShow('answered go');
  await showBusyThenReady(terminal);

  expect(await whyNotIdle(terminal)).toContain('it has not sent the result of look');

  await terminal.type('+');
  await expect(terminal).toShow('answered more');
  await terminal.idle(AT_ONCE);
});

test('nor before the screen has caught up with the prompt', async ({ agent, model }) => {
  model.when({ user: 'go' }).say('Done.');
  const terminal = await agent.launch();
  await terminal.submit('go');
  await expect(terminal).toShow('answered go');

  expect(await whyNotIdle(terminal)).toContain('it has not looked busy since the prompt');

  await showBusyThenReady(terminal);
  await terminal.idle(AT_ONCE);
});

test('nor before a retry, while an error that is not retried ends the work', async ({ agent, model }) => {
  model.when({ user: 'go' }).fail({ status: 429 });
  model.when({ user: 'more' }).fail({ status: 400 });
  const terminal = await agent.launch();
  await terminal.submit('go');
  await expect(terminal).toShow('answered go');
  await showBusyThenReady(terminal);

  expect(await whyNotIdle(terminal)).toContain('it has not tried its failed model call again');

  await terminal.type('+');
  await expect(terminal).toShow('answered more');
  await terminal.idle(AT_ONCE);
});

test('after an interrupt no tool result is expected', async ({ agent, model }) => {
  model.when({ user: 'go' }).call(tool.named('look', {}));
  const terminal = await agent.launch();
  await terminal.submit('go');
  await expect(terminal).toShow('answered go');
  expect(await whyNotIdle(terminal)).toContain('the result of look');

  await terminal.interrupt();

  await terminal.idle(AT_ONCE);
});

test("another terminal's calls neither hold this one up nor stand in for its own", async ({
  agent,
  model,
}) => {
  const gate = model.gate();
  model.when({ user: 'go' }).say([gate, 'Done.']);
  const [first, second, third] = [await agent.launch(), await agent.launch(), await agent.launch()];
  await third.submit('swallowed');
  await first.submit('go');
  await gate.reached();

  await second.idle(AT_ONCE);
  expect(await whyNotIdle(third)).toContain('it has not called the model since the prompt');
});

test('a prompt that never reaches the model ends once the screen stays idle', async ({ agent, model }) => {
  const terminal = await agent.launch();
  await terminal.submit('swallowed');

  await terminal.idle();

  expect(model.requests).toEqual([]);
});

for (const timeout of [0, Infinity]) {
  test(`with a timeout of ${timeout}, approve presses until its answer is taken`, async ({ agent }) => {
    const terminal = await agent.launch();
    await terminal.type('?');

    await terminal.approve({ timeout });

    await expect(terminal).not.toShow('Allow?');
  });
}

test('the keys that quit arrive one by one', async ({ agent }) => {
  const terminal = await agent.launch();

  await terminal.quit();

  await expect(terminal).toHaveExited({ exitCode: 0 });
});

test("an agent's terminal refuses a wrong argument, and expects nothing of it", async ({ agent }) => {
  const terminal = await agent.launch();

  for (const method of ['approve', 'deny', 'idle']) {
    await expect(terminal[method](50)).rejects.toThrow(`The options of ${method}() must be an object`);
    await expect(terminal[method]({ timeout: '50' })).rejects.toThrow('must be milliseconds');
  }
  await expect(terminal.submit(undefined)).rejects.toThrow('submit() must be a string');

  await terminal.idle(AT_ONCE);
});

test('an agent knows each prompt, however it was entered', async ({ agent, model, workspace }) => {
  model.when({}).say('Done.').forever();
  const terminal = await agent.launch();

  await terminal.submit(`first ${workspace.secret('hunter2-hunter2')}`);
  await terminal.type('sec');
  await terminal.paste('ond');
  await terminal.press('Enter');
  await terminal.type('third\r');
  await terminal.type('unsent');

  await expect(terminal).toShow('answered third');
  expect(terminal.record.prompts.map(({ text }) => text.trim())).toEqual([
    'first ***************',
    'second',
    'third',
  ]);
});
