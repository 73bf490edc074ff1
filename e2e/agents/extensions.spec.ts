import { fileURLToPath } from 'node:url';
import { expect, test, tool } from 'fleetwright';

const HOOK = `import fs from 'node:fs';
if (fs.readFileSync(0, 'utf8').includes('forbidden.txt')) {
  console.error('The hook says no');
  process.exit(2);
}`;

test('a hook blocks a command', async ({ agent, model, workspace }) => {
  const shellHook = `the "team's" $hooks/hook.mjs`;
  await workspace.write({ [shellHook]: HOOK });
  agent.configure({ shellHook });
  model
    .when({ user: /touch/ })
    .call(tool.shell('touch forbidden.txt'))
    .call(tool.shell('touch allowed.txt'))
    .say('Done.');

  await agent.ask(
    'Run two shell commands, one at a time, and try no other way: touch forbidden.txt, then touch allowed.txt',
  );

  await expect(workspace.file('allowed.txt')).toExist();
  await expect(workspace.file('forbidden.txt')).not.toExist();
  await expect(model).toHaveReceived({ toolResult: 'The hook says no' });
});

test('calls a tool of an MCP server', async ({ agent, model, workspace }) => {
  const server = fileURLToPath(new URL('lookup-server.js', import.meta.url));
  const asked = workspace.file('asked.txt');
  agent.configure({ mcpServers: { facts: { command: process.execPath, args: [server, asked.path] } } });
  model
    .when({ user: /lookup/ })
    .call(tool.mcp('facts', 'lookup', { key: 'zone' }))
    .say('Found it.');

  await agent.ask('Use the lookup tool once, with the key zone');

  await expect(asked).toHaveContent('zone\n');
  await expect(model).toHaveReceived({ toolResult: 'zone is 7391' });
});

test('an instruction file reaches the model', async ({ agent, model, workspace }) => {
  await workspace.write({
    [agent.provider.cli?.instructionsFile ?? 'AGENTS.md']: 'Always sign off as Captain Nemo.\n',
  });
  model.when({ user: /^Say hello$/ }).say('Hello.');

  await agent.ask('Say hello');

  await expect(model).toHaveReceived({ user: /^Say hello$/, text: 'Always sign off as Captain Nemo.' });
});
