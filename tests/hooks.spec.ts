import fs from 'node:fs';
import { expect, providers, tool } from 'fleetwright';
import { withScenario } from 'fleetwright/core';
import { whyUnwatchable } from '../helpers/agent/hooks/intercept.js';
import { hooksDeclaredIn } from '../helpers/providers/hooks.js';
import { hasCrashed } from '../helpers/timeline/hook-run.js';
import { declaring } from './support/hooks.js';
import { config, spec, test } from './support/inline-project.js';
import { failure, isAlive } from './support/programs.js';
import { on } from './support/providers.js';
import { traceEvents } from './support/zips.js';

const skip = (reason) => test.skip(true, reason);
const AT_ONCE = { timeout: 1 };
const unwatched = (provider) => ({ ...provider, hooks: { ...provider.hooks, commands: undefined } });

/** Notes all that a hook can see, and blocks. */
const WITNESS = `{ echo "$0 in $PWD"; for fd in 0 2; do [ -p /dev/fd/$fd ] && echo "pipe $fd"; done; env | sort; cat; } > "$HOME/seen"
echo out; echo "it's not allowed" >&2; exit 2`;

/** What differs between any two runs. */
const CHANCE =
  /fw-[\w-]+|call_\w+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32}|(?<=FLEETWRIGHT_OWNER=).*|arg0\w+|\d+/g;

for (const [name, file] of [
  ['claude', '.claude/settings.json'],
  ['codex', '~/.codex/hooks.json'],
]) {
  test(`watching changes nothing for a hook, a tool or the model on ${name}`, async () => {
    const observe = (provider) =>
      withScenario({ name: 'witness', provider, skip }, async ({ agent, model, workspace }) => {
        await workspace.write({
          [file]: declaring('Stop', { command: `[ -f "$HOME/seen" ] || { ${WITNESS}; }` }),
        });
        await workspace.commit('Add a hook');
        model
          .when({ user: /go/ })
          .call(tool.shell('{ echo $0; env | sort; } > ~/tool'))
          .say('One.')
          .say('Two.');
        await agent.ask('go', { env: { NODE_OPTIONS: '--no-warnings' } });
        const read = (path) => fs.readFileSync(workspace.file(path).path, 'utf8');
        const got = JSON.stringify(model.requests.at(-1).messages.slice(-2));
        const texts = [read('~/seen'), read('~/tool'), got, await workspace.diff()];
        return { texts: texts.map((text) => text.replace(CHANCE, '#')), calls: agent.hookCalls };
      });

    const [watched, plain] = [await observe(providers[name]), await observe(unwatched(providers[name]))];

    expect(watched.texts).toEqual(plain.texts);
    expect(watched.texts[2]).toContain('not allowed');
    expect(plain.calls).toEqual([]);
    expect(watched.calls).toMatchObject([
      { event: 'stop', input: { stop_hook_active: false }, stdout: 'out\n', exitCode: 2, timedOut: false },
      { event: 'stop', input: { stop_hook_active: true }, stdout: '', exitCode: 0 },
    ]);
  });
}

test.describe('on Claude Code', () => {
  const onClaude = (body) => withScenario({ name: 'hooks', provider: 'claude' }, body);

  test("a plugin's hook shows as declared, beside a shellHook and a script", async () => {
    await onClaude(async ({ agent, model, workspace }) => {
      const command = 'sh "${CLAUDE_PLUGIN_ROOT}/guard.sh"';
      await workspace.write({
        '~/guard/.claude-plugin/plugin.json': '{ "name": "guard" }',
        '~/guard/hooks/hooks.json': declaring('PreToolUse', { command }),
        '~/guard/guard.sh': 'echo not allowed >&2; exit 2',
        'a.mjs': '',
        'b.mjs': '',
      });
      agent.configure({ shellHook: 'a.mjs', hooks: { beforeTool: 'b.mjs' } });
      model.when({ user: /go/ }).call(tool.shell('git push')).say('Blocked.');
      const early = await failure(() => expect(agent).not.toHaveRunHook({ event: 'stop' }));

      await agent.ask('go', { args: ['--plugin-dir', workspace.file('~/guard').path] });

      await expect(agent).toHaveRunHook({ exitCode: 2, input: { tool_input: { command: 'git push' } } });
      await expect(agent).not.toHaveRunHook({ event: 'afterTool' });
      expect(agent.hookCalls.map((call) => call.command).sort()).toEqual(['a.mjs', 'b.mjs', command]);
      expect(early).toContain('has not been started');
      expect(await failure(() => expect(agent).toHaveRunHook({ event: 'stop' }, AT_ONCE))).toContain(
        `beforeTool: \`${command}\` exited with code 2`,
      );
      expect(await failure(() => expect(agent).toHaveRunHook({ times: 2 }))).toContain('3 run(s) match');
      expect(await failure(() => expect(agent).not.toHaveRunHook({ output: /allowed/ }))).toContain(
        'such a hook ran',
      );
    });
  });

  test('a shellHook sees only the shell, and its answer on standard output counts', async () => {
    await onClaude(async ({ agent, model, workspace }) => {
      const hookSpecificOutput = { hookEventName: 'PreToolUse', permissionDecision: 'deny' };
      await workspace.write({
        'a.mjs': `console.log('${JSON.stringify({ hookSpecificOutput })}')`,
        'b.mjs': '',
      });
      agent.configure({ shellHook: 'a.mjs', hooks: { beforeTool: 'b.mjs' } });
      model
        .when({ user: /go/ })
        .call(tool.write('written', ''))
        .call(tool.shell('touch touched'))
        .say('Done.');

      await agent.ask('go');

      expect(['written', 'touched'].map((name) => workspace.file(name).exists())).toEqual([true, false]);
      expect(agent.hookCalls.map(({ command, input }) => `${command} ${input.tool_name}`).sort()).toEqual([
        'a.mjs Bash',
        'b.mjs Bash',
        'b.mjs Write',
      ]);
    });
  });

  test('a provider that names no shell tool gets the shellHook in connect', async () => {
    const connect = ({ extensions }) => ({ env: { HOOK: extensions.shellHook } });
    const provider = { name: 'own', protocol: 'anthropic', connect, cli: { command: 'printenv' } };
    await withScenario({ name: 'hooks', provider }, async ({ agent, workspace }) => {
      await workspace.write({ 'a.mjs': '' });
      agent.configure({ shellHook: 'a.mjs' });

      expect((await agent.run(['HOOK'])).stdout).toBe(`${workspace.file('a.mjs').path}\n`);
    });
  });

  test('a start with no hooks gets no variable and leaves no file', async () => {
    await onClaude(async ({ agent, model, workspace }) => {
      model.when({ user: /go/ }).call(tool.shell('{ env; ls -A "$TMPDIR"; } > seen')).say('Done.');

      await agent.ask('go');

      await expect(workspace.file('seen')).toHaveContent(/^HOME=/m);
      await expect(workspace.file('seen')).not.toHaveContent(/\.hooks-/);
    });
  });

  test('a mistake in the scripts throws', async () => {
    await onClaude(({ agent }) => {
      expect(() => agent.configure({ hooks: { stpo: 'a.mjs' } })).toThrow('did you mean "stop"?');
      expect(() => agent.configure({ hooks: { stop: 'a.mjs' } })).toThrow('does not exist');
    });
  });
});

test('a hook that is killed at its timeout shows, and is gone', async () => {
  await withScenario({ name: 'slow', provider: 'codex', skip }, async ({ agent, model, workspace }) => {
    const command = 'trap "" TERM; echo $$ > ~/pid; echo begun; exec sleep 600';
    await workspace.write({ '~/.codex/hooks.json': declaring('Stop', { command, timeout: 3 }) });
    model.when({ user: /go/ }).say('Done.');

    await agent.ask('go');

    await expect(agent).toHaveRunHook({ event: 'stop', timedOut: true, exitCode: null, output: 'begun' });
    await expect
      .poll(() => isAlive(Number(fs.readFileSync(workspace.file('~/pid').path, 'utf8'))))
      .toBe(false);
  });
});

test('a broken hook is a doubt unless it is asserted, and runs are in the evidence, masked', async ({
  inner,
}) => {
  const SECRET = 'hush-hush-4817-secret';
  const running = (title, commands, rest) => `test('${title}', async ({ agent, model, workspace }) => {
    await workspace.write({ '.claude/settings.json': ${JSON.stringify(declaring('UserPromptSubmit', ...commands))} });
    model.when({}, { optional: true }).say('Done.');
    ${rest}
  });`;
  const broken = [
    { command: 'echo $MY_SECRET >&2; exit 1' },
    { command: 'kill -SEGV $$' },
    { command: 'exit 3' },
  ];

  const { byTitle } = await inner.run(
    {
      'playwright.config.js': config(
        `use: { trace: 'on', secrets: [process.env.HUSH] }, projects: providerProjects(['claude'])`,
      ),
      'a.spec.js': spec(
        running(
          'broken',
          broken,
          `await agent.ask('go', { env: { MY_SECRET: process.env.HUSH } });
          await expect(agent).toHaveRunHook({ exitCode: 3 });
          await expect(agent).toHaveRunHook({ event: 'prompt', timedOut: false, times: 3 });
          expect(JSON.stringify(agent.hookCalls).includes(process.env.HUSH)).toBe(false);`,
        ) +
          running(
            'cut short',
            [{ command: 'touch begun; sleep 600' }],
            `agent.spawn(['-p', 'go']).stdin.end(); await expect(workspace.file('begun')).toExist({ timeout: 20_000 });`,
          ) +
          running(
            'no shell',
            [{ command: 'true', args: ['x'] }],
            `await agent.ask('go'); await expect(agent).not.toHaveRunHook({ event: 'prompt' });`,
          ),
      ),
    },
    { env: { HUSH: SECRET } },
  );

  const { error, attachments, paths } = byTitle.broken;
  expect(error).toMatch(/A doubt fails the test[^]*exit 1` of claude exited with code 1/);
  expect(error).toContain('died of SIGSEGV');
  expect(error).not.toContain('code 3');
  expect(attachments['hook runs']).toContain('prompt: `exit 3` exited with code 3');
  const trace = JSON.stringify(traceEvents(paths.trace).filter(({ type }) => type === 'console'));
  expect(trace).toContain('exited with code 1');
  expect(error + attachments['hook runs'] + trace).not.toContain(SECRET);
  expect(byTitle['cut short'].error || byTitle['cut short'].status).toBe('passed');
  expect(byTitle['no shell'].annotations.skip).toContain('cannot be watched');
});

test('where hooks cannot be seen, the matcher skips, negated or not', async ({ inner }) => {
  const asserting = (title, assertion) => `test('${title}', async ({ agent, workspace }) => {
    await workspace.write({ 'a.mjs': '' });
    agent.configure({ hooks: { stop: 'a.mjs' } });
    await agent.spawn(['--version']).exited;
    await expect(agent).${assertion};
  });`;

  const { tests } = await inner.run({
    'playwright.config.js': config(`projects: providerProjects(['pi'])`),
    'a.spec.js': spec(
      asserting('plain', `toHaveRunHook({ event: 'beforeTool', exitCode: 2 })`) +
        asserting('negated', `not.toHaveRunHook({ event: 'beforeTool' })`) +
        asserting('scripted', `not.toHaveRunHook({ event: 'stop' })`),
    ),
  });

  const reason = providers.pi.lacks.commandHooks;
  expect(tests.map(({ annotations, status }) => annotations.skip ?? status)).toEqual([
    reason,
    reason,
    'passed',
  ]);
  expect(whyUnwatchable(providers.claude.hooks.commands, 'win32')).toContain('Windows');
});

test('declared hooks are read in both shapes', () => {
  const grouped = {
    matcher: 'Bash',
    hooks: [{ type: 'command', command: 'a', if: 'Bash(git *)' }, { type: 'prompt' }],
  };
  const flat = {
    version: 1,
    hooks: { agentStop: [{ type: 'command', bash: 'b' }], notification: [{ bash: 'c' }] },
  };

  expect(hooksDeclaredIn({ PreToolUse: [grouped] }, providers.claude)).toEqual([
    {
      event: 'beforeTool',
      ownEvent: 'PreToolUse',
      type: 'command',
      matcher: 'Bash',
      command: 'a',
      condition: 'Bash(git *)',
    },
    { event: 'beforeTool', ownEvent: 'PreToolUse', type: 'prompt', matcher: 'Bash' },
  ]);
  expect(hooksDeclaredIn(flat, providers.copilot)).toEqual([
    { event: 'stop', ownEvent: 'agentStop', type: 'command', command: 'b' },
    { ownEvent: 'notification', type: 'command', command: 'c' },
  ]);
  expect(hooksDeclaredIn({ name: 'x', hooks: './hooks.json' }, providers.claude)).toEqual([]);
});

test('an exit with 2 is a crash only when the interpreter could not find or parse the script', () => {
  const crashed = (stderr, event = 'beforeTool', input = {}) =>
    hasCrashed({ exitCode: 2, stderr, event, input, command: 'bash hooks/guard.sh' });

  expect(crashed("python3: can't open file '/x.py': [Errno 2] No such file or directory\n")).toBe(true);
  expect(crashed('sh: 0: cannot open /x.sh: No such file\n')).toBe(true);
  expect(crashed('hooks/guard.sh: line 3: syntax error: unexpected end of file')).toBe(true);
  expect(crashed('/bin/sh: 1: Syntax error: Unterminated quoted string')).toBe(true);
  expect(crashed("lib.sh: line 1: unexpected EOF while looking for matching `'")).toBe(true);
  expect(crashed('You cannot open .env')).toBe(false);
  // A linter reports on the files of others.
  expect(crashed('app.sh: line 3: syntax error', 'afterTool')).toBe(false);
  expect(crashed('app.sh: line 3: syntax error', 'beforeTool', { path: 'app.sh' })).toBe(false);
  expect(hasCrashed({ exitCode: null, timedOut: true, stderr: '' })).toBe(false);
});

const onClaude = on('claude');

onClaude('only both ends of a very long output are kept', async ({ agent, model, workspace }) => {
  const command = 'echo first; yes some line | head -n 300000; echo last';
  await workspace.write({ '.claude/settings.json': declaring('Stop', { command }) });
  model.when('go').say('Done.');

  await agent.ask('go');

  const [{ stdout }] = agent.hookCalls;
  expect(stdout.replace(/(some line\n)+/g, '')).toBe(
    'first\n… the middle of 3000011 bytes is left out …\nlast\n',
  );
  expect(stdout.length).toBeLessThan(1_100_000);
});

const onProvider = on('qwen');

onProvider(
  "qwen adds a prompt hook's context to a tool's result, which is no new prompt",
  { tag: '@slow' },
  async ({ agent, model, workspace }) => {
    await workspace.write({
      '.qwen/settings.json': declaring('UserPromptSubmit', { command: 'echo Mind the step.' }),
    });
    model.when('go').call(tool.shell('true')).say('Done.');

    await agent.ask('go');

    expect(model.requests.map(({ user, turn }) => `${user} ${turn}`)).toEqual(['go 1', 'go 2']);
  },
);
