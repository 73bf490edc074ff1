import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'fleetwright';
import { config, spec, test } from './support/inline-project.js';

const GH_TOKEN = 'gho_fake0123456789abcdef';
const CLAUDE_TOKEN = 'fake-oauth-fedcba9876543210';

const PROJECT = {
  'playwright.config.ts': config(`workers: 2, fullyParallel: true,
    projects: providerProjects(['claude', 'copilot']), use: { program: { command: 'subject.cjs' } }`),
  'subject.cjs': `
    const { env } = process;
    require('fs').writeFileSync(env.AGENTS_FLEET_USAGE_FILE, '{"inputTokens":7,"outputTokens":0}');
    const names = Object.keys(env).filter((name) => /URL|KEY|TOKEN|OFFLINE|MODEL/.test(name));
    console.log(names.map((name) => name + '=' + env[name]).join(' '));`,
  'rows.spec.ts': spec(`
    for (const tag of ['@plain', '@workflow', '@scripted', '@no-model']) {
      test(tag.slice(1), { tag }, async ({ cli }) => {
        test.info().annotations.push({ type: 'env', description: (await cli.run()).stdout.trim() });
      });
    }`),
};

/** The inner run's whole PATH is a folder that holds only a fake `gh`. */
async function fakeGh(workspace, statusCode) {
  await workspace.write({
    'bin/gh': `#!/bin/sh\necho "$2" >> "$HOME/gh.log"\n[ "$2" = token ] && echo "$FAKE_TOKEN"\nexit ${statusCode}\n`,
  });
  fs.chmodSync(workspace.file('bin/gh').path, 0o755);
  return { PATH: path.join(workspace.projectDir, 'bin'), FAKE_TOKEN: GH_TOKEN };
}

const credentials = (expiresAt) => ({
  '~/.claude/.credentials.json': JSON.stringify({ claudeAiOauth: { accessToken: CLAUDE_TOKEN, expiresAt } }),
});

const rowsOf = (tests) => Object.fromEntries(tests.map((row) => [`${row.title} ${row.project}`, row]));
const passedIn = (tests) => Object.keys(rowsOf(tests.filter((row) => row.status === 'passed'))).sort();

test('a login goes direct as a masked variable, checked once for all workers', async ({
  inner,
  workspace,
}) => {
  await workspace.write({ 'temp/.keep': '' });
  const TMPDIR = workspace.file('temp').path;
  const env = {
    ...(await fakeGh(workspace, 0)),
    TMPDIR,
    E2E_LLM: 'cloud',
    AGENTS_FLEET_E2E_RUN_FEATURE: '1',
  };
  const { tests, output } = await inner.run({ ...PROJECT, ...credentials(Date.now() + 3_600_000) }, { env });
  const rows = rowsOf(tests);

  expect(passedIn(tests)).toEqual([
    'no-model claude',
    'no-model copilot',
    'plain claude',
    'plain copilot',
    'workflow copilot',
  ]);
  expect(rows['plain copilot'].annotations.env).toBe(`COPILOT_GITHUB_TOKEN=${'*'.repeat(GH_TOKEN.length)}`);
  expect(rows['plain claude'].annotations.env).toBe(
    `CLAUDE_CODE_OAUTH_TOKEN=${'*'.repeat(CLAUDE_TOKEN.length)}`,
  );
  expect(rows['no-model claude'].annotations.env).toContain('ANTHROPIC_BASE_URL=');
  expect(rows['workflow claude'].annotations.skip).toContain('Add claude to AGENTS_FLEET_E2E_PROVIDERS');
  expect(output).toMatch(/plain \[copilot\]: passed, .* tokens 7 \(e2e-result-file\); direct login/);
  expect(fs.readFileSync(workspace.file('~/gh.log').path, 'utf8').match(/status/g)).toHaveLength(1);
  expect(fs.readdirSync(TMPDIR).filter((name) => name.startsWith('fleetwright'))).toEqual([]);
  expect(inner.leftovers()).toEqual([]);
});

test('missing auth skips only that row, and a direct row is budgeted afterwards', async ({
  inner,
  workspace,
}) => {
  const env = {
    ...(await fakeGh(workspace, 1)),
    E2E_LLM: 'cloud',
    ANTHROPIC_AUTH_TOKEN: CLAUDE_TOKEN,
    AGENTS_FLEET_E2E_PLAIN_CLAUDE_MAX_TOTAL_TOKENS: '6',
  };
  const { tests, output } = await inner.run(PROJECT, { env });
  const rows = rowsOf(tests);

  expect(passedIn(tests)).toEqual(['no-model claude', 'no-model copilot']);
  expect(rows['plain claude'].error).toContain('used 7 total tokens and its cap is 6');
  expect(rows['workflow copilot'].annotations.skip).toContain('Set AGENTS_FLEET_E2E_RUN_WORKFLOWS=1');
  expect(output).toMatch(/plain \[copilot\]: skipped, .*`gh auth status` failed.*`gh auth login`/);
});

test('an expired login is not used', async ({ inner, workspace }) => {
  const env = { PATH: workspace.artifactsDir, E2E_LLM: 'cloud' };
  const rows = rowsOf(
    (await inner.run({ ...PROJECT, ...credentials(1) }, { env, args: ['-g', '@plain'] })).tests,
  );

  expect(rows['plain claude'].annotations.skip).toMatch(/claude setup-token.*Or set ANTHROPIC_API_KEY/);
  expect(rows['plain copilot'].annotations.skip).toContain('gh is not on PATH');
});

test('a gate alone checks no auth, and says once how to go live', async ({ inner, workspace }) => {
  const env = { ...(await fakeGh(workspace, 0)), AGENTS_FLEET_E2E_RUN_WORKFLOWS: '1' };
  const { tests, output } = await inner.run(PROJECT, { env });

  expect(passedIn(tests)).toHaveLength(8);
  expect(output.match(/To go live, set E2E_LLM=cloud/g)).toHaveLength(1);
  expect(workspace.file('~/gh.log').exists()).toBe(false);
});

test('a bad cap stops the run before any test', async ({ inner }) => {
  const { exitCode, tests, output } = await inner.run(PROJECT, {
    env: { AGENTS_FLEET_E2E_MAX_TOTAL_TOKENS: 'lots' },
  });

  expect({ exitCode, tests }).toEqual({ exitCode: 1, tests: [] });
  expect(output).toContain('AGENTS_FLEET_E2E_MAX_TOTAL_TOKENS is "lots"');
});
