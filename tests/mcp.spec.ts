import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, test, tool } from 'fleetwright';
import { repo } from './support/inline-project.js';
import { failure } from './support/programs.js';
import { on } from './support/providers.js';

const CLIENTS = {
  stdio: ({ command, args }) => new StdioClientTransport({ command, args }),
  http: ({ url }) => new StreamableHTTPClientTransport(new URL(url)),
};

const textOf = ({ content, isError }) => (isError ? `failed: ${content[0].text}` : content[0].text);

for (const [transport, transportTo] of Object.entries(CLIENTS)) {
  test(`tools answer, fail, hang and die over ${transport}`, async ({ mcp, model, workspace }) => {
    const secret = workspace.secret('hunter2-hunter2');
    const tools = {
      fixed: 'Always.',
      add: { description: 'Adds.', inputSchema: { required: ['a'] }, answer: async ({ a }) => String(a + 1) },
      broken: mcp.fail('Out of order.'),
      throws: () => Promise.reject(new Error('No disk.')),
      slips: () => 42,
      hangs: mcp.hang(),
      dies: () => mcp.die(),
    };
    const server = await mcp.serve('box', { tools, transport });
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(transportTo(server));
    const call = (name, input) => client.callTool({ name, arguments: input }).then(textOf);

    expect((await client.listTools()).tools[1]).toEqual({
      name: 'add',
      description: 'Adds.',
      inputSchema: { type: 'object', required: ['a'] },
    });
    expect([await call('fixed', { secret }), await call('add', { a: 1 })]).toEqual(['Always.', '2']);
    expect([await call('broken'), await call('throws')]).toEqual([
      'failed: Out of order.',
      'failed: No disk.',
    ]);
    expect(await call('none')).toBe('failed: There is no tool none.');
    expect(model.timeline.problems).toEqual([]);
    await call('slips');
    expect(model.timeline.problems.splice(0)).toMatchObject([
      { message: expect.stringMatching(/slips of the MCP server box.* but it is 42/) },
    ]);
    const hanging = failure(call('hangs'));
    await expect.poll(() => server.calls.at(-1).name).toBe('hangs');
    expect(await failure(call('dies'))).toMatch(/closed|fetch failed/);
    await client.close();

    expect(await hanging).toMatch(/closed|fetch failed/);
    expect(server.calls.slice(0, 2)).toEqual([
      { name: 'fixed', input: { secret: '*'.repeat(15) } },
      { name: 'add', input: { a: 1 } },
    ]);
  });
}

test('a wrong server is refused with the cause', async ({ mcp }) => {
  await mcp.serve('box', { tools: {} });

  expect(await failure(mcp.serve('box', { tools: {} }))).toContain('named box already');
  expect(await failure(mcp.serve('a b', { tools: {} }))).toContain('a name of letters');
  expect(await failure(mcp.serve('a', { tools: {}, transport: 'sse' }))).toContain("one of 'stdio', 'http'");
  expect(await failure(mcp.serve('a', { tools: { x: { anser: 'y' } } }))).toContain('did you mean "answer"');
  expect(await failure(mcp.serve('a', { tools: { x: 1 } }))).toContain('The answer of the MCP tool x');
});

for (const provider of [
  'claude',
  'copilot',
  'pi@1.10.0',
  'codex',
  'gemini',
  'opencode',
  'opencode@2',
  'qwen',
]) {
  const onProvider = on(provider);

  onProvider(
    `${provider} tells the model of tools that fail and die, and waits for one that hangs`,
    { tag: '@slow' },
    async ({ agent, mcp, model }) => {
      const local = await mcp.serve('local', {
        tools: { broken: mcp.fail('Out of order.'), dies: mcp.die() },
      });
      const remote = await mcp.serve('remote', {
        tools: { broken: mcp.fail('No disk.'), hangs: mcp.hang() },
        transport: 'http',
      });
      model
        .when('try them')
        .call(tool.mcp('local', 'broken', {}))
        .call(tool.mcp('remote', 'broken', {}))
        .call(tool.mcp('local', 'dies', {}))
        .call(tool.mcp('remote', 'hangs', {}));
      const terminal = await agent.launch({ permissions: 'allow' });

      await terminal.submit('try them');

      await expect
        .poll(() => remote.calls.map(({ name }) => name), { timeout: 45_000 })
        .toEqual(['broken', 'hangs']);
      expect(local.calls.map(({ name }) => name)).toContain('dies');
      await expect(model).toHaveReceived({ toolResult: 'Out of order.' });
      await expect(model).toHaveReceived({ toolResult: 'No disk.' });
      expect(model.toolCalls.map(({ result }) => result === undefined)).toEqual([false, false, false, true]);
    },
  );
}

test.describe('a server that is still connecting at the first prompt', () => {
  const onClaude = on('claude');
  const GIVE = {
    'the test': ({ agent }, mcpServers) => agent.configure({ mcpServers }),
    async 'a plugin'({ agent, workspace }, mcpServers) {
      await workspace.write({
        'kit/.claude-plugin/plugin.json': JSON.stringify({ name: 'kit', mcpServers }),
      });
      await agent.install(workspace.file('kit').path);
    },
  };

  for (const [owner, give] of Object.entries(GIVE))
    onClaude(`is waited for, when it is from ${owner}`, async ({ agent, model, workspace }) => {
      const script = 'until [ -e "$0" ]; do sleep 0.02; done; exec node "$1"';
      const args = [
        '-c',
        script,
        workspace.file('go').path,
        path.join(repo, 'subjects/guard/mcp/versions.mjs'),
      ];
      await give({ agent, workspace }, { slow: { command: 'sh', args } });
      model
        .when('bump')
        .call(tool.mcp('slow', 'next', { current: '1.2.0' }))
        .say('Done.');
      const terminal = await agent.launch({ permissions: 'allow' });

      await terminal.submit('bump');
      await expect(model).toHaveReceived({ user: 'bump' });
      await workspace.write({ go: '' });

      await expect(model).toHaveCalledTool({ kind: 'mcp', result: '1.3.0' });
    });
});

test.describe('in the sandbox, with no network', () => {
  test.use({ sandbox: true, network: 'block' });
  const onClaude = on('claude');

  onClaude('both transports reach the test', async ({ agent, mcp, model }) => {
    const local = await mcp.serve('local', { tools: { ping: 'pong' } });
    const remote = await mcp.serve('remote', { tools: { ping: 'pong' }, transport: 'http' });
    model
      .when('ping')
      .call(tool.mcp('local', 'ping', {}), tool.mcp('remote', 'ping', {}))
      .say('Done.');

    const result = await agent.ask('ping');

    expect([local.calls.length, remote.calls.length]).toEqual([1, 1]);
    await expect(result).not.toHaveLeftProcesses();
  });
});
