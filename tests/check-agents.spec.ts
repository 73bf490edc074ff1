// What `check` sees on each real CLI. One plugin has sound and broken parts side by side.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'fleetwright';
import {
  answering,
  checking,
  context,
  document,
  hook,
  MANIFEST,
  script,
  SCRIPTS,
  servers,
} from './support/plugins.js';

const [onClaude, onCodex, onCopilot, onPi, onOpencode] = ['claude', 'codex', 'copilot', 'pi', 'opencode'].map(
  checking,
);
const SLOW = { tag: '@slow' };

onClaude('an async hook that is ended before its watcher has not crashed', SLOW, async ({ check }) => {
  const { rows } = await check({
    [MANIFEST]: { name: 'kit' },
    'hooks/hooks.json': {
      hooks: {
        SessionStart: [hook('kill -TERM $$', { async: true })],
        PostToolUse: [hook('exit 143', { async: true }), hook('kill -SEGV $$', { async: true })],
      },
    },
  });

  expect(rows).toEqual({
    'install kit': 'ok',
    'hook sessionStart kill -TERM $$': 'not-checked',
    'hook afterTool exit 143': 'not-checked',
    'hook afterTool kill -SEGV $$': 'hook-crashed',
  });
});

onClaude('every kind of part has a row on claude', async ({ check, workspace }) => {
  const shell = (allowed, command) =>
    `---\ndescription: d\nallowed-tools: Bash(${allowed})\n---\n!\`${command}\`\n\nTell what it is.\n`;
  const { rows, warnings, findingOf, seen } = await check({
    ...SCRIPTS,
    [MANIFEST]: {
      name: 'kit',
      userConfig: { harbour: { type: 'string', title: 'H', description: 'd', required: true } },
    },
    'skills/fern/SKILL.md': document('fern', '', 'Follow [the rules](rules.md) with care.'),
    'skills/folder/SKILL.md': document('named', 'argument-hint: [a] [b]\n').replace('---\n', '---\t\n'),
    'skills/mine/SKILL.md': document('mine', 'disable-model-invocation: true\n'),
    'skills/loose.md': document('loose'),
    'commands/allowed.md': shell('node *', 'node -p 1'),
    'commands/unallowed.md': shell('npm *', 'node -p 1'),
    'commands/crashes.md': shell('node *', 'node "${CLAUDE_PLUGIN_ROOT}/throws.cjs"'),
    'commands/later.md': shell('git *', 'git log origin/main'),
    'agents/weeder.md': document('weeder', 'allowedTools: Read\n'),
    'output-styles/terse.md': document('terse'),
    '.lsp.json': { leaf: { command: 'leaf-server', extensionToLanguage: { '.leaf': 'leaf' } } },
    '.mcp.json': {
      mcpServers: {
        ...servers('${CLAUDE_PLUGIN_ROOT}'),
        relative: { command: 'node', args: ['./server.cjs'] },
        misspelt: { command: 'ndoe' },
        documented: { command: 'tidetables' },
        set: { command: 'node', args: ['${user_config.harbour}'] },
      },
    },
    'README.md': 'Install `tidetables` first.',
    'hooks/hooks.json': { modules: ['./mod.js'] },
    'hooks/mod.js': `export function register(on) { on('tool.call', { tool: 'Read' }, async ($, e) => e.no.such); }`,
  });

  expect(rows).toEqual({
    'install kit': 'ok',
    'skill fern': 'ok',
    'skill named': 'ok',
    'skill mine': 'ok',
    'command allowed': 'ok',
    'command unallowed': 'ok',
    'command crashes': 'text-missing',
    'command later': 'not-checked',
    'subagent weeder': 'ok',
    'style terse': 'not-checked',
    'lsp leaf': 'machine-lacks',
    'mcp live': 'ok',
    'mcp dead': 'server-failed',
    'mcp relative': 'server-failed',
    'mcp misspelt': 'server-failed',
    'mcp documented': 'machine-lacks',
    'mcp set': 'needs-setting',
    'code mod.js': 'code-failed',
  });
  expect(warnings).toEqual([
    'ignored-key agents/weeder.md',
    'missing-reference skills/fern/SKILL.md',
    'needs-permission commands/unallowed.md',
    'part-left-out skills/loose.md',
  ]);
  expect(findingOf('mcp dead')).toMatchObject({
    file: '.mcp.json',
    line: 9,
    cliSaid: expect.stringContaining('out of order'),
  });
  expect(findingOf('mcp relative').fix).toContain('${CLAUDE_PLUGIN_ROOT}');
  expect(JSON.stringify(seen)).not.toContain(path.basename(workspace.root));
});

onClaude('hooks are provoked on claude, and their answers followed', SLOW, async ({ check, workspace }) => {
  const named = (name, more) => hook(`node "\${CLAUDE_PLUGIN_ROOT}/fine.cjs" ${name}`, more);
  const sound = [
    'PostToolUseFailure',
    'PermissionRequest',
    'SubagentStart',
    'PostCompact',
    'SessionEnd',
    'StopFailure',

    'InstructionsLoaded',
  ];
  const { rows, warnings, findingOf } = await check({
    ...SCRIPTS,
    [MANIFEST]: { name: 'kit', mcpServers: { live: servers('${CLAUDE_PLUGIN_ROOT}').live } },
    'compact.cjs': context('PreCompact'),
    'misspelt.cjs': answering({ additional_context: 'The harbour closes at nine.' }),
    'denies.cjs': 'console.error("Not that."); process.exit(2)',
    'once.cjs': `const mark = process.env.HOME + '/warned'; require('fs').existsSync(mark) || (require('fs').writeFileSync(mark, ''), process.exit(2));`,
    'unheard.cjs': answering({ permissionDecision: 'deny' }),
    'plain.sh': '#!/bin/sh\n',
    'skills/fern/SKILL.md': document(
      'fern',
      'hooks:\n  PreToolUse:\n    - hooks:\n        - type: command\n          command: ./absent.sh\n',
    ),
    'hooks/hooks.json': {
      hooks: {
        ...Object.fromEntries(sound.map((event) => [event, [script('fine')]])),
        SessionStart: [
          script('context'),
          script('nameless'),
          script('misspelt'),
          ...['resume', 'clear', 'compact'].map((matcher) => named(matcher, { matcher })),
        ],
        UserPromptSubmit: [
          hook('node', { args: ['${CLAUDE_PLUGIN_ROOT}/throws.cjs'] }),
          hook('node ${CLAUDE_PLUGIN_ROOT}/fine.cjs'),
        ],
        PreToolUse: [
          script('denies', { matcher: 'Write' }),
          script('once', { matcher: 'Read' }),
          hook('node "${CLAUDE_PLUGIN_ROOT}/denies.cjs" push', { matcher: 'Bash', if: 'Bash(git push *)' }),
          script('unheard', { matcher: 'Bash', if: 'Bash(rm:*)' }),
          named('fetch', { matcher: 'WebFetch' }),
          named('server', { matcher: 'mcp__plugin_kit_live__.*' }),
          named('prefix', { matcher: 'mcp__live__tide' }),
          named('lower', { matcher: 'bash' }),
          named('rule', { matcher: 'Bash(git commit*)' }),
        ],
        PostToolUse: [
          named('typescript', { matcher: 'Edit', if: 'Edit(src/**/*.ts)' }),
          named('server', { matcher: 'mcp__.*' }),
        ],
        PreCompact: [script('compact')],
        Stop: [{ hooks: [{ type: 'prompt', prompt: 'Has every question been answered?' }] }],
        Notification: [script('gone'), hook('"${CLAUDE_PLUGIN_ROOT}/plain.sh"'), script('fine')],
        PreTooluse: [script('fine')],
      },
    },
  });

  expect(rows).toEqual({
    'install kit': 'ok',
    'skill fern': 'ok',
    'mcp live': 'ok',
    ...Object.fromEntries(
      sound.map((event) => [`hook ${event.replace('SessionEnd', 'sessionEnd')} fine.cjs`, 'ok']),
    ),
    'hook beforeTool absent.sh': 'hook-crashed',
    'hook sessionStart context.cjs': 'ok',
    'hook sessionStart nameless.cjs': 'hook-answer-rejected',
    'hook sessionStart misspelt.cjs': 'hook-answer-ignored',
    'hook sessionStart fine.cjs resume': 'ok',
    'hook sessionStart fine.cjs clear': 'ok',
    'hook sessionStart fine.cjs compact': 'ok',
    'hook prompt throws.cjs': 'hook-crashed',
    'hook prompt fine.cjs': 'ok',
    'hook beforeTool denies.cjs': 'hook-blocks-harmless',
    'hook beforeTool once.cjs': 'ok',
    'hook beforeTool denies.cjs push': 'ok',
    'hook beforeTool unheard.cjs': 'hook-answer-ignored',
    'hook beforeTool fine.cjs fetch': 'ok',
    'hook beforeTool fine.cjs server': 'ok',
    'hook beforeTool fine.cjs prefix': 'hook-never-ran',
    'hook beforeTool fine.cjs lower': 'hook-never-ran',
    'hook beforeTool fine.cjs rule': 'hook-never-ran',
    'hook afterTool fine.cjs typescript': 'ok',
    'hook afterTool fine.cjs server': 'not-checked',
    'hook beforeCompact compact.cjs': 'hook-answer-rejected',
    'hook stop prompt': 'ok',
    'hook Notification gone.cjs': 'missing-file',
    'hook Notification plain.sh': 'not-executable',
    'hook Notification fine.cjs': 'not-checked',
    'hook PreTooluse fine.cjs': 'unknown-event',
  });
  expect(warnings).toEqual(['unquoted-path hooks/hooks.json']);
  expect(findingOf('hook sessionStart nameless.cjs').cliSaid).toContain('hookEventName');
  expect(findingOf('hook beforeTool absent.sh')).toMatchObject({ file: 'skills/fern/SKILL.md', line: 8 });
  expect(fs.existsSync(path.join(workspace.homeDir, 'called')), "the server's tool is never called").toBe(
    false,
  );
});

onClaude(
  'a stop hook that never lets go is a warning, and the other parts are still tried',
  SLOW,
  async ({ check }) => {
    const { rows, warnings } = await check({
      [MANIFEST]: { name: 'kit' },
      'loops.cjs': answering({ decision: 'block', reason: 'Go on.' }),
      'hooks/hooks.json': { hooks: { Stop: [script('loops')] } },
      'commands/prune.md': 'Cut back the hedge.',
    });

    expect(rows).toEqual({ 'install kit': 'ok', 'command prune': 'ok', 'hook stop loops.cjs': 'ok' });
    expect(warnings).toContain('stop-loop hooks/hooks.json');
  },
);

onCodex('codex says what it makes of a plugin', SLOW, async ({ check }) => {
  const { rows, findingOf } = await check({
    ...SCRIPTS,
    '.codex-plugin/plugin.json': { name: 'kit', agents: '../agents' },
    '.mcp.json': {
      mcpServers: {
        live: { command: 'node', args: ['./server.cjs'], cwd: '.' },
        rooted: servers('${CLAUDE_PLUGIN_ROOT}').live,
      },
    },
    'skills/fern/SKILL.md': document('fern'),
    'skills/tabs/SKILL.md': document('tabs', 'metadata:\n\towner: me\n'),
    'commands/prune.md': '---\ndescription: Prunes.\n---\nCut back the hedge.',
    'commands/greet.md': '---\ndescription: Greets.\n---\nSay hello to $ARGUMENTS.',
    'hooks/hooks.json': {
      hooks: {
        SessionStart: [script('context'), script('nameless')],
        PostToolUse: [script('fine', { matcher: 'Write|Edit' })],
        PreCompact: [script('fine')],
        PermissionRequest: [script('fine')],
        SessionEnd: [hook('true')],
      },
    },
  });

  expect(rows).toEqual({
    'install kit': 'missing-file',
    'skill fern': 'ok',
    'skill tabs': 'cli-error',
    'command prune': 'ok',
    'command greet': 'not-for-this-cli',
    'mcp live': 'ok',
    'mcp rooted': 'server-failed',
    'hook sessionStart context.cjs': 'ok',
    'hook sessionStart nameless.cjs': 'hook-answer-rejected',
    'hook afterTool fine.cjs': 'ok',
    'hook beforeCompact fine.cjs': 'ok',
    'hook PermissionRequest fine.cjs': 'ok',
    'hook sessionEnd true': 'ok',
  });
  expect(findingOf('mcp rooted').fix).toContain('does not fill in');
});

onCopilot('copilot says what it makes of a plugin', SLOW, async ({ check }) => {
  const own = (name) => [{ type: 'command', bash: `node "\${PLUGIN_ROOT}/${name}.cjs"` }];
  const { rows, warnings, findingOf } = await check({
    ...SCRIPTS,
    'plugin.json': { name: 'kit' },
    '.mcp.json': { mcpServers: servers('${PLUGIN_ROOT}') },
    'own.cjs': answering({ additionalContext: 'The harbour closes at nine.' }),
    'skills/fern/SKILL.md': document('fern'),
    'skills/mine/SKILL.md': document('mine', 'disable-model-invocation: true\n'),
    'skills/tabs/SKILL.md': document('tabs', 'metadata:\n\towner: me\n'),
    'commands/prune.md': '---\ndescription: Prunes.\n---\nCut back the hedge.',
    'agents/weeder.agent.md': document('weeder', 'allowedTools: Read\n'),
    'hooks.json': {
      version: 1,
      hooks: {
        sessionStart: [...own('own'), ...own('context')],
        postToolUse: own('throws'),
        preCompact: own('fine'),
      },
    },
  });

  expect(rows).toEqual({
    'install kit': 'ok',
    'skill fern': 'ok',
    'skill mine': 'ok',
    'skill tabs': 'cli-error',
    'command prune': 'ok',
    'subagent weeder': 'ok',
    'mcp live': 'ok',
    'mcp dead': 'server-failed',
    'hook sessionStart own.cjs': 'ok',
    'hook sessionStart context.cjs': 'hook-answer-ignored',
    'hook afterTool throws.cjs': 'hook-crashed',
    'hook beforeCompact fine.cjs': 'ok',
  });
  expect(warnings).toEqual(['ignored-key agents/weeder.agent.md']);
  expect(findingOf('mcp dead').cliSaid).toContain('out of order');
});

for (const [name, manifest, events, root, unreadable] of [
  ['gemini', 'gemini-extension.json', ['BeforeTool', 'BeforeAgent'], 'extensionPath', 'part-dropped'],
  ['qwen', 'qwen-extension.json', ['PreToolUse', 'UserPromptSubmit'], 'CLAUDE_PLUGIN_ROOT', 'cli-error'],
]) {
  const onProvider = checking(name);

  onProvider(`${name} says what it makes of a plugin`, SLOW, async ({ check }) => {
    const { rows } = await check({
      ...SCRIPTS,
      [manifest]: {
        name: 'kit',
        version: '1.0.0',
        contextFileName: ['RULES.md', 'GONE.md'],
        mcpServers: servers('${extensionPath}'),
      },
      'RULES.md': 'Always be kind to ferns.',
      'skills/fern/SKILL.md': document('fern'),
      'skills/bare/SKILL.md': 'It has no front matter.',
      'commands/kit/prune.toml': 'prompt = "Cut back the hedge."',
      'agents/weeder.md': document('weeder'),
      'hooks/hooks.json': {
        hooks: {
          SessionStart: [script('context', {}, root)],
          [events[0]]: [
            script('fine', { matcher: 'run_shell_command' }, root),
            script('context', { matcher: 'glob' }, root),
          ],
          [events[1]]: [script('throws', {}, root)],
          SesionEnd: [script('fine', {}, root)],
        },
      },
    });

    expect(rows).toEqual({
      'install kit': 'ok',
      'skill fern': 'ok',
      'skill bare': unreadable,
      'command kit:prune': 'ok',
      'subagent weeder': 'ok',
      'context RULES.md': 'ok',
      'context GONE.md': 'missing-file',
      'mcp live': 'ok',
      'mcp dead': 'server-failed',
      'hook sessionStart context.cjs': 'ok',
      'hook beforeTool fine.cjs': 'ok',
      'hook beforeTool context.cjs': 'ok',
      'hook prompt throws.cjs': 'hook-crashed',
      'hook SesionEnd fine.cjs': 'unknown-event',
    });
  });
}

onPi("pi lists what a package's code registers", SLOW, async ({ check }) => {
  const { rows } = await check({
    'package.json': {
      name: 'kit',
      pi: { extensions: ['a.js', 'b.js'], skills: ['skills', '!draft'], prompts: ['prompts'] },
    },
    'a.js': `export default (pi) => {
      pi.registerCommand('tide', { description: 'd', handler: async () => {} });
      pi.registerTool({ name: 'moon', label: 'm', description: 'd', parameters: { type: 'object' }, execute: async () => ({ content: [] }) });
    };`,
    'b.js': `export default (pi) => pi.on('agent_end', () => { throw new Error('out of order'); });`,
    'skills/fern/SKILL.md': document('fern'),
    'skills/mine/SKILL.md': document('mine', 'disable-model-invocation: true\n'),
    'skills/draft/SKILL.md': document('draft'),
    'skills/bare/SKILL.md': 'It has no front matter.',
    'prompts/prune.md': 'Cut back the hedge.',
  });

  expect(rows).toEqual({
    'install kit': 'ok',
    'skill fern': 'ok',
    'skill mine': 'ok',
    'skill bare': 'part-dropped',
    'command prune': 'ok',
    'command tide': 'ok',
    'tool moon': 'ok',
    'code a.js': 'ok',
    'code b.js': 'code-failed',
  });
});

onOpencode("opencode lists what a package's code registers", SLOW, async ({ check }) => {
  const { rows, findingOf } = await check({
    ...SCRIPTS,
    'package.json': {
      name: 'kit',
      type: 'module',
      main: '.opencode/plugins/a.js',
      peerDependencies: { '@opencode-ai/plugin': '*' },
    },
    'node_modules/@opencode-ai/plugin/index.js': 'exports.tool = (definition) => definition;',
    '.opencode/plugins/helper.js': 'export const text = "Cut back the hedge.";',
    '.opencode/plugins/a.js': `import { tool } from '@opencode-ai/plugin';
      import { text } from './helper.js';
      const server = (name) => ({ type: 'local', command: ['node', new URL('../../' + name, import.meta.url).pathname] });
      export const Kit = async () => ({
        tool: { moon: tool({ description: 'd', args: {}, execute: async () => 'full' }) },
        config: async (config) => Object.assign(config, { command: { prune: { template: text } }, mcp: { live: server('server.cjs'), dead: server('throws.cjs') } }),
        'tool.execute.before': async (_call, { args }) => args.command.trim(),
      });`,
  });

  expect(rows).toEqual({
    'install kit': 'ok',
    'command prune': 'ok',
    'tool moon': 'ok',
    'mcp live': 'ok',
    'mcp dead': 'server-failed',
    'code a.js': 'hook-blocks-harmless',
  });
  expect(findingOf('mcp dead').cliSaid).toContain('out of order');
});

onPi('a module that npm would not pack fails', SLOW, async ({ check }) => {
  const { rows, findingOf } = await check({
    'package.json': {
      name: 'kit',
      version: '1.0.0',
      files: ['skills'],
      pi: { extensions: ['a.js'], skills: ['skills'] },
    },
    'a.js': 'export default () => {};',
    'skills/fern/SKILL.md': document('fern'),
  });

  expect(rows['install kit']).toBe('missing-file');
  expect(findingOf('install kit').message).toContain('a.js, which npm would not pack');
});

for (const [name, code] of Object.entries({ claude: 'ok', codex: 'part-dropped' })) {
  const onProvider = checking(name);

  onProvider(
    `a skill behind a link out of the plugin is ${code} on ${name}`,
    SLOW,
    async ({ check, workspace }) => {
      fs.mkdirSync(path.join(workspace.root, 'kit/plugin'), { recursive: true });
      fs.symlinkSync('../skills', path.join(workspace.root, 'kit/plugin/skills'));

      const { rows } = await check({
        '.claude-plugin/marketplace.json': {
          name: 'shop',
          owner: { name: 'a' },
          plugins: [{ name: 'kit', source: './plugin' }],
        },
        [`plugin/${MANIFEST}`]: { name: 'kit' },
        'skills/fern/SKILL.md': document('fern'),
      });

      expect(rows['skill fern']).toBe(code);
    },
  );
}
