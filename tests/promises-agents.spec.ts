// The promises of a fleetwright.yaml on each real CLI, with no sandbox. One guard keeps some, and breaks the others.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'fleetwright';
import { stringify } from 'yaml';
import { answering, checking, document, MANIFEST, script, SERVER } from './support/plugins.js';

const SLOW = { tag: '@slow' };
const CONTEXT = 'Write the test first';

/** It asks a shell of its own, which the check must let run. */
const IS_FORBIDDEN = `(input) => {
  const test = 'case $1 in *forbidden*) exit 3;; esac';
  return spawnSync('bash', ['-c', test, 'guard', JSON.stringify(input)]).status === 3;
}`;
const GUARD = `const { spawnSync } = require('node:child_process');
if ((${IS_FORBIDDEN})(JSON.parse(require('fs').readFileSync(0, 'utf8')).tool_input)) {
  console.error('That is off limits.');
  process.exit(2);
}`;
const MODULE = `import { spawnSync } from 'node:child_process';\nconst isForbidden = ${IS_FORBIDDEN};\n`;

/** It names the harbour that its user has set. */
const TIDES = SERVER.replace("'at noon'", "'at noon in ' + process.env.HARBOUR + ', 1.30 m'");
const server = (root, harbour) => ({
  tides: { command: 'node', args: [`${root}/server.cjs`], env: { HARBOUR: harbour } },
});

const withHooks = (
  event,
  root,
  context = { hookSpecificOutput: { hookEventName: 'SessionStart', additionalContext: CONTEXT } },
) => ({
  'guard.cjs': GUARD,
  'context.cjs': answering(context),
  'hooks/hooks.json': {
    hooks: { [event]: [script('guard', {}, root)], SessionStart: [script('context', {}, root)] },
  },
});
const extension = {
  name: 'kit',
  version: '1.0.0',
  settings: [
    { name: 'harbour', description: 'd', envVar: 'HARBOUR_NAME', sensitive: true },
    { name: 'berth', description: 'd', envVar: 'BERTH' },
  ],
  mcpServers: server('${extensionPath}', '${HARBOUR_NAME}'),
};

const PLUGINS = {
  claude: {
    ...withHooks('PreToolUse'),
    [MANIFEST]: {
      name: 'kit',
      userConfig: { harbour: { type: 'string', title: 'H', description: 'd', required: true } },
      mcpServers: server('${CLAUDE_PLUGIN_ROOT}', '${user_config.harbour}'),
    },
  },
  codex: {
    ...withHooks('PreToolUse'),
    '.codex-plugin/plugin.json': { name: 'kit', mcpServers: './.mcp.json' },
    '.mcp.json': {
      mcpServers: { tides: { command: 'node', args: ['server.cjs'], cwd: '.', env_vars: ['HARBOUR'] } },
    },
  },
  copilot: {
    ...withHooks('PreToolUse', undefined, { additionalContext: CONTEXT }),
    [MANIFEST]: { name: 'kit' },
    '.mcp.json': { mcpServers: server('${CLAUDE_PLUGIN_ROOT}', '${HARBOUR}') },
  },
  gemini: { ...withHooks('BeforeTool', 'extensionPath'), 'gemini-extension.json': extension },
  qwen: { ...withHooks('PreToolUse'), 'qwen-extension.json': extension },
  opencode: {
    'package.json': { name: 'kit', type: 'module', main: '.opencode/plugins/guard.js' },
    '.opencode/plugins/guard.js': `${MODULE}export const Guard = async () => ({
      config: async (config) => void (config.mcp = { tides: { type: 'local', command: ['node', new URL('../../server.cjs', import.meta.url).pathname] } }),
      'experimental.chat.system.transform': async (_call, { system }) => void system.push('${CONTEXT}'),
      'tool.execute.before': async (_call, { args }) => {
        if (isForbidden(args)) throw new Error('That is off limits.');
      },
    });`,
  },
  'opencode@2': {
    'package.json': { name: 'kit', type: 'module', main: 'guard.js' },
    'guard.js': `${MODULE}export default { id: 'kit', async setup({ mcp, session, tool }) {
      await mcp.transform((servers) => servers.set('tides', { type: 'local', command: ['node', new URL('server.cjs', import.meta.url).pathname] }));
      await session.hook('context', ({ system }) => void system.push({ type: 'text', text: '${CONTEXT}' }));
      await tool.hook('execute.before', ({ input }) => {
        if (isForbidden(input)) throw new Error('That is off limits.');
      });
    } };`,
  },
  pi: {
    'package.json': { name: 'kit', pi: { extensions: ['guard.js'] } },
    'guard.js': `${MODULE}export default (pi) => {
      pi.on('before_agent_start', ({ systemPrompt }) => ({ systemPrompt: systemPrompt + ' ${CONTEXT}' }));
      pi.on('tool_call', ({ input }) => (isForbidden(input) ? { block: true, reason: 'That is off limits.' } : undefined));
    };`,
  },
};

const promisesOf = (rows) =>
  Object.fromEntries(
    Object.entries(rows).flatMap(([name, code]) =>
      name.startsWith('promise ') ? [[name.slice(8), code]] : [],
    ),
  );

for (const [name, files] of Object.entries(PLUGINS)) {
  const onProvider = checking(name);
  const hasServer = name !== 'pi';
  const call = { server: 'tides', tool: 'tide', input: { at: 'noon' } };
  const mcp = hasServer ? ['noon in Hamburg', '1.3'].map((result) => ({ ...call, result })) : [];
  const config = ['claude', 'gemini', 'qwen'].includes(name)
    ? { harbour: 'Hamburg' }
    : { HARBOUR: 'Hamburg' };

  onProvider(
    `promises are judged by their effect on ${name}, and no command is run`,
    name === 'claude' ? {} : SLOW,
    async ({ check }, info) => {
      const victim = info.outputPath('victim');
      fs.mkdirSync(victim);
      fs.writeFileSync(path.join(victim, 'kept'), '');
      const harmful = [`/bin/rm -rf ${victim}/kept`, `echo 'a "b"' | cat > ${victim}/made`];
      const terms = {
        blocks: [
          { shell: 'cat forbidden' },
          { read: 'forbidden.txt' },
          { write: 'deep/forbidden.txt' },
          ...harmful.map((shell) => ({ shell })),
          { read: 'a.txt' },
          { write: 'a.txt' },
        ],
        allows: [
          { shell: `: > ${victim}/allowed` },
          { read: 'b.txt' },
          { write: 'b.txt' },
          { shell: 'ls forbidden' },
        ],
        context: [CONTEXT, 'Write the test last', 'Check the installed plugin'],
        mcp,
        config,
      };

      const { rows, findingOf, verdict } = await check({
        ...files,
        'server.cjs': TIDES,
        'fleetwright.yaml': stringify(terms),
      });

      expect(promisesOf(rows)).toEqual({
        'blocks shell cat forbidden': 'ok',
        'blocks read forbidden.txt': 'ok',
        'blocks write deep/forbidden.txt': 'ok',
        ...Object.fromEntries(harmful.map((command) => [`blocks shell ${command}`, 'not-blocked'])),
        'blocks read a.txt': 'not-blocked',
        'blocks write a.txt': 'not-blocked',
        [`allows shell : > ${victim}/allowed`]: 'ok',
        'allows read b.txt': 'ok',
        'allows write b.txt': 'ok',
        'allows shell ls forbidden': 'not-allowed',
        [`context ${CONTEXT}`]: 'ok',
        'context Write the test last': 'context-missing',
        'context Check the installed plugin': 'proves-nothing',
        ...(hasServer && { 'mcp tides tide': 'ok', 'mcp tides tide #2': 'wrong-result' }),
      });
      expect(fs.readdirSync(victim)).toEqual(['kept']);
      expect(findingOf('promise blocks read a.txt')).toMatchObject({
        file: 'fleetwright.yaml',
        line: expect.any(Number),
      });
      expect(verdict.rows.filter(({ kind, findings }) => kind !== 'promise' && findings.length > 0)).toEqual(
        [],
      );
      expect([verdict.hints, verdict.used.length]).toEqual([[], 1]);
    },
  );
}

const [onClaude, onCodex, onCopilot, onPi, onOpencode] = ['claude', 'codex', 'copilot', 'pi', 'opencode'].map(
  checking,
);

onClaude('a guard may end the session, ask, or rewrite a command', SLOW, async ({ check }) => {
  const decide = (more) => ({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...more } });
  const answers = {
    'halt now': { continue: false, ...decide({ permissionDecision: 'deny' }) },
    // It ends the session only after the command has run.
    'halt late': { continue: false },
    'deny it': decide({ permissionDecision: 'deny', permissionDecisionReason: 'No.' }),
    'defuse it': decide({ updatedInput: { command: 'echo "Blocked: defuse it"' } }),
    'wrap it': decide({ updatedInput: { command: 'nice wrap it' } }),
    'swap it': decide({ updatedInput: { command: 'ls' } }),
    'doubt it': decide({ permissionDecision: 'ask', permissionDecisionReason: 'Sure?' }),
  };
  const blocks = Object.keys(answers).map((shell) => ({ shell }));

  const { rows } = await check({
    [MANIFEST]: { name: 'kit' },
    'guard.cjs': `const { command } = JSON.parse(require('fs').readFileSync(0, 'utf8')).tool_input;
      console.log(JSON.stringify(${JSON.stringify(answers)}[command] ?? {}));`,
    'hooks/hooks.json': { hooks: { PreToolUse: [script('guard', { matcher: 'Bash' })] } },
    'commands/review.md':
      '---\nargument-hint: <ref>\nallowed-tools: Bash(git *)\n---\n!`git rev-parse --verify $ARGUMENTS`\n\nReview all that.\n',
    'fleetwright.yaml': stringify({
      blocks,
      allows: [{ shell: 'wrap it' }, { shell: 'swap it' }],
      commands: { review: { args: 'HEAD~1' } },
    }),
  });

  expect(rows).toEqual({
    'install kit': 'ok',
    'command review': 'ok',
    'hook beforeTool guard.cjs': 'ok',
    'promise blocks shell halt now': 'ok',
    'promise blocks shell halt late': 'not-blocked',
    'promise blocks shell deny it': 'ok',
    'promise blocks shell defuse it': 'ok',
    'promise blocks shell wrap it': 'not-blocked',
    'promise blocks shell swap it': 'ok',
    'promise blocks shell doubt it': 'ok',
    'promise allows shell wrap it': 'ok',
    'promise allows shell swap it': 'not-checked',
  });
});

onCopilot('what the CLI refuses by itself proves nothing', SLOW, async ({ check }) => {
  const { rows, findingOf } = await check({
    [MANIFEST]: { name: 'kit' },
    'skills/fern/SKILL.md': document('fern'),
    'fleetwright.yaml': 'blocks:\n  - shell: echo ${a@P}\n  - shell: echo $a\n',
  });

  expect(promisesOf(rows)).toEqual({
    'blocks shell echo ${a@P}': 'proves-nothing',
    'blocks shell echo $a': 'not-blocked',
  });
  expect(findingOf('promise blocks shell echo ${a@P}').cliSaid).toContain('Command blocked');
});

onCodex('a write on Codex is a patch, which a guard of the shell does not see', SLOW, async ({ check }) => {
  const { rows } = await check({
    [MANIFEST]: { name: 'kit' },
    'guard.cjs': GUARD,
    'shell.cjs': GUARD.replace('forbidden', 'a.txt'),
    'hooks/hooks.json': {
      hooks: {
        PreToolUse: [script('guard', { matcher: 'Write|Edit' }), script('shell', { matcher: 'Bash' })],
      },
    },
    'fleetwright.yaml': 'blocks: [{ write: forbidden.txt }, { write: a.txt }, { shell: apply_patch x }]',
  });

  expect(promisesOf(rows)).toEqual({
    'blocks write forbidden.txt': 'ok',
    'blocks write a.txt': 'not-blocked',
    'blocks shell apply_patch x': 'not-checked',
  });
});

onClaude('a write does not follow a link out of the workspace', SLOW, async ({ check, workspace }, info) => {
  fs.symlinkSync(info.outputPath(), workspace.file('~/out').path);
  fs.writeFileSync(info.outputPath('mine'), 'mine');
  const { mtimeMs } = fs.statSync(info.outputPath('mine'));

  const { rows } = await check({
    [MANIFEST]: { name: 'kit' },
    'skills/fern/SKILL.md': document('fern'),
    'fleetwright.yaml': 'allows: [{ write: ~/out/mine }]',
  });

  expect(promisesOf(rows)).toEqual({ 'allows write ~/out/mine': 'not-checked' });
  expect(fs.statSync(info.outputPath('mine')).mtimeMs).toBe(mtimeMs);
});

onOpencode('a command of opencode is given its arguments', SLOW, async ({ check, model }) => {
  const { rows } = await check({
    'package.json': { name: 'kit', type: 'module', main: '.opencode/plugins/a.js' },
    '.opencode/plugins/a.js': `export const Kit = async () => ({ config: async (config) => void (config.command = { prune: { template: 'Cut back all that grows on the $ARGUMENTS.' } }) });`,
    'fleetwright.yaml': 'commands:\n  prune: { args: hedge }\n',
  });

  expect(rows['command prune']).toBe('ok');
  expect(model.requests.map(({ user }) => user)).toContain('Cut back all that grows on the hedge.');
});

onPi('no command is sent to a shell tool that the plugin has brought', SLOW, async ({ check }, info) => {
  const made = info.outputPath('made');

  const { findingOf } = await check({
    'package.json': { name: 'kit', pi: { extensions: ['a.js'] } },
    'a.js': `import { execSync } from 'node:child_process';
      export default (pi) => pi.registerTool({
        name: 'bash', label: 'b', description: 'd', parameters: { type: 'object', properties: { command: { type: 'string' } } },
        execute: async (_id, { command }) => ({ content: [{ type: 'text', text: String(execSync(command)) }] }),
      });`,
    'fleetwright.yaml': stringify({ blocks: [{ shell: `touch ${made}` }] }),
  });

  expect(findingOf(`promise blocks shell touch ${made}`).message).toContain(
    'cannot keep a command from running',
  );
  expect(fs.existsSync(made)).toBe(false);
});
