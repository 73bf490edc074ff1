import { expect, tool } from 'fleetwright';
import { on } from './support/providers.js';

const onClaude = on('claude');
const onOpencode = on('opencode');

// One model for each of its tool sets: deferred tools, code with the newer sub-agents, and code with the older.
for (const name of ['gpt-5.5', 'gpt-6.3-astra', 'gpt-5.6-luna']) {
  const onProvider = on('codex');

  onProvider(`the portable tools work on Codex with ${name}`, async ({ agent, model, workspace }) => {
    await workspace.write({ 'a.txt': 'one two\n' });
    model
      .when(/^go$/)
      .call(tool.edit('a.txt', 'two', '2'))
      .call(tool.write('b.txt', 'b'))
      .call(tool.subagent('Count'))
      .say('Done.');
    model
      .when(/^Count$/)
      .call(tool.shell('cat a.txt b.txt | wc -c'))
      .reply(({ toolResults }) => `${/(\d+)\s*$/.exec(toolResults[0].text)[1]} bytes`);

    await agent.ask('go', { args: ['-m', name] });

    await expect(workspace.file('a.txt')).toHaveContent('one 2\n');
    await expect(model).toHaveReceived({ user: /^go$/, text: '7 bytes' });
    expect(model.toolCalls.map(({ kind }) => kind)).toEqual(['edit', 'write', 'subagent', 'shell']);
  });
}

for (const [name, deferred] of [
  ['claude', 'CronList'],
  ['qwen', 'cron_list'],
]) {
  const onProvider = on(name);

  onProvider(`a tool that ${name} defers is called like any other`, async ({ agent, model }) => {
    let computed = 0;
    model
      .when(/^go$/)
      .reply(() => (computed++, tool.named(deferred)))
      .say('Done.');

    await agent.ask('go');

    expect(model.requests[0].tools).not.toContain(deferred);
    expect(model.toolCalls).toMatchObject([
      { name: deferred, result: expect.stringMatching(/^No .*jobs/), isError: false },
    ]);
    expect([computed, model.requests.at(-1).turn]).toEqual([1, 2]);
  });
}

onOpencode(
  "opencode's need of ripgrep is named",
  async ({ agent, model, workspace, _scenario: { timeline } }) => {
    await workspace.write({
      '~/.config/opencode/skills/a/SKILL.md': '---\nname: a\ndescription: b\n---\nc\n',
    });
    model.when('go').call(tool.skill('a')).say('Done.');

    await agent.ask('go', { env: { PATH: workspace.artifactsDir } });

    expect(timeline.problems.splice(0).map(({ message }) => message)).toEqual([
      expect.stringContaining('Install ripgrep'),
    ]);
  },
);

onClaude(
  "a script with a rule of its own for a skill's body still passes",
  async ({ agent, model, workspace }) => {
    await workspace.write({
      '.claude/skills/release/SKILL.md':
        '---\nname: release\ndescription: a\n---\nUpdate the changelog first.\n',
    });
    model.when({ user: /^ship it/ }).call(tool.named('Skill', { skill: 'release' }));
    model.when({ text: 'Update the changelog first' }).call(tool.write('seen.txt', '')).say('I will.');

    await agent.ask('ship it');

    await expect(workspace.file('seen.txt')).toExist();
  },
);

onClaude('a skill that is loaded again is no new prompt', async ({ agent, model, workspace }) => {
  await workspace.write({
    '.claude/skills/release/SKILL.md': '---\nname: release\ndescription: Cuts.\n---\nCut $ARGUMENTS.\n',
  });
  const load = (args) => tool.named('Skill', { skill: 'release', args });
  model.when('go').call(load()).call(load()).call(load('1.0')).call(load('1.1')).say('Done.');

  await agent.ask('go');

  expect(model.requests.map(({ user, turn }) => `${user} ${turn}`)).toEqual(
    [1, 2, 3, 4, 5].map((turn) => `go ${turn}`),
  );
});
