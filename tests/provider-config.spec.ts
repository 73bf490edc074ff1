import { expect, test } from 'fleetwright';
import { applyConnection } from '../helpers/providers/connection.js';

test.use({ provider: 'codex' });

test("a provider's settings go under the test's own, and a broken file stays broken", async ({
  workspace,
}) => {
  const ours = { model: 'ours', allow: ['a'], ui: { tips: false } };
  await workspace.write({
    '~/own.json': '{ "model": "theirs", "allow": ["b"], "ui": { "theme": "dark" } }',
    '~/broken.json': '{ "model": ',
    '~/broken.toml': 'model = ',
    '~/own.txt': 'theirs',
  });
  const files = { 'own.json': ours, 'broken.json': ours, 'broken.toml': ours, 'own.txt': 'ours' };

  applyConnection({ files }, workspace.homeDir);
  applyConnection({ files }, workspace.homeDir);

  expect(JSON.parse(workspace.file('~/own.json').text())).toEqual({
    model: 'theirs',
    allow: ['b', 'a'],
    ui: { theme: 'dark', tips: false },
  });
  expect(['broken.json', 'broken.toml', 'own.txt'].map((name) => workspace.file(`~/${name}`).text())).toEqual(
    ['{ "model": ', 'model = ', 'theirs'],
  );
});

test('Codex reaches the gateway with a config.toml of the test, and obeys it', async ({
  agent,
  model,
  workspace,
}) => {
  await workspace.write({
    '~/.codex/config.toml': 'developer_instructions = "Answer in Frisian."\n\n[tui]\nanimations = true\n',
  });
  model.when({ user: 'Hello' }).say('Goeie.');

  await agent.ask('Hello');

  await expect(model).toHaveReceived({ system: 'Answer in Frisian.' });
});
