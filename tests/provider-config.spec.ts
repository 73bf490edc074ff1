import { defineProvider, expect, providers } from 'fleetwright';
import { applyConnection } from '../helpers/providers/connection.js';
import { on } from './support/providers.js';

const test = on('codex');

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

test('a config with comments gets the settings too', async ({ workspace }) => {
  await workspace.write({ '~/own.json': '\uFEFF// mine\n{ "url": "http://a/b", /* too */ }' });

  applyConnection({ files: { 'own.json': { model: 'ours' } } }, workspace.homeDir);

  expect(JSON.parse(workspace.file('~/own.json').text())).toEqual({ url: 'http://a/b', model: 'ours' });
});

test('every built-in provider passes as a fork', () => {
  for (const provider of Object.values(providers))
    expect(defineProvider({ ...provider }).name).toBe(provider.name);
});

const { claude } = providers;
for (const [change, message] of [
  [{ lack: {} }, '"lack" of the provider claude is unknown here; did you mean "lacks"?'],
  [
    { cli: { ...claude.cli, bussy: /x/ } },
    '"cli.bussy" of the provider claude is unknown here; did you mean "busy"?',
  ],
  [
    { cli: { ...claude.cli, ready: '>' } },
    `"cli.ready" of the provider claude must be a RegExp, but it is '>'.`,
  ],
  [{ hooks: { ...claude.hooks, events: { stpo: ['Stop'] } } }, 'did you mean "stop"?'],
  [{ tools: { shel: () => ({}) } }, 'did you mean "shell"?'],
  [{ protocol: 'openai' }, '"protocol" of the provider claude must be one of anthropic, '],
  [{ connect: undefined }, '"connect" of the provider claude must be a function, but it is undefined.'],
  [{ keyVariables: 'KEY' }, '"keyVariables" of the provider claude must be a list'],
  [{ name: 'a b' }, 'must be a name of letters, digits and dashes'],
]) {
  test(`a provider is refused: ${message}`, () => {
    expect(() => defineProvider({ ...claude, ...change })).toThrow(message);
  });
}
