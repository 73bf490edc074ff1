import path from 'node:path';
import { defineProvider, expect, providers, tool } from 'fleetwright';
import { withScenario } from 'fleetwright/core';
import { Features } from '../helpers/agent/features.js';
import { planStart } from '../helpers/agent/start.js';
import { applyConnection } from '../helpers/providers/connection.js';
import { errorOf } from './support/programs.js';
import { on } from './support/providers.js';

const SCRIPT = path.join(import.meta.dirname, 'support/session-agent.js');
const both = (...args) => ({ headless: args, interactive: args });

/** It has only the fields that a provider had before there were sessions. */
const plain = defineProvider({
  name: 'plain',
  protocol: 'openai-chat',
  connect: ({ url, key }) => ({ env: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: key } }),
  cli: {
    command: 'node',
    headless: (prompt, extra) => [SCRIPT, '-p', '--yes', ...extra, '--', prompt],
    interactive: [SCRIPT],
    ready: /ready/,
    interrupt: ['Escape'],
    quit: '/quit',
    enterDelayMs: 0,
  },
});

const full = defineProvider({
  ...plain,
  name: 'full',
  tools: { askUser: (question, choices) => ({ name: 'ask', input: { question, choices } }) },
  cli: {
    ...plain.cli,
    busy: /busy/,
    modes: {
      presets: [['--yes']],
      flags: ['--mode', '--agent plan'],
      plan: { ...both('--mode', 'plan'), interactive: { lacks: 'it plans only headless' } },
    },
    resume: () => ['--continue'],
    attach: (files) => ({ suffix: files.map((file) => ` @${path.basename(file.path)}`).join('') }),
    choice: {
      shows: /Pick one/,
      offered: ({ choices }) => choices,
      keys: (index) => [String(index), 'Enter'],
    },
    compact: { command: '/compact', done: /Shrunk/ },
    summaryRequest: /^Summarize/,
  },
});

const test = on(full);

// Nothing changes during these waits, so their length decides nothing.
const AT_ONCE = { timeout: 50 };
const prompts = (model) => model.requests.map(({ user }) => user);

test('a wrong option or attachment is an error before anything starts', async ({
  agent,
  model,
  workspace,
}) => {
  await workspace.write({ 'docs/a.txt': 'a', 'a.bin': Buffer.from([1, 0, 2]) });
  const wrong = [
    [{ resume: 'last' }, /option resume .* must be true or false/],
    [{ permissions: 'yolo' }, "must be one of 'allow', 'default', 'plan'"],
    [{ attach: 'docs/a.txt' }, /option attach .* must be a list/],
    [{ attach: [''] }, /option attach .* must be a list/],
    [{ attach: ['gone.png'] }, /gone\.png does not exist/],
    [{ attach: ['docs'] }, 'docs is not a file'],
    [{ attach: ['a.bin'] }, 'a.bin is neither text nor'],
    [{ resume: true }, 'cannot resume: full has no earlier session'],
  ];

  for (const [options, message] of wrong) {
    await expect(agent.ask('Go', options)).rejects.toThrow(message);
    await expect(agent.launch(options)).rejects.toThrow(message);
  }

  expect(model.timeline.programs).toEqual([]);
});

test('a start with no prompt is no session, nor is one in another folder', async ({
  agent,
  model,
  workspace,
}) => {
  await workspace.write({ 'docs/a.txt': 'a' });
  model.when({}).say('Yes.');
  await agent.launch();
  await agent.ask('Go', { cwd: 'docs' });

  await expect(agent.ask('Go', { resume: true })).rejects.toThrow('no earlier session');

  await agent.ask('Go', { resume: true, cwd: 'docs' });
  expect(model.requests.map(({ messages }) => messages.length)).toEqual([1, 3]);
});

test('a CLI that begins afresh when it should resume fails the test', async () => {
  const scenario = withScenario({ provider: full }, async ({ agent, model }) => {
    model.when({}).say('Yes.');
    await agent.ask('Go', { args: ['--forget'] });
    await agent.ask('Go on', { resume: true });
  });

  await expect(scenario).rejects.toThrow('was told to resume, and began a new session');
});

test("a mode replaces the provider's, and a test's own flag replaces both", async ({ agent, model }) => {
  model.when({}).say('Yes.');

  await agent.ask('a', { args: ['--agent', 'other'] });
  await agent.ask('b', { permissions: 'plan' });
  await agent.ask('c', { permissions: 'plan', args: ['--mode=edit'] });
  await agent.ask('--yes', { args: ['--agent=plan'] });

  expect(prompts(model)).toEqual([
    '-p --yes --agent other -- a',
    '-p --mode plan -- b',
    '-p --mode=edit -- c',
    '-p --agent=plan -- --yes',
  ]);
});

test('each built-in provider names the arguments that make way for a mode', () => {
  const headless = Object.values(providers).map((provider) => {
    const { cli, name } = provider;
    const args = cli.modes.flags?.[0].split(' ') ?? [];
    const start = planStart('headless', { args }, { cli, features: new Features(provider, () => {}) });
    return `${name} ${start.args((extra) => cli.headless('Go', extra)).join(' ')}`;
  });

  expect(headless).toEqual([
    'claude -p --permission-mode -- Go',
    'copilot --prompt=Go --plan',
    'pi --print',
    'codex exec --skip-git-repo-check --dangerously-bypass-hook-trust --sandbox -- Go',
    'gemini --prompt=Go --approval-mode',
    'opencode run --auto',
    'qwen --prompt=Go --approval-mode',
  ]);
});

test('attachments go with the first prompt only, and not with a command', async ({
  agent,
  model,
  workspace,
}) => {
  await workspace.write({ 'a.txt': 'a' });
  model.when({}).say('Yes.');
  const terminal = await agent.launch({ attach: ['a.txt'] });

  for (const text of ['/help', 'One', 'Two']) await terminal.submit(text);

  await expect.poll(() => prompts(model)).toEqual(['/help', 'One @a.txt', 'Two']);
});

test('answer takes only a choice of an open question', async ({ agent, model }) => {
  model
    .when({ user: 'Go' })
    .call(tool.askUser('Which?', ['Red', 'Dark red']))
    .say('Taken.');
  const terminal = await agent.launch();
  await expect(terminal.answer(1)).rejects.toThrow('The choice of answer() must be a string');
  await expect(terminal.answer('Red', AT_ONCE)).rejects.toThrow('has no open call of ask');
  await terminal.submit('Go');

  await expect(terminal.answer('red')).rejects.toThrow("not among the choices, which are 'Red', 'Dark red'");
  await terminal.answer('Dark red');

  await expect(model).toHaveReceived({ toolResult: /^1$/ });
  await expect(terminal.answer('Red', AT_ONCE)).rejects.toThrow('has no open call of ask');
});

test('idle waits for a compaction that the screen does not show', async ({ agent, model }) => {
  const gate = model.gate();
  model.when({ text: 'Summarize' }, { optional: true }).say('The rule for a summary comes first.');
  model.when({ compaction: true }).say('Not yet.', { gate });
  const terminal = await agent.launch();
  await terminal.submit('/compact');
  await gate.reached();

  await expect(terminal.idle(AT_ONCE)).rejects.toThrow('still under way');
  gate.open();
  await expect(terminal).toShow('Not yet.');

  await expect(terminal.idle(AT_ONCE)).rejects.toThrow('cli.compact.done, /Shrunk/, has not come');
});

test('quit waits for the exit', async ({ agent, model }) => {
  const gate = model.gate();
  model.when({ user: 'Goodbye' }).say('Bye.', { gate });
  const terminal = await agent.launch();

  const exit = terminal.quit().then(() => terminal.exit);
  await gate.reached();
  gate.open();

  expect(await exit).toMatchObject({ exitCode: 0 });
});

test('the controls refuse wrong options', async ({ agent }) => {
  const terminal = await agent.launch();

  await expect(terminal.quit(50)).rejects.toThrow('The options of quit() must be an object');
  await expect(terminal.compact('now')).rejects.toThrow('The options of compact() must be an object');
  await expect(terminal.answer('Red', { timeout: '1' })).rejects.toThrow('must be milliseconds');
});

test('what a provider lacks or leaves out is a skip with the reason', async () => {
  const launched = (use) => async (agent) => use(await agent.launch());
  const uses = [
    [plain, (agent) => agent.ask('Go', { resume: true }), 'the provider plain has no cli.resume'],
    [plain, (agent) => agent.ask('Go', { permissions: 'plan' }), 'the provider plain has no cli.modes.plan'],
    [plain, (agent) => agent.launch({ permissions: 'allow' }), 'the provider plain has no cli.modes.allow'],
    [plain, (agent) => agent.ask('Go', { attach: [SCRIPT] }), 'the provider plain has no cli.attach'],
    [plain, launched((terminal) => terminal.answer('Red')), 'the provider plain has no cli.choice'],
    [plain, launched((terminal) => terminal.compact()), 'the provider plain has no cli.compact'],
    [full, (agent) => agent.launch({ permissions: 'plan' }), 'it plans only headless'],
    [
      { ...full, lacks: { images: 'it is blind' } },
      (agent) => agent.ask('Go', { attach: ['a.PNG'] }),
      'it is blind',
    ],
  ];
  const reasons = [];

  for (const [provider, use] of uses) {
    const options = { provider, skip: (reason) => reasons.push(reason) };
    await errorOf(
      withScenario(options, async ({ agent, workspace }) => {
        await workspace.write({ 'a.PNG': 'pixels' });
        await use(agent);
      }),
    );
  }

  expect(reasons).toEqual(uses.map(([, , reason]) => reason));
});

test("a test's entry in a list replaces the provider's twin, and its arguments stand alone", async ({
  workspace,
}) => {
  const own = {
    models: [{ id: 'm', input: ['text'], size: 1 }],
    server: { args: ['b'] },
    hooks: [{ run: 'b' }],
  };
  const ours = {
    models: [{ id: 'm', input: ['text', 'image'], size: 2, api: 'x' }, { id: 'n' }],
    server: { args: ['a'] },
    hooks: [{ run: 'a' }],
  };
  await workspace.write({ '~/own.json': JSON.stringify(own) });

  applyConnection({ files: { 'own.json': ours } }, workspace.homeDir);
  applyConnection({ files: { 'own.json': ours } }, workspace.homeDir);

  expect(JSON.parse(workspace.file('~/own.json').text())).toEqual({
    models: [{ id: 'm', input: ['text'], size: 1, api: 'x' }, { id: 'n' }],
    server: { args: ['b'] },
    hooks: [{ run: 'b' }, { run: 'a' }],
  });
});

test('on Claude Code, allow also holds for a write that its allowed tools do not cover', async () => {
  await withScenario({ provider: 'claude' }, async ({ agent, model, workspace }) => {
    model.when({ user: 'Go' }).call(tool.write('.git/note', 'hi')).say('Done.');
    await agent.ask('Go');
    await expect(workspace.file('.git/note')).not.toExist();
    await expect(model).toHaveCalledTool({ result: 'sensitive file' });

    await agent.ask('Go', { permissions: 'allow' });

    await expect(workspace.file('.git/note')).toHaveContent('hi');
  });
});
