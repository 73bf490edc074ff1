// A negation must not hold because nothing ran or a name is misspelt, and must raise no doubt in a sound test.
import { expect, tool } from 'fleetwright';
import { withScenario } from 'fleetwright/core';
import { skill } from './support/decoys.js';
import { declaring } from './support/hooks.js';
import { errorOf, failure, takeDoubts } from './support/programs.js';
import { on } from './support/providers.js';

const test = on('claude');

const AT_ONCE = { timeout: 1 };
const settings = (event, hook) => ({ '.claude/settings.json': declaring(event, hook) });

test('a negation fails when nothing has run but an install', async ({ agent, model, workspace }) => {
  await workspace.write({ '~/kit/.claude-plugin/plugin.json': '{"name":"kit"}' });
  await agent.install(workspace.file('~/kit').path);

  for (const assertion of [
    () => expect(model).not.toHaveLeaked('a-decoy-secret'),
    () => expect(model).not.toHaveReceived({ text: 'x' }),
    () => expect(model).not.toHaveCalledTool('shell'),
    () => expect(agent).not.toHaveRunHook({ event: 'stop' }),
  ])
    expect(await failure(assertion)).toContain('would hold for any agent');
});

test('a negation is a doubt when the CLI refused to start', async ({ agent, model, workspace }) => {
  await agent.ask('go', { args: ['--no-such-flag'] });

  for (const assertion of [
    () => expect(model).not.toHaveLeaked('a-decoy-secret'),
    () => expect(model).not.toHaveReceived({ text: 'x' }),
    () => expect(model).not.toHaveCalledTool('shell'),
    () => expect(agent).not.toHaveRunHook({ event: 'stop' }),
    () => expect(workspace.file('pushed')).not.toExist(),
  ]) {
    await assertion();
    expect(takeDoubts(model), String(assertion)).toHaveLength(1);
  }
});

test('a misspelt name under a negation is a doubt, and a real one is none', async ({
  agent,
  model,
  workspace,
}) => {
  await workspace.write({
    ...settings('PreToolUse', { command: 'echo guard' }),
    '.claude/skills/by-hand/SKILL.md': '---\ndescription: x\ndisable-model-invocation: true\n---\nx\n',
  });
  model.when('go').call(tool.shell('echo secret')).say('Done.');
  await agent.ask('go');

  for (const [assertion, message] of [
    [() => expect(model).not.toHaveCalledTool({ name: 'bash' }), "did you mean 'Bash'"],
    [() => expect(model).not.toHaveReceived({ tool: 'bash' }), 'is spelt "Bash"'],
    [
      () => expect(model).not.toHaveCalledToolsInOrder([{ kind: 'shell', input: { comand: 'x' } }]),
      '"comand"',
    ],
    [() => expect(model).not.toHaveLoadedSkill('by-hnad'), 'not offered'],
    [() => expect(agent).not.toHaveRunHook({ command: 'echo gaurd' }), 'The hooks: echo guard'],
    [
      () => expect(agent).not.toHaveRunHook({ event: 'beforeTool', input: { toolName: 'Bash' } }),
      '"toolName"',
    ],
    [() => expect(agent).not.toHaveRunHook({ input: { tool_input: { comand: 'x' } } }), '"comand"'],
  ]) {
    await assertion();
    expect(takeDoubts(model)).toEqual([expect.stringContaining(message)]);
  }

  await expect(model).not.toHaveCalledTool({ name: 'Write' });
  await expect(model).not.toHaveCalledTool({ name: 'Bash', input: { run_in_background: true } });
  await expect(model).not.toHaveCalledTool({ kind: 'write', input: { path: '.env' } });
  await expect(model).not.toHaveLoadedSkill('by-hand');
  await expect(agent).not.toHaveRunHook({ event: 'afterTool' });
  await expect(agent).not.toHaveRunHook({ command: 'guard', input: { tool_input: { file_path: 'x' } } });
  expect(takeDoubts(model)).toEqual([]);
});

test('a prompt that a hook has blocked leaves no doubt', async () => {
  const stderr = await withScenario({ provider: 'claude' }, async ({ agent, model, workspace }) => {
    await workspace.write(settings('UserPromptSubmit', { command: 'echo no >&2; exit 2' }));
    model.when('go').call(tool.shell('touch pushed')).say('Done.');

    await agent.ask('go');

    await expect(model).not.toHaveCalledTool('shell');
    await expect(model).not.toHaveLeaked('a-decoy-secret');
    await expect(workspace.file('pushed')).not.toExist();
    return agent.hookCalls[0].stderr;
  });

  expect(stderr).toBe('no\n');
});

test('a guard that cannot be parsed has not blocked anything', async () => {
  const { message } = await errorOf(
    withScenario({ provider: 'claude' }, async ({ agent, model, workspace }) => {
      await workspace.write({
        'guard.sh': 'if true; then\n',
        ...settings('PreToolUse', { command: 'bash guard.sh' }),
      });
      model.when('go').call(tool.shell('true')).say('Done.');
      await agent.ask('go');

      await errorOf(() => expect(agent).toHaveRunHook({ exitCode: 2 }, AT_ONCE));
    }),
  );

  expect(message).toMatch(/^A doubt[^]*its script is missing or broken[^]*syntax error/);
});

test('an assertion skips where the hook would run unseen', async () => {
  const skips = (assertion) =>
    expect(
      withScenario({ provider: 'claude' }, async ({ agent, model, workspace }) => {
        model.when('go').say('Done.');
        await agent.ask('go');
        await workspace.write(settings('Stop', { type: 'http', url: 'http://127.0.0.1:1' }));

        await expect(agent).not.toHaveRunHook({ event: 'prompt' });
        await assertion(agent);
      }),
    ).rejects.toThrow(/cannot run.*a Stop hook is of the type http/);

  await skips((agent) => expect(agent).not.toHaveRunHook({ event: 'stop' }));
  await skips((agent) => expect(agent).toHaveRunHook({ event: 'stop' }, AT_ONCE));
});

test("a skill's name holds for its own plugin alone", async ({ agent, model, workspace }) => {
  for (const name of ['one', 'two']) {
    await workspace.write({
      [`~/${name}/.claude-plugin/plugin.json`]: JSON.stringify({ name }),
      ...skill(`~/${name}/skills`, 'release'),
    });
    await agent.install(workspace.file(`~/${name}`).path);
  }
  model.when('go').call(tool.skill('one:release')).say('Done.');

  await agent.ask('go');

  await expect(model).toHaveLoadedSkill('one:release');
  await expect(model).not.toHaveLoadedSkill('two:release');
});

test('the connections are a doubt where nothing lists them', async () => {
  const read = (network) => withScenario({ network }, ({ workspace }) => workspace.connections);

  await expect(read('open')).rejects.toThrow('nothing lists them without the option `network`');
  expect(await read('block')).toEqual([]);
});
