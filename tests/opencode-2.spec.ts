// What is particular to the real OpenCode 2. Its portable scenarios are in conformance.spec.ts.
import path from 'node:path';
import { expect, tool } from 'fleetwright';
import fs from 'fs-extra';
import { locateCli } from '../helpers/providers/locate.js';
import { providerOf } from '../helpers/providers/registry.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { repo } from './support/inline-project.js';
import { cloud, test } from './support/live.js';
import { checking, document, SERVER } from './support/plugins.js';
import { on } from './support/providers.js';

const SLOW = { tag: '@slow' };
const onProvider = on('opencode@2');
const onOpencode = checking('opencode@2');
const located = locateCli(providerOf('opencode@2'), repo, readRunSettings());

test.skip('missing' in located, located.missing);

const plugin = (id, setup) => `export default { id: '${id}', async setup(ctx) { ${setup} } };`;
const addTool = (name, more = '') =>
  `await ctx.tool.transform((tools) => tools.add({ name: '${name}', description: 'd', input: { type: 'object' }, ${more} execute: async () => ({ content: 'tried' }) }));`;

test('as plain opencode, and outside npm, it is driven as version 2', SLOW, async ({ under, workspace }) => {
  const file = path.join(workspace.root, 'opencode');
  fs.writeFileSync(file, `#!/bin/sh\nexec '${located.file}' "$@"\n`, { mode: 0o755 });
  const inner = await under({ E2E_OPENCODE_BIN: file }, 'opencode');
  inner.model.when('go').call(tool.shell('touch mark.txt')).say('Done.');

  await inner.agent().ask('go');

  await expect(inner.workspace.file('mark.txt')).toExist();
  expect(inner.model.toolCalls).toMatchObject([{ name: 'shell' }]);
});

onProvider('no command of it leaves a service running', SLOW, async ({ agent, model }) => {
  model.when({}).say('Hello.');

  const results = [await agent.ask('hi'), await agent.run(['mcp', 'list'])];
  const terminal = await agent.launch();
  await terminal.quit();

  expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 0]);
  for (const program of [...results, terminal]) await expect(program).not.toHaveLeftProcesses();
});

onProvider(
  'a call through code reads as the tool that it calls',
  SLOW,
  async ({ agent, mcp, model, workspace }) => {
    await mcp.serve('tide-tables', { tools: { next_tide: 'At noon.', broken: mcp.fail('Out of order.') } });
    await workspace.write({
      '~/.config/opencode/plugins/own.js': plugin(
        'own',
        addTool('dry_run') + addTool('wet_run', 'options: { codemode: false },'),
      ),
    });
    model
      .when('go')
      .call(tool.mcp('tide-tables', 'next_tide', { at: 'Hamburg' }))
      .call(tool.mcp('tide-tables', 'broken'))
      .call(tool.named('dry_run'))
      .call(tool.named('wet_run'))
      .say('Done.');

    await agent.ask('go');

    expect(model.toolCalls).toMatchObject([
      { kind: 'mcp', name: 'tide-tables.next_tide', input: { at: 'Hamburg' }, isError: false },
      { kind: 'mcp', name: 'tide-tables.broken', isError: true },
      { kind: 'other', name: 'dry_run', result: 'tried' },
      { kind: 'other', name: 'wet_run', result: 'tried' },
    ]);
  },
);

for (const [vendor, name, protocol] of [
  ['openai', 'gpt-5.5', 'openai-responses'],
  ['anthropic', 'claude-sonnet-4-5', 'anthropic'],
  ['google', 'gemini-2.5-pro', 'gemini'],
]) {
  test(`it edits a file with ${name}`, SLOW, async ({ under, model }) => {
    const inner = await under({ ...cloud(vendor, model.url), E2E_MODEL: name }, 'opencode@2');
    await inner.workspace.write({ 'a.txt': 'one two\n' });
    const { provider } = inner;
    const edit = provider.tools.edit(inner.workspace.file('a.txt').path, 'two', '2');
    model
      .when({})
      .reply((request) => {
        const { name: called, input } = provider.tools.reach(edit, request);
        return tool.named(called, input);
      })
      .say('Done.');

    await inner.agent().ask('go');

    await expect(inner.workspace.file('a.txt')).toHaveContent('one 2\n');
    expect(inner.model.toolCalls).toMatchObject([{ kind: 'edit', isError: false }]);
    expect(model.requests[0].protocol).toBe(protocol);
  });
}

onOpencode('each part has a row, and each broken module fails by itself', SLOW, async ({ check }) => {
  const server = (name, file) =>
    `await ctx.mcp.transform((all) => all.set('${name}', { type: 'local', command: ['node', new URL('../../${file}', import.meta.url).pathname] }));`;
  const { rows, findingOf } = await check({
    'server.cjs': SERVER,
    'throws.cjs': 'throw new Error("out of order")',
    '.opencode/skills/fern/SKILL.md': document('fern'),
    '.opencode/commands/prune.md': '---\ndescription: d\n---\nCut back the hedge.\n',
    '.opencode/agents/weeder.md': '---\ndescription: d\nmode: subagent\n---\nPull the weeds.\n',
    '.opencode/plugins/sound.js': `import { Plugin } from '@opencode/plugin';
      export default Plugin.define({ id: 'sound', async setup(ctx) {
        ${addTool('moon')} ${server('live', 'server.cjs')} ${server('dead', 'throws.cjs')}
      } });`,
    '.opencode/plugins/throws.js': plugin('throws', 'throw new Error("no tide")'),
    '.opencode/plugins/imports.js': `import './gone.js';\n${plugin('imports', '')}`,
    '.opencode/plugins/nameless.js': 'export default { setup() {} };',
    '.opencode/plugins/older.js': 'export const Older = async () => ({});',
  });

  expect(rows).toEqual({
    'install kit': 'ok',
    'skill fern': 'ok',
    'command prune': 'ok',
    'subagent weeder': 'ok',
    'tool moon': 'ok',
    'mcp live': 'ok',
    'mcp dead': 'server-failed',
    'code sound.js': 'ok',
    'code throws.js': 'code-failed',
    'code imports.js': 'code-failed',
    'code nameless.js': 'code-failed',
  });
  expect(findingOf('code throws.js').cliSaid).toContain('no tide');
  expect(findingOf('code imports.js').cliSaid).toContain('./gone.js');
  expect(findingOf('mcp dead').cliSaid).toContain('out of order');
});

onOpencode('a hook that throws before each request fails its module', SLOW, async ({ check }) => {
  const { findingOf } = await check({
    'package.json': { name: 'kit', version: '1.0.0', type: 'module', main: 'lib/kit.js' },
    'lib/kit.js': plugin('kit', `await ctx.session.hook('context', () => { throw new Error('no tide'); });`),
  });

  expect(findingOf('code kit.js')).toMatchObject({ code: 'code-failed', cliSaid: 'Error: no tide' });
});
