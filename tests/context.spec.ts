import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect } from 'fleetwright';
import { parseContext, renderContext } from '../helpers/evidence/context-snapshot.js';
import { surroundingsOf } from '../helpers/evidence/steady-context.js';
import { decode } from '../helpers/files/text.js';
import { message } from '../helpers/protocols/conversation.js';
import { SKILL_ELEMENT } from '../helpers/providers/context.js';
import { locateCli } from '../helpers/providers/locate.js';
import { providerOf } from '../helpers/providers/registry.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { mapStrings } from '../helpers/text/json.js';
import { skill } from './support/decoys.js';
import { config, repo, spec } from './support/inline-project.js';
import { test } from './support/live.js';
import { paceOf } from './support/providers.js';
import { chat, errorOf, node } from './support/programs.js';

const SAMPLE = fs.readFileSync(path.join(repo, 'tests/samples/context-v1.txt'), 'utf8');

const SERVER = `import readline from 'node:readline';
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    const hello = {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'facts', version: '1' },
    };
    const tools = [{ name: 'look', description: 'Looks.', inputSchema: { type: 'object', properties: {} } }];
    const result = { initialize: hello, 'tools/list': { tools } }[method];
    const answer = result ? { result } : { error: { code: -32601, message: 'No such method.' } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
  }`;

/** Two runs that differ in all that a snapshot leaves out, and in `due`. Their clocks are 26 hours apart. */
const RUNS = [
  { folder: 'a', TZ: 'Etc/GMT+12', prompt: 'first typed words', order: ['one', 'two'], due: '2031-01-01' },
  { folder: 'b é/c', TZ: 'Etc/GMT-14', prompt: 'then other\nones', order: ['two', 'one'], due: '2031-01-02' },
];

const swapSkills = (text) =>
  text.replace(/(?<=skill-)(one|two)/g, (name) => (name === 'one' ? 'two' : 'one'));

async function contextOf(inner, { TZ, prompt, order, due }) {
  const { workspace, model } = inner;
  const agent = inner.agent();
  const { cli, lacks, varying } = agent.provider;
  for (const name of order) await workspace.write(skill(`~/${cli.skillsDir}`, `skill-${name}`));
  await workspace.write({
    [cli.instructionsFile]: `The release is due on ${due}.\n`,
    [`~/${cli.skillsDir}/ship/SKILL.md`]: `---\nname: ship\ndescription: Ships by ${due}\n---\nShip.\n`,
    '~/server.mjs': SERVER,
  });
  await workspace.commit('Add the rules');
  const server = { command: process.execPath, args: [workspace.file('~/server.mjs').path] };
  if (!lacks?.mcp) agent.configure({ mcpServers: Object.fromEntries(order.map((name) => [name, server])) });
  model.when({}).say('Done.');
  const { exitCode, stderr } = await agent.ask(prompt, { env: { TZ } });
  expect(exitCode, stderr).toBe(0);
  const { system, messages, toolDefinitions } = model.requests[0];
  const render = (change) =>
    renderContext(mapStrings({ system, messages, toolDefinitions }, change), surroundingsOf(model));
  const context = render((text) => text);
  // A CLI that reads its skills in a race seldom shows the other order, so that order is made here.
  if (varying?.unordered?.includes(SKILL_ELEMENT)) expect(render(swapSkills)).toBe(context);
  return context;
}

for (const name of [
  'claude',
  'copilot',
  'pi',
  'pi@1.10.0',
  'codex',
  'gemini',
  'opencode',
  'opencode@2',
  'qwen',
]) {
  test(
    `two contexts of ${name} differ only where the test's files do`,
    paceOf(name),
    async ({ under, workspace }) => {
      const settings = readRunSettings();
      const located = locateCli(providerOf(name), repo, settings);
      test.skip('missing' in located, located.missing);
      const contexts = [];
      for (const run of RUNS) {
        const inner = await under({ E2E_RUNS_DIR: path.join(workspace.root, run.folder) }, name);
        contexts.push(await contextOf(inner, run));
      }
      const [first, second] = contexts;

      expect(first).toContain('The release is due on 2031-01-01.');
      expect(first).toContain('skill-one');
      expect(first).toMatch(/^## tool /m);
      expect(second).toBe(first.replaceAll('2031-01-01', '2031-01-02'));
      // Both runs share these, and another machine or day would not.
      const today = new Date().toISOString().slice(0, 10);
      for (const text of [repo, settings.agentsDir, os.release(), today]) expect(first).not.toContain(text);
      expect(first).not.toMatch(new RegExp(`: ${process.platform}\\b`));
    },
  );
}

const SURROUNDINGS = {
  places: { '/runs/one': '<workspace>' },
  rootDir: '/app',
  clis: new Map(),
  provider: { varying: { values: { date: /(?<=Today: ).+/g }, unordered: [/^- .+/gm] } },
};
const user = (text) => message('user', { text });
const REQUEST = {
  system:
    'In /runs/one, by /app/x, not /apple or </app>.\r\nToday: Monday\n- b\n- a\nKey **********  \n\n## tool',
  messages: [
    user('From a hook.'),
    user(
      '<system-reminder>say hi</system-reminder>\nsay hi\n<system-reminder>Two.</system-reminder>\nand bye',
    ),
  ],
  toolDefinitions: [
    { name: 'write', description: 'Writes in /runs/one.', schema: { type: 'object', required: ['b', 'a'] } },
    { name: 'read', description: '', schema: {} },
  ],
};

test('a context of format 1 opens, also with CRLF and a BOM, and a newer one is refused', () => {
  const text = renderContext(REQUEST, SURROUNDINGS);

  expect(parseContext(SAMPLE, 'a.txt')).toEqual({ text, version: 1 });
  expect(parseContext(decode(Buffer.from(`\uFEFF${SAMPLE.replace(/\r?\n/g, '\r\n')}`)), 'a.txt').text).toBe(
    text,
  );
  expect(() => parseContext(SAMPLE.replace('v1', 'v2'), 'a.txt')).toThrow(
    'a.txt is a context snapshot of version 2, and this fleetwright reads up to 1.',
  );
});

test('no request is a failure, and there is no negation', async ({ model, workspace }) => {
  const failure = async () =>
    (await errorOf(() => expect(model).toMatchContext('a', { timeout: 1 }))).message;
  model.when({}).say('ok');
  expect(await failure()).toContain('The model got no request.');

  await chat(model.url, 'hi');
  expect((await errorOf(() => expect(model).not.toMatchContext('a'))).message).toContain('has no negation');

  await workspace.run(
    ...node(`fetch(process.env.OPENAI_BASE_URL + '/chat/completions', {
      method: 'POST',
      headers: { authorization: 'Bearer ' + process.env.OPENAI_API_KEY },
      body: JSON.stringify({ model: 'm', messages: [{ role: 'user', content: 'hi' }] }),
    })`),
  );
  await workspace.run(...node('0'));
  expect(await failure()).toContain("The model got no request from the CLI's latest start.");
});

test(
  'a missing context is written and fails, a changed one shows a diff, and the flag stores it',
  { tag: '@slow' },
  async ({ inner, workspace }) => {
    const file = workspace.file('a.spec.js-snapshots/main.txt');
    const files = (rule) => ({
      'playwright.config.js': config(`snapshotPathTemplate: '{testFileName}-snapshots/{arg}{ext}'`),
      'a.spec.js': spec(`test.use({ secrets: ['hunter2-hunter2'] });
      test('a', async ({ model, workspace }) => {
        model.when({}).say('ok');
        const main = ['${rule}', workspace.projectDir, model.url, 'hunter2-hunter2', 'pid ' + process.pid];
        for (const content of [main.join('\\n') + '\\nfar'.repeat(20) + '\\nfarthest', 'A sub-agent.']) {
          const messages = [{ role: 'system', content }, { role: 'user', content: 'hi' }];
          await fetch(model.url + '/v1/chat/completions', { method: 'POST', body: JSON.stringify({ model: 'm', messages }) });
        }
        await expect(model).toMatchContext('main', { mask: [/(?<=pid )\\d+/] });
      });`),
    });
    const run = async (rule, ...args) => (await inner.run(files(rule), { args })).tests[0];

    expect((await run('Be brief.')).error).toContain("A snapshot doesn't exist");
    expect(file.text()).toContain(
      'Be brief.\n  <workspace>/project\n  <gateway>\n  <secret>\n  pid <masked>\n',
    );
    expect((await run('Be brief.')).status).toBe('passed');

    const { error } = await run('Be long.');
    expect(error).toMatch(/^- +Be brief\.\n\+ +Be long\.$/m);
    expect(error).not.toContain('farthest');
    expect((await run('Be long.', '--update-snapshots')).status).toBe('passed');
    expect(file.text()).toContain('Be long.');
  },
);
