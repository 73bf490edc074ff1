// The user's own files and logins stay as they are.
import path from 'node:path';
import { expect, providers } from 'fleetwright';
import { withScenario } from 'fleetwright/core';
import fs from 'fs-extra';
import { keepReport } from '../helpers/child-run/report-folder.js';
import { readOwner } from '../helpers/workspace/owner.js';
import { test } from './support/evals.js';

test("each CLI's home variable leads into the test's home", async ({ under }) => {
  const scenario = await under({}, providers.claude);
  const { stdout } = await scenario.cli({ command: 'env' }).run();

  for (const name of [
    'CLAUDE_CONFIG_DIR',
    'CODEX_HOME',
    'COPILOT_HOME',
    'GEMINI_CLI_HOME',
    'PI_CODING_AGENT_DIR',
    'QWEN_HOME',
  ])
    expect(stdout).toContain(`${name}=${scenario.workspace.homeDir}`);
});

test('a report replaces the one before it, and no other file', async ({ workspace }) => {
  await workspace.write({
    'first/index.html': 'first',
    'first/data/old': '',
    'second/index.html': 'second',
    'own/notes.txt': 'mine',
    'site/index.html': 'mine',
  });
  const at = (name) => workspace.file(name).path;
  const keep = (from, to) =>
    path.relative(
      workspace.projectDir,
      keepReport(at(from), at(to), () => {}),
    );

  expect([
    keep('first', 'own'),
    keep('second', 'own'),
    keep('first', 'site'),
    keep('second', 'site'),
  ]).toEqual(['own', 'own', 'site/fleetwright', 'site/fleetwright']);

  const texts = ['own/index.html', 'own/notes.txt', 'site/index.html', 'site/fleetwright/index.html'].map(
    (name) => workspace.file(name).text(),
  );
  expect(texts).toEqual(['second', 'mine', 'mine', 'second']);
  await expect(workspace.file('own/data/old')).not.toExist();
});

test(
  'check leaves the test results of a project around its temp folder',
  { tag: '@slow' },
  async ({ fleetwright, workspace }) => {
    const project = fs.mkdtempSync(`${readOwner(workspace.root).tempDir}/p`);
    for (const name of ['package.json', 'test-results/unit.json', 't/.keep'])
      fs.outputFileSync(path.join(project, name), '{}');
    await workspace.write({
      'kit/SKILL.md': '---\nname: kit\ndescription: Tidies.\n---\nSort the notes by date.\n',
    });

    const { exitCode } = await fleetwright(['check', 'kit', '--agents=claude'], {
      TMPDIR: path.join(project, 't'),
    });

    expect([exitCode, fs.readdirSync(path.join(project, 'test-results'))]).toEqual([0, ['unit.json']]);
  },
);

test('workspaces move away from a config that opencode would rewrite', async ({ workspace }) => {
  const isInside = async (config) => {
    await workspace.write({ 'opencode.json': config });
    const rootDir = workspace.projectDir;
    return withScenario({ rootDir }, (inner) => inner.workspace.root.startsWith(rootDir));
  };

  expect([await isInside('{ "model": "m" }'), await isInside('{ "theme": "dark" }')]).toEqual([true, false]);
});
