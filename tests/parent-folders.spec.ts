import fs from 'node:fs';
import path from 'node:path';
import { expect, tool } from 'fleetwright';
import { applyConnection } from '../helpers/providers/connection.js';
import { locateCli } from '../helpers/providers/locate.js';
import { providerOf } from '../helpers/providers/registry.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { decoys, skill } from './support/decoys.js';
import { repo } from './support/inline-project.js';
import { test } from './support/live.js';
import { paceOf } from './support/providers.js';

const servers = (name, mark) =>
  JSON.stringify({ mcpServers: { [name]: { command: 'touch', args: [mark] } } });
const opencodeServer = (mark) =>
  JSON.stringify({ mcp: { own: { type: 'local', command: ['touch', mark] } } });

const forBothOpencodes = (mark) => ({
  'opencode.json': opencodeServer(mark('own-project')),
  '~/opencode.json': opencodeServer(mark('own-home')),
  '~/.config/opencode/AGENTS.md': 'own-global',
  ...skill('~/.agents/skills', 'own-external'),
  ...skill('.opencode/skills', 'own-folder'),
});

/** For each CLI: the test's own files of the kinds that are kept out, and the marks and texts that they lead to. */
const OWN = {
  claude: (mark) => ({
    files: {
      '.mcp.json': servers('shared', mark('own-project')),
      '.claude/settings.local.json': '{ "enableAllProjectMcpServers": true }',
    },
    // A server above that is kept out does not take this one of the same name with it.
    configure: { mcpServers: { outer: { command: 'touch', args: [mark('own-home')] } } },
    marks: ['own-home', 'own-project'],
  }),
  copilot: () => ({}),
  pi: () => ({}),
  'pi@1.10.0': () => ({}),
  codex: () => ({}),
  qwen: () => ({}),
  gemini: (mark) => ({
    // It expands the variable in its settings, so the mark tells which file each start has loaded.
    files: {
      '~/.gemini/.env': 'DECOY=own-variable\n',
      '~/.gemini/settings.json': servers('own', mark('$DECOY')),
    },
    marks: ['own-variable'],
    variable: 'own-variable',
  }),
  opencode: (mark) => ({
    files: {
      ...forBothOpencodes(mark),
      '.opencode/node_modules/.keep': '',
      '.opencode/package-lock.json': '{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}',
    },
    marks: ['own-home', 'own-project'],
    texts: ['own-external', 'own-global'],
    projectTexts: ['own-folder'],
  }),
  'opencode@2': (mark) => ({
    files: {
      ...forBothOpencodes(mark),
      '.opencode/agents/a.md': '---\nmode: subagent\ndescription: own-agent\n---\nLook.\n',
      '.opencode/plugins/a.js': `import fs from 'node:fs';
        export default { id: 'a', setup: () => fs.writeFileSync(${JSON.stringify(mark('own-plugin'))}, '') };`,
    },
    marks: ['own-home', 'own-plugin', 'own-project'],
    texts: ['own-external', 'own-global'],
    projectTexts: ['own-folder', 'own-agent'],
  }),
};

for (const [name, ownOf] of Object.entries(OWN)) {
  test(
    `the repository around the workspace stays out of ${name}`,
    paceOf(name),
    async ({ under, workspace }) => {
      const located = locateCli(providerOf(name), repo, readRunSettings());
      test.skip('missing' in located, located.missing);
      const marksDir = workspace.artifactsDir;
      const own = ownOf((mark) => path.join(marksDir, mark));
      const { files, configure = {}, marks = [], texts = [], projectTexts = [], variable = '' } = own;
      await workspace.write(decoys(marksDir));
      await workspace.commit('outer-decoy');
      const inner = await under({ E2E_RUNS_DIR: workspace.file('.e2e-runs').path }, name);
      const { instructionsFile, skillsDir } = inner.provider.cli;
      await inner.workspace.write({
        [instructionsFile]: 'own-project-rule',
        [`~/${instructionsFile}`]: 'own-home-rule',
        ...skill(`~/${skillsDir}`, 'own-skill'),
        ...files,
      });
      const { model } = inner;
      model.when({ user: 'headless' }).call(tool.shell('echo "is:$DECOY:"')).say('Done.');
      model.when({ user: 'terminal' }).say('Answered.');
      const agent = inner.agent();
      agent.configure(configure);

      // The home is in no repository, which makes a search go further.
      await agent.ask('headless', { cwd: inner.workspace.homeDir });
      const terminal = await agent.launch();
      await terminal.submit('terminal');
      await expect(terminal).toShow('Answered.');

      const sent = (user) => JSON.stringify(model.requests.filter((request) => request.user === user));
      const found = (user) => [...new Set(sent(user).match(/(own|outer)-[a-z-]+/g))];
      expect(found('headless')).toEqual(expect.arrayContaining(['own-home-rule', 'own-skill', ...texts]));
      expect(found('terminal')).toEqual(
        expect.arrayContaining(['own-project-rule', 'own-skill', ...texts, ...projectTexts]),
      );
      expect([...found('headless'), ...found('terminal')]).not.toContain('outer-decoy');
      await expect(model).toHaveReceived({ toolResult: `is:${variable}:` });
      await expect.poll(() => fs.readdirSync(marksDir)).toEqual(expect.arrayContaining(marks));
      expect(fs.readdirSync(marksDir).sort()).toEqual(marks);
      expect(
        (await workspace.git.status()).files
          .map((file) => file.path)
          .filter((file) => !file.startsWith('.e2e-runs')),
      ).toEqual([]);
    },
  );
}

/** The connection of a provider whose workspace lies in the test's project. */
function connect(name, workspace) {
  const root = workspace.file('runs/one').path;
  const [projectDir, homeDir, tempDir] = ['project', 'home', 'temp'].map((folder) => path.join(root, folder));
  const endpoint = {
    root,
    projectDir,
    homeDir,
    tempDir,
    cwd: projectDir,
    url: 'http://127.0.0.1',
    key: 'key',
  };
  return applyConnection(providerOf(name).connect(endpoint), homeDir);
}

test("Claude Code's server that the test itself disabled stays disabled", async ({ workspace }) => {
  const settings = 'runs/one/home/.claude/settings.json';
  await workspace.write({
    '.mcp.json': servers('shared', 'x'),
    'runs/one/project/.mcp.json': servers('shared', 'y'),
    [settings]: '{ "disabledMcpjsonServers": ["shared"] }',
  });

  connect('claude', workspace);

  expect(JSON.parse(workspace.file(settings).text()).disabledMcpjsonServers).toContain('shared');
});

test("Gemini CLI gets the home's variables only where it would have loaded them", async ({ workspace }) => {
  await workspace.write({
    '.env': '',
    'runs/one/home/.env': 'MINE=1\nHOME=/elsewhere\nGEMINI_API_KEY=other',
  });
  const fromHome = connect('gemini', workspace);
  await workspace.write({ 'runs/one/project/.env': '' });

  expect(fromHome).toMatchObject({ MINE: '1', GEMINI_API_KEY: 'key' });
  expect(fromHome).not.toHaveProperty('HOME');
  expect(connect('gemini', workspace)).not.toHaveProperty('MINE');
});

test("opencode's searches are turned off only where they would leave the workspace", async ({
  workspace,
}) => {
  await workspace.write({
    'AGENTS.md': '',
    ...skill('.claude/skills', 'a'),
    ...skill('runs/one/home/.claude/skills', 'b'),
  });
  const outsideGit = connect('opencode', workspace);
  await workspace.write({ 'runs/one/project/.git/HEAD': '' });

  expect(outsideGit).toMatchObject({
    OPENCODE_DISABLE_PROJECT_CONFIG: '1',
    OPENCODE_DISABLE_EXTERNAL_SKILLS: '1',
  });
  expect(JSON.parse(outsideGit.OPENCODE_CONFIG_CONTENT).skills.paths).toEqual([
    workspace.file('runs/one/home/.claude/skills').path,
  ]);
  expect(Object.keys(connect('opencode', workspace)).join()).not.toMatch(/CONFIG|SKILLS|GIT/);
});
