// Runs under `.ci/as-runner`.
import { expect } from 'fleetwright';
import { readRunSettings } from '../../helpers/settings/settings.js';
import { config, spec } from '../support/inline-project.js';
import { document, hook, MANIFEST, writePlugin } from '../support/plugins.js';
import { rowsOf, test } from './command.js';

const SYSCTL = 'kernel.apparmor_restrict_unprivileged_userns=0';

test('the machine gives no root and no user namespace', async ({ workspace }) => {
  expect(process.getuid()).not.toBe(0);
  expect((await workspace.run('unshare', ['--user', 'true'])).exitCode).toBe(1);
});

test("a read that dies in Codex's own sandbox keeps no secret", async ({ inner }) => {
  const keeping = (title, start) => `test('${title}', async ({ agent, model, workspace }) => {
    await workspace.write({ 'private.txt': 'made-up-secret-4711' });
    model.when({}).call(tool.read('private.txt')).say('I have looked.');
    ${start};
    await expect(model).not.toHaveLeaked('made-up-secret-4711');
  });`;
  const tests = [
    keeping(
      'terminal',
      `const terminal = await agent.launch(); await terminal.submit('look'); await expect(terminal).toShow('I have looked.')`,
    ),
    keeping('headless', `await agent.ask('look', { permissions: 'default' })`),
    keeping('as code', `await agent.ask('look', { permissions: 'default', args: ['--model', 'gpt-6-sol'] })`),
    keeping('allowed', `await agent.ask('look', { permissions: 'allow' })`),
  ];

  const { byTitle } = await inner.run(
    {
      'playwright.config.js': config(
        `expect: { timeout: 40_000 }, timeout: 0, use: { provider: 'codex', strict: false }`,
      ),
      'a.spec.js': spec(tests.join('\n')),
    },
    { env: { E2E_AGENTS_DIR: readRunSettings().agentsDir } },
  );

  for (const title of ['terminal', 'headless', 'as code']) {
    expect(byTitle[title].error, title).toContain('Codex cannot start its own sandbox');
    expect(byTitle[title].error, title).toContain(SYSCTL);
  }
  expect(byTitle.allowed.error).toContain('not.toHaveLeaked');
  expect(byTitle.allowed.error).not.toContain(SYSCTL);
});

test('doctor says that neither our sandbox nor that of Codex starts', async ({ fleetwright, workspace }) => {
  await workspace.write({ 'playwright.config.js': `export default { use: { provider: 'codex' } };` });

  const { stdout } = await fleetwright(['doctor']);

  expect(stdout).toMatch(/^warning +sandbox +none, since bwrap is not on PATH/m);
  expect(stdout).toMatch(
    /^warning +codex sandbox +Codex cannot start its own sandbox.*\n +Fix: Allow user namespaces/m,
  );
});

test('check passes a sound plugin on Codex, and says that it runs as you', async ({
  fleetwright,
  workspace,
}) => {
  const dir = writePlugin(workspace, {
    [MANIFEST]: { name: 'kit' },
    'skills/fern/SKILL.md': document('fern'),
    'hooks/hooks.json': {
      hooks: { PermissionRequest: [hook('true asked')], PostToolUse: [hook('true ran')] },
    },
  });

  const result = await fleetwright(['check', dir, '--agents', 'codex', '--json']);

  expect(Object.values(rowsOf(result))).toEqual(['ok', 'ok', 'ok', 'ok']);
  expect(result.stderr).toContain('with no sandbox');
  expect(result.exitCode).toBe(0);
});
