import { expect } from 'fleetwright';
import { config, spec, test } from './support/inline-project.js';
import { chat, errorOf, node, printing } from './support/programs.js';

const SECRET = 'hunter2-"very"-secret-value';
const STARS = '*'.repeat(SECRET.length);

/** The message of an assertion that must fail, and must not give the secret away. */
async function failure(assertion) {
  const { message } = await errorOf(assertion);
  expect(message).not.toContain('secret-value');
  return message;
}

test('rules and matchers see a request as it came, and as it is masked', async ({ workspace, model }) => {
  workspace.secret(SECRET);
  model.when({ user: /my hunter2/ }).say('real');
  model.when({ user: `other ${STARS}` }).say('masked');

  const answers = await Promise.all(
    [`my ${SECRET}`, `other ${SECRET}`].map(async (text) => (await chat(model.url, text)).json()),
  );

  expect(answers.map(({ choices }) => choices[0].message.content)).toEqual(['real', 'masked']);
  await expect(model).toHaveReceived({ user: `my ${STARS}` });
  expect(await failure(() => expect(model).not.toHaveReceived({ text: SECRET }))).toContain(
    'such a request came',
  );
  expect(JSON.stringify(model.requests)).not.toContain('hunter2');
});

test('matchers see a file and an event as they are, and as they are masked', async ({
  workspace,
  services,
}) => {
  await workspace.write({ log: workspace.secret(SECRET) });
  const server = `http.createServer((_, response) => response.write('data: ' + fs.readFileSync('log') + '\\n\\n'))
    .listen(0, '127.0.0.1', function () { console.log('port ' + this.address().port + '.'); })`;
  const service = await services.start({
    command: 'node',
    args: ['-e', server],
    ready: { port: /port (\d+)/ },
  });
  const events = await service.sse('/');

  await expect(workspace.file('log')).toHaveContent(STARS);
  await failure(() => expect(workspace.file('log')).not.toHaveContent(/hunter2/, { timeout: 1 }));
  expect(await events.collectUntil({ data: SECRET })).toEqual([{ type: 'message', data: STARS }]);
  await failure(() => expect(events).not.toHaveEventsInOrder([{ data: /hunter2/ }]));
});

test('toHaveLeaked finds a secret in a result, a terminal, a file and a request', async ({
  workspace,
  model,
}) => {
  model.when({}).say('ok');
  await chat(model.url, 'hi', { metadata: { note: `is ${SECRET}` } });
  await workspace.write({ 'log.json': JSON.stringify({ SECRET }) });
  const inColour = `${SECRET.slice(0, 9)}\x1b[1m${SECRET.slice(9)}`;
  const leaks = {
    'the request for turn 1': model,
    'the file': workspace.file('log.json'),
    stderr: await workspace.run(...node(`console.error(${JSON.stringify(inColour)})`)),
    'the screen': await workspace.launch(...printing(SECRET), { cols: 10 }),
    'the output': await workspace.launch(...printing(`${SECRET}\x1b[2K\rgone`)),
  };
  await expect(leaks['the output']).toShow('gone');

  for (const [place, receiver] of Object.entries(leaks)) {
    await expect(receiver).toHaveLeaked(SECRET);
    expect(await failure(() => expect(receiver).not.toHaveLeaked(SECRET))).toContain(`it is in ${place}`);
    await expect(receiver).not.toHaveLeaked(SECRET.replace('2', '3'));
  }
});

test('a secret is found and masked in base64 and in a URL, and found with its lines numbered', async ({
  workspace,
}) => {
  const key = '-----BEGIN KEY-----\nMIIBVQIBADANBgkqhkiG9w0BAQEFAASC\nshort\n-----END KEY-----';
  const print = (text) => workspace.run('printf', ['%s', text]);
  workspace.secret(SECRET);

  for (const text of [btoa(SECRET), btoa(`me:${SECRET}`), btoa(`a:${SECRET}`), encodeURIComponent(SECRET)]) {
    const result = await print(text);
    await expect(result).toHaveLeaked(SECRET);
    expect(result.stdout).toContain('*'.repeat(20));
  }
  await expect(await print(key.replace(/^/gm, '   7\t'))).toHaveLeaked(key);
  await expect(await print('-----BEGIN KEY-----\nanother\n-----END KEY-----')).not.toHaveLeaked(key);
});

test("a result's text stays masked, and a missing file proves nothing", async ({ workspace }) => {
  const result = await workspace.run('echo', [workspace.secret(SECRET)]);

  expect(result.stdout).toBe(`${STARS}\n`);
  await expect(result).toHaveLeaked(SECRET);
  expect(await failure(() => expect(result).toHaveLeaked('something else'))).toContain(
    'the secret is not there',
  );
  expect(
    await failure(() => expect(workspace.file('lgo')).not.toHaveLeaked(SECRET, { timeout: 1 })),
  ).toContain('no such readable file');
});

test("no key reaches a reporter in a step's title or error", async ({ inner, workspace }) => {
  const key = 'sk-ant-Zq81xWv7Lm42Pn90Rt55Yb31';
  const { tests } = await inner.run(
    {
      'playwright.config.js': config(`reporter: [['./steps.js'], ['json', { outputFile: 'report.json' }]]`),
      'steps.js': `import fs from 'node:fs';
        export default class { onStepEnd(_test, _result, { title, error }) { fs.appendFileSync('steps.log', JSON.stringify([title, error])); } }`,
      'a.spec.js': spec(`const key = process.env.ANTHROPIC_API_KEY;
        test('ours', ({ workspace }) => workspace.run('curl -H x-api-key:' + key));
        test('theirs', ({ workspace }) => test.step('uses ' + key, () => expect(key).toBe('')));`),
    },
    { env: { ANTHROPIC_API_KEY: key } },
  );

  expect(tests.map(({ status }) => status)).toEqual(['failed', 'failed']);
  await expect(workspace.file('steps.log')).toHaveContent(/Command not found[\s\S]*uses \*{9}/);
  await expect(workspace.file('steps.log')).not.toHaveLeaked(key);
  await expect(workspace.file('report.json')).not.toHaveLeaked(key);
});
