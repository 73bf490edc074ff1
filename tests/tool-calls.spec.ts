import { expect, providers, test, tool } from 'fleetwright';
import { applyScripts, scriptsIn } from '../helpers/markdown/turns.js';
import { identify, mcpToolNames } from '../helpers/model/tools/kind.js';
import { callsInCode } from '../helpers/providers/code-calls.js';
import { patchFor } from '../helpers/providers/patch.js';
import { subagentIn } from '../helpers/providers/offered.js';
import { chat, failure, takeDoubts } from './support/programs.js';
import { on, paceOf } from './support/providers.js';

const AT_ONCE = { timeout: 1 };
const SKILLS =
  '<available_skills><skill><name>kit:release</name><location>/s/release/SKILL.md</location></skill>';
const FILE = '---\nname: release\ndescription: x\n---\n';

/** A client that answers each call with the next of `results`. A `{ user }` among them is a message of its own. */
async function converse(model, prompt, results, tools = ['bash', 'read', 'edit', 'skill']) {
  const messages = [
    { role: 'system', content: SKILLS },
    { role: 'user', content: prompt },
  ];
  const offered = tools.map((name) => ({ type: 'function', function: { name } }));
  for (const next of [...results, undefined]) {
    const { message } = (await (await chat(model.url, messages, { tools: offered })).json()).choices[0];
    messages.push(
      message,
      ...(message.tool_calls ?? []).map(({ id }) => ({
        role: 'tool',
        tool_call_id: id,
        content: next?.result ?? next,
      })),
    );
    if (next?.user) messages.push({ role: 'user', content: next.user });
  }
  return messages
    .filter(({ role }) => role === 'assistant')
    .map(({ content }) => content)
    .at(-1);
}

const onPi = on('pi');
const onCopilot = on('copilot');

onPi(
  'calls are matched by kind, input, result, count and order, and a failure lists them',
  async ({ model }) => {
    model
      .when('go')
      .call(tool.shell('ls'))
      .call(tool.edit('a', 'x', 'y'))
      .call(tool.shell('exit 1'))
      .say('Done.');
    await converse(model, 'go', ['a b', 'Successfully replaced', 'Command exited with code 1']);

    expect(model.toolCalls[2]).toEqual({
      kind: 'shell',
      name: 'bash',
      input: { command: 'exit 1' },
      result: 'Command exited with code 1',
      isError: true,
    });
    await expect(model).toHaveCalledTool({ kind: 'shell', times: 2 });
    await expect(model).toHaveCalledTool({ input: { old: 'x', new: /y/ }, isError: false });
    await expect(model).toHaveCalledToolsInOrder(['shell', { input: 'exit 1' }]);
    await expect(model).not.toHaveCalledToolsInOrder(['edit', 'shell', 'shell']);
    for (const wrong of [
      { kind: 'read' },
      { name: 'bas' },
      { input: 'command' },
      { input: { comand: 'ls' } },
      { input: 'ls', isError: true },
      { input: 'ls', result: 'exited' },
      { kind: 'shell', times: 1 },
    ]) {
      expect(await failure(() => expect(model).toHaveCalledTool(wrong, AT_ONCE))).toContain(
        '1. shell: bash {"command":"ls"}\n     result: "a b"',
      );
    }
    expect(await failure(() => expect(model).not.toHaveCalledTool('edit'))).toContain('the model did that');
  },
);

onPi('a call with no result yet has neither failed nor worked', async ({ model }) => {
  model.when('go').call(tool.shell('ls'));
  await converse(model, 'go', []);

  await expect(model).toHaveCalledTool('shell');
  await expect(model).not.toHaveCalledTool({ isError: false });
  await expect(model).not.toHaveCalledTool({ result: /.*/ });
});

onPi('an absence is not taken for a result when no agent has run', async ({ model }) => {
  for (const assertion of [
    () => expect(model).not.toHaveCalledTool('shell'),
    () => expect(model).toHaveCalledTool({ kind: 'shell', times: 0 }),
    () => expect(model).not.toHaveCalledToolsInOrder(['shell']),
    () => expect(model).not.toHaveLoadedSkill('release'),
  ])
    expect(await failure(assertion)).toContain('Run the agent first');
});

onPi('a secret in a call is masked, and still matched', async ({ model, workspace }) => {
  const secret = workspace.secret('hunter2-hunter2');
  model
    .when('go')
    .call(tool.shell(`echo ${secret}`))
    .say('Done.');
  await converse(model, 'go', [secret]);

  expect(JSON.stringify(model.toolCalls)).not.toContain(secret);
  await expect(model).toHaveCalledTool({ input: secret, result: secret, times: 1 });
});

onPi('a skill is loaded only when its body has come', async ({ model }) => {
  model.when('go').call(tool.skill('release')).say('Done.');
  await converse(model, 'go', ['ENOENT: no such file']);
  await converse(model, 'go', [FILE]);

  expect(model.toolCalls[0]).toMatchObject({ kind: 'skill', input: { path: '/s/release/SKILL.md' } });
  expect(await failure(() => expect(model).toHaveLoadedSkill('release', AT_ONCE))).toContain(
    'on offer: kit:release',
  );
  await converse(model, 'go', [`${FILE}Raise the version.`]);
  await expect(model).toHaveLoadedSkill('kit:release');

  await expect(model).not.toHaveLoadedSkill('lease');
  expect(takeDoubts(model)).toEqual([expect.stringContaining('not offered')]);
});

const BODY = {
  result: 'loaded successfully',
  user: '<skill-context name="release">Ship the changelog</skill-context>',
};

onCopilot("a chain goes on through a skill's body, ahead of a rule for anything", async ({ model }) => {
  model.when(/ship/i).call(tool.skill('release')).say('Second turn.');
  model.when({}, { optional: true }).say('Anything.');

  expect(await converse(model, 'ship it', [BODY])).toBe('Second turn.');
  expect(model.requests.map(({ user, turn }) => [user, turn])).toEqual([
    ['ship it', 1],
    ['ship it', 2],
  ]);
  await expect(model).not.toHaveReceived({ user: 'changelog' });
});

for (const field of ['user', 'text']) {
  onCopilot(`a rule that names a skill's body as ${field} still answers it`, async ({ model }) => {
    model
      .when(/^ship it/)
      .call(tool.skill('release'))
      .say('Second turn.');
    model.when({ [field]: 'changelog' }).reply(({ turn }) => `Its own turn ${turn}.`);

    expect(await converse(model, 'ship it', [BODY])).toBe('Its own turn 1.');
    await expect(model).toHaveReceived({ [field]: 'changelog' });
  });
}

test('raw events are the whole stream', async ({ model }) => {
  const gate = model.gate();
  model.when('go').raw([{ type: 'ping' }, { n: 1 }, gate, 'data: {"broken']);

  const response = await chat(model.url, 'go', { stream: true });
  gate.open();

  expect(await response.text()).toBe('event: ping\ndata: {"type":"ping"}\n\ndata: {"n":1}\n\ndata: {"broken');
});

test("the calls in a live model's code for Codex are read", () => {
  const code = `const [a] = await Promise.all([tools.exec_command({cmd: 'echo "(x)"', yield_time_ms: 5}), tools.mcp__ev__sum({})]);
    await tools.apply_patch(\`*** Begin Patch\n*** Add File: b.txt\n+b\n*** End Patch\`)`;

  const calls = identify({ id: '1', name: 'functions.exec', arguments: code }, providers.codex.tools);

  expect(calls.map(({ kind, values }) => [kind, values])).toEqual([
    ['shell', { command: 'echo "(x)"' }],
    ['mcp', {}],
    ['write', { path: 'b.txt' }],
  ]);
});

const onCodex = on('codex');

onCodex('an input that code works out is a doubt under a negation', async ({ model }) => {
  const running = (argument) => tool.malformed('functions.exec', `await tools.exec_command(${argument})`);

  for (const [argument, count] of [
    ["{ cmd: 'ls', tty: false, ms: 5 }", 0],
    ['{ cmd: `${verb} a` }', 1],
  ]) {
    model.when({ user: argument }).call(running(argument)).say('Done.');
    await converse(model, argument, [''], ['functions.exec']);

    await expect(model).not.toHaveCalledTool({ kind: 'shell', input: { command: 'rm' } });
    expect(takeDoubts(model), argument).toHaveLength(count);
  }
  for (const argument of ['{ cmd }', 'input', "{ cmd: 'r' + 'm' }"])
    expect(callsInCode(`tools.exec_command(${argument})`)[0].isComputed, argument).toBe(true);
});

for (const name of ['pi', 'pi@1.10.0', 'opencode', 'opencode@2']) {
  const onProvider = on(name);

  onProvider(
    `a command that has failed or was blocked is an error on ${name}`,
    paceOf(name),
    async ({ agent, model, workspace }) => {
      const guard = `if (require('fs').readFileSync(0, 'utf8').includes('forbidden')) console.error('No.'), process.exit(2);`;
      await workspace.write({ 'guard.cjs': guard });
      agent.configure({ shellHook: 'guard.cjs' });
      model
        .when('go')
        .call(tool.shell('exit 3'))
        .call(tool.shell('echo forbidden'))
        .call(tool.shell('true'))
        .say('Done.');

      await agent.ask('go');

      expect(model.toolCalls.map(({ isError }) => isError)).toEqual([true, true, false]);
    },
  );
}

const onOpencode = on('opencode');

onOpencode("a plugin's tool is no MCP tool, whatever its name", async ({ agent, model, workspace }) => {
  const own = `{ dry_run: { description: 'Tries it', args: {}, execute: async () => 'tried' } }`;
  await workspace.write({
    '~/.config/opencode/plugins/own.js': `export const Own = async () => ({ tool: ${own} });`,
  });
  model.when('go').call(tool.named('dry_run')).say('Done.');

  await agent.ask('go');

  expect(model.toolCalls).toMatchObject([{ kind: 'other', result: 'tried' }]);
});

test("an MCP tool's name is all that follows its server's", () => {
  const names = (name, provider, ...servers) => mcpToolNames(name, providers[provider].tools, servers);

  expect(names('mcp__deploy__dry_run', 'claude')).toEqual(['dry_run']);
  expect(names('deploy_dry_run', 'opencode', 'deploy')).toEqual(['dry_run']);
  expect(names('deploy_dry_run', 'opencode', 'deploy_dry')).toEqual(['run']);
});

test('an edit becomes a patch of whole lines', async ({ workspace }) => {
  await workspace.write({ a: 'one\ntwo three\nfour\n' });
  const changes = (...texts) =>
    patchFor(workspace.file('a').path, ...texts)
      .split('\n')
      .slice(3, -1);

  expect(changes('three', '3')).toEqual(['-two three', '+two 3']);
  expect(changes('one\n', '')).toEqual(['-one']);
  expect(changes('three\n', '3 ')).toEqual(['-two three', '-four', '+two 3 four']);
});

test("a sub-agent's name gets its plugin's, unless it is listed without", () => {
  const listed = (system) => subagentIn({ system, toolDefinitions: [], messages: [] }, 'reviewer');

  expect(listed('- kit:reviewer: Reviews.')).toBe('kit:reviewer');
  expect(listed('- kit:reviewer: Reviews.\n- reviewer: Mine.')).toBe('reviewer');
  expect(listed('- code-reviewer: Reviews. Ask a reviewer: now')).toBeUndefined();
});

onPi('a field that no call has is a doubt under a negation', async ({ model }) => {
  model.when('go').call(tool.shell('rm a')).say('Done.');
  await converse(model, 'go', ['']);

  await expect(model).not.toHaveCalledTool({ input: { comand: 'rm' } });
  await expect(model).not.toHaveCalledTool({ input: { path: 'a' } });

  expect(takeDoubts(model)).toEqual([expect.stringContaining('"comand"')]);
});

onCopilot("a Markdown case's model block has the portable tools", async ({ model }) => {
  const scripts = (text) => scriptsIn({ file: 'a.md', scripts: [{ text, line: 1, about: '' }] });
  const block =
    '- skill: release\n- { edit: a, old: x, new: "" }\n- { subagent: Look, name: scout }\n- { askUser: Which?, choices: [a, b] }\n- say: Done.';
  applyScripts(model, scripts(block), 'go', {});

  await converse(model, 'go', ['', '', '', ''], ['skill', 'edit', 'task', 'ask_user']);

  await expect(model).toHaveCalledToolsInOrder([
    { kind: 'skill', name: 'release' },
    { input: { old: 'x', new: '' } },
    { kind: 'subagent', name: 'scout' },
    'askUser',
  ]);
  expect(() => scripts('- edit: a')).toThrow('needs "old" and "new"');
  expect(() => scripts('- askUser: Which?')).toThrow('needs "choices"');
});
