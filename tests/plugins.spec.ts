import { expect, providers, tool } from 'fleetwright';
import { findPlugins } from '../helpers/plugin/find.js';
import { skill } from './support/decoys.js';
import { config, spec, test } from './support/inline-project.js';
import { document, hook, MANIFEST, SERVER, writePlugin } from './support/plugins.js';
import { takeDoubts } from './support/programs.js';
import { on } from './support/providers.js';

const onClaude = on('claude');
const onCodex = on('codex');

const market = (...plugins) => ({
  '.claude-plugin/marketplace.json': JSON.stringify({
    name: 'claude-code-plugins',
    owner: { name: 'a' },
    plugins,
  }),
});
const within = (dir, files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${dir}/${name}`, text]));

const FOLDERS = {
  'a skill': [{ 'SKILL.md': '' }, 'claude copilot pi codex gemini opencode qwen'],
  'skills, one of them named like a part': [
    skill('.', 'agents'),
    'claude copilot pi codex gemini opencode qwen',
  ],
  'a repository of skills': [
    { ...skill('skills', 'a'), 'package.json': '{}' },
    'claude copilot pi codex gemini opencode qwen',
  ],
  'a Claude plugin, saved with a BOM': [
    { [MANIFEST]: '\uFEFF{"name":"a"}', ...skill('skills', 'a') },
    'claude copilot codex qwen',
  ],
  'a plugin with no manifest': [{ 'commands/a.md': '' }, 'claude copilot codex qwen'],
  'a Codex plugin': [{ '.codex-plugin/plugin.json': '{"name":"a"}' }, 'codex'],
  'an Agent Plugins folder': [
    { 'plugin.json': '{"$schema":"https://agent-plugins.org/schemas/1.0.0/plugin.schema.json","name":"a"}' },
    'copilot codex qwen',
  ],
  'a Copilot plugin': [{ 'plugin.json': '{"name":"a"}' }, 'copilot'],
  'a Gemini extension': [{ 'gemini-extension.json': '{"name":"a"}' }, 'gemini qwen'],
  'a pi package': [{ 'package.json': '{"keywords":["pi-package"]}' }, 'pi'],
  'an opencode plugin': [{ 'package.json': '{"peerDependencies":{"@opencode-ai/plugin":"*"}}' }, 'opencode'],
  'a marketplace of remote plugins': [market({ name: 'a', source: { source: 'github', repo: 'a/b' } }), ''],
};

test('a folder is for the CLIs that take its format', async ({ workspace }) => {
  for (const [what, [files, expected]] of Object.entries(FOLDERS)) {
    await workspace.write(within(what, files));
    const taken = Object.values(providers).filter(
      (provider) => !findPlugins(workspace.file(what).path, provider).lack,
    );
    expect(taken.map(({ name }) => name).join(' '), what).toBe(expected);
  }
});

onClaude('a wrong folder is an error that names the cause', async ({ agent, workspace }) => {
  const wrong = [
    [{ 'README.md': '' }, 'is no skill and no plugin'],
    [{ [MANIFEST]: '{"name": "a",}' }, 'plugin.json is not valid JSON'],
    [{ [MANIFEST]: '{}' }, 'needs a "name"'],
    [{ [MANIFEST]: '{"name":"a"}', 'hooks/hooks.json': '{' }, 'hooks.json:1: not valid JSON'],
    [market({ name: 'a', source: './gone' }), 'at ./gone, and there is no such folder'],
    [{ [MANIFEST]: '{"name":"b c"}' }, 'with no spaces'],
    [{ [MANIFEST]: '{"name":"c","commands":"./gone"}' }, /claude refused the plugin c[^]*gone/],
  ];
  for (const [index, [files, message]] of wrong.entries()) {
    await workspace.write(within(index, files));
    await expect(agent.install(workspace.file(String(index)).path)).rejects.toThrow(message);
  }
  await expect(agent.install('no/such')).rejects.toThrow('no/such does not exist');
  await expect(agent.install('README.md')).rejects.toThrow('is a file');
  await expect(agent.install(['a'])).rejects.toThrow('The folder of agent.install()');
});

for (const [name, files] of Object.entries({
  pi: { 'package.json': '{"pi":{"extensions":["a.js"]}}', 'a.js': 'throw new Error("out of order")' },
  'pi@1.10.0': { 'extensions/a.js': 'throw new Error("out of order")' },
  opencode: { '.opencode/plugins/a.js': 'throw new Error("out of order")' },
})) {
  const onProvider = on(name);

  onProvider(`code that ${name} cannot load is an error`, async ({ agent, workspace }) => {
    await workspace.write(within('~/broken', files));

    await expect(agent.install(workspace.file('~/broken').path)).rejects.toThrow(
      /refused the plugin broken[^]*out of order/,
    );
  });
}

for (const name of ['claude', 'codex', 'qwen']) {
  const onProvider = on(name);

  onProvider(
    `${name} gets each plugin of a marketplace, which stays as it is`,
    async ({ agent, model, workspace }) => {
      await workspace.write({
        ...market(
          { name: 'one', source: './one' },
          { name: 'two', source: './', strict: false, skills: ['./more/b'] },
        ),
        [`one/${MANIFEST}`]: '{"name":"one"}',
        ...skill('one/skills', 'a'),
        ...skill('more', 'b'),
        ...skill('more', 'unlisted'),
      });
      await workspace.commit('the marketplace');
      model.when('go').call(tool.skill('a')).call(tool.skill('two:b')).say('Done.');

      await agent.install(workspace.projectDir);
      agent.configure({});
      await agent.ask('go');

      await expect(model).toHaveLoadedSkill('one:a');
      await expect(model).toHaveLoadedSkill('b');
      await expect(model).not.toHaveReceived({ text: ':unlisted' });
      expect(await workspace.diff()).toBe('');
    },
  );
}

onClaude('a --plugin-dir that does not exist is a doubt', async ({ agent, model }) => {
  model.when('go').say('Done.');

  await agent.ask('go', { args: ['--plugin-dir', 'gone'] });

  expect(takeDoubts(model)).toEqual([expect.stringContaining('gone does not exist')]);
});

test('a folder with nothing for a CLI skips its test, and a relative one starts at the config', async ({
  inner,
}) => {
  const { tests } = await inner.run({
    'playwright.config.js': config(`projects: providerProjects(['claude'])`),
    'ext/gemini-extension.json': '{"name":"a"}',
    'e2e/a.spec.js': spec(`test('a', ({ agent }) => agent.install('ext'));`),
  });

  expect(tests[0].annotations.skip).toBe('ext has nothing for claude: it takes .claude-plugin/plugin.json');
});

onCodex(
  "a plugin that the test adds with Codex's own commands is used",
  async ({ agent, model, workspace }) => {
    await workspace.write({
      '.claude-plugin/marketplace.json': '{"name":"mine","plugins":[{"name":"one","source":"./one"}]}',
      [`one/${MANIFEST}`]: '{"name":"one"}',
      ...skill('one/skills', 'a'),
    });
    model.when('go').say('Done.');

    await agent.run(['plugin', 'marketplace', 'add', workspace.projectDir]);
    await agent.run(['plugin', 'add', 'one@mine']);
    await agent.ask('go');

    await expect(model).toHaveReceived({ system: 'one:a' });
  },
);

onClaude(
  'a plugin lies where its users have it, with the packages that they get',
  async ({ agent, model, workspace }) => {
    const lock = {
      'node_modules/moon': {
        version: '1.0.0',
        resolved: 'https://example.com/moon-1.0.0.tgz',
        integrity: `sha512-${'A'.repeat(86)}==`,
      },
    };
    const files = (name) => ({
      [MANIFEST]: { name, version: '1.2.3' },
      'package.json': { dependencies: { moon: '1.0.0' } },
      'node_modules/moon/index.js': '',
      'hooks/hooks.json': {
        hooks: { SessionStart: [hook(`cd "$CLAUDE_PLUGIN_ROOT"; pwd; ls node_modules; : ${name}`)] },
      },
    });
    const locked = {
      'package-lock.json': {
        lockfileVersion: 3,
        packages: { '': { dependencies: { moon: '1.0.0' } }, ...lock },
      },
    };
    await agent.install(writePlugin(workspace, { ...files('locked'), ...locked }, 'locked'));
    await agent.install(writePlugin(workspace, files('loose'), 'loose'));
    model.when('go').say('Done.');

    await agent.ask('go');

    await expect(agent).toHaveRunHook({
      command: 'locked',
      output: /cache\/test-locked\/locked\/1\.2\.3\nmoon/,
    });
    await expect(agent).toHaveRunHook({ command: 'loose', output: 'No such file' });
  },
);

onClaude(
  'a plugin gets the neighbour that it needs from the marketplace above it',
  async ({ agent, model, workspace }) => {
    await workspace.write({
      ...market({ name: 'base', source: './base' }, { name: 'top', source: './top' }),
      [`base/${MANIFEST}`]: '{"name":"base"}',
      'base/skills/folder/SKILL.md': document('moss'),
      [`top/${MANIFEST}`]: '{"name":"top","dependencies":["base"]}',
    });
    model.when('go').call(tool.skill('moss')).say('Done.');

    await agent.install(workspace.file('top').path);
    await agent.ask('go');

    await expect(model).toHaveReceived({ text: 'Always water the moss' });
  },
);

for (const [name, start] of Object.entries({
  claude: { args: ['${CLAUDE_PLUGIN_ROOT}/server.cjs'] },
  codex: { args: ['./server.cjs'], cwd: '.' },
})) {
  const onProvider = on(name);

  onProvider(
    `${name} waits for a server that starts slowly`,
    { tag: '@slow' },
    async ({ agent, model, workspace }) => {
      const slowly = `setTimeout(() => { ${SERVER} }, 6000)`;
      await agent.install(
        writePlugin(workspace, {
          [MANIFEST]: { name: 'kit', mcpServers: { sea: { command: 'node', ...start } } },
          'server.cjs': slowly,
        }),
      );
      model
        .when('go')
        .call(tool.mcp('sea', 'tide', { at: 'home' }))
        .say('Done.');

      await agent.ask('go');

      await expect(model).toHaveCalledTool({ kind: 'mcp', result: 'at noon' });
    },
  );
}
