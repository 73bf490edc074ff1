// Runs under `.ci/as-mac`.
import fs from 'node:fs';
import os from 'node:os';
import { expect, tool } from 'fleetwright';
import { declaring } from '../support/hooks.js';
import { hook, MANIFEST, script, writePlugin } from '../support/plugins.js';
import { on } from '../support/providers.js';
import { rowsOf, test } from './command.js';

test('the machine has the shells and the temp folder of a Mac', async ({ workspace }) => {
  for (const shell of ['/bin/bash', '/bin/sh'])
    expect((await workspace.run(shell, ['-c', 'echo $BASH_VERSION'])).stdout).toMatch(/^[34]\./);
  expect(os.userInfo().shell).toMatch(/\/zsh$/);
  expect(fs.realpathSync(os.tmpdir())).not.toBe(os.tmpdir());
  expect(fs.realpathSync(os.tmpdir()).length).toBeGreaterThan(55);
});

const GUARD = {
  [MANIFEST]: { name: 'kit' },
  'hooks/hooks.json': { hooks: { PreToolUse: [hook('bash "${CLAUDE_PLUGIN_ROOT}/guard.sh"')] } },
  'guard.sh': 'case $(cat) in *--force*) echo no >&2; exit 2 ;; esac\n',
  'fleetwright.yaml':
    'blocks:\n  - shell: git push --force\n  - shell: git reset --hard\nallows:\n  - shell: git status\n',
};

for (const agent of ['claude', 'codex', 'copilot'])
  test(`check tells a guard that blocks from one that does not, on ${agent}`, async ({
    fleetwright,
    workspace,
  }) => {
    const dir = writePlugin(workspace, GUARD);

    const rows = rowsOf(await fleetwright(['check', dir, '--agents', agent, '--json']));

    expect(Object.entries(rows).filter(([, code]) => code !== 'ok')).toEqual([
      [expect.stringContaining('git reset --hard'), 'not-blocked'],
    ]);
    expect(Object.keys(rows)).toHaveLength(5);
  });

for (const [shell, codes] of [
  ['/opt/homebrew/bin/fish', ['ok', 'ok', 'ok', 'not-blocked', 'ok']],
  ['/bin/sh', ['ok', ...Array(4).fill('not-checked')]],
])
  test(`with ${shell} as the account's shell, check blames no sound guard on Codex`, async ({
    fleetwright,
    workspace,
  }) => {
    await workspace.write({
      passwd: fs.readFileSync('/etc/passwd', 'utf8').replace(os.userInfo().shell, shell),
    });
    const asAccount = [
      'bwrap',
      '--dev-bind',
      '/',
      '/',
      '--ro-bind',
      workspace.file('passwd').path,
      '/etc/passwd',
    ];

    const result = await fleetwright(
      ['check', writePlugin(workspace, GUARD), '--agents', 'codex', '--json'],
      asAccount,
    );

    expect(Object.values(rowsOf(result))).toEqual(codes);
  });

test("under check, a socket fits in a plugin's data folder", async ({ fleetwright, workspace }) => {
  const dir = writePlugin(workspace, {
    [MANIFEST]: { name: 'kit' },
    'hooks/hooks.json': { hooks: { SessionStart: [script('daemon')] } },
    // Node may cut a long path short, and /tmp is /private/tmp on a Mac.
    'daemon.cjs': `const file = process.env.CLAUDE_PLUGIN_DATA + '/daemon.sock';
      if (('/private' + file).length > 103) throw new Error('too long: ' + file);
      const server = require('net').createServer().listen(file, () => server.close());`,
  });

  const rows = rowsOf(await fleetwright(['check', dir, '--agents', 'claude', '--json']));

  expect(Object.values(rows)).toEqual(['ok', 'ok']);
});

on('claude')('Claude Code registers no handler of links', async ({ agent, model, workspace }) => {
  model.when({}).call(tool.read('note.txt')).say('I have read it.');
  await workspace.write({ 'note.txt': 'a note' });

  const terminal = await agent.launch();
  await terminal.submit('read the note');
  await expect(terminal).toShow('I have read it.');
  await terminal.quit();

  expect(fs.readdirSync(workspace.homeDir, { recursive: true }).join()).not.toMatch(/url.handler/i);
});

on('codex')(
  "a model's own command runs in zsh with the test's PATH, and is no run of a hook",
  async ({ agent, model, workspace }) => {
    const command = 'git >> said';
    await workspace.write({
      '~/bin/git': '#!/bin/sh\necho stand-in $FLEETWRIGHT_STAND_IN\n',
      '~/.codex/hooks.json': declaring('SessionStart', { command }),
    });
    fs.chmodSync(workspace.file('~/bin/git').path, 0o755);
    model
      .when({})
      .call(tool.named('exec_command', { cmd: command }))
      .call(tool.named('exec_command', { cmd: 'echo "zsh $ZSH_VERSION"' }))
      .say('Done.');

    // A hook loses this variable, which keeps a promised command from running.
    await agent.ask('go', {
      env: { PATH: `${workspace.homeDir}/bin:${process.env.PATH}`, FLEETWRIGHT_STAND_IN: 'kept' },
    });

    await expect(model).toHaveReceived({ toolResult: /zsh \d/ });
    await expect(workspace.file('said')).toHaveContent('stand-in\nstand-in kept\n');
    expect(agent.hookCalls).toMatchObject([{ event: 'sessionStart', exitCode: 0 }]);
  },
);

on('codex')(
  'a scripted command runs in bash, where a pattern may match nothing',
  async ({ agent, model, workspace }) => {
    model.when({}).call(tool.shell('echo *.none > said')).say('Done.');

    await agent.ask('go');

    await expect(workspace.file('said')).toHaveContent('*.none\n');
  },
);
