import fs from 'node:fs';
import path from 'node:path';
import { expect, providers } from 'fleetwright';
import { findLogin } from '../helpers/providers/login.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { config, spec, test } from './support/inline-project.js';

const GH_TOKEN = 'gho_fake0123456789abcdef';
const CLAUDE_TOKEN = 'fake-oauth-fedcba9876543210';

const PROJECT = {
  'playwright.config.js': config(`workers: 2, fullyParallel: true,
    projects: providerProjects(['claude', 'copilot']), use: { sandbox: false, program: { command: 'subject.cjs' } }`),
  'subject.cjs': `
    const { env } = process;
    require('fs').writeFileSync(env.E2E_USAGE_FILE, '{"inputTokens":7,"outputTokens":0}');
    const names = Object.keys(env).filter((name) => /URL|KEY|TOKEN|OFFLINE|MODEL/.test(name));
    console.log(names.map((name) => name + '=' + env[name]).join(' '));`,
  'tags.spec.js': spec(`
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

const byName = (tests) =>
  Object.fromEntries(tests.map((result) => [`${result.title} ${result.project}`, result]));
const passedIn = (tests) => Object.keys(byName(tests.filter((result) => result.status === 'passed'))).sort();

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
  const results = byName(tests);

  expect(passedIn(tests)).toEqual([
    'no-model claude',
    'no-model copilot',
    'plain claude',
    'plain copilot',
    'workflow copilot',
  ]);
  expect(results['plain copilot'].annotations.env).toBe(
    `COPILOT_GITHUB_TOKEN=${'*'.repeat(GH_TOKEN.length)}`,
  );
  expect(
    results['plain claude'].annotations.env.split(' ').filter((one) => !one.endsWith('=claude-haiku-4-5')),
  ).toEqual([`CLAUDE_CODE_OAUTH_TOKEN=${'*'.repeat(CLAUDE_TOKEN.length)}`]);
  expect(results['no-model claude'].annotations.env).toContain('ANTHROPIC_BASE_URL=');
  expect(results['workflow claude'].annotations.skip).toContain('Add claude to E2E_PROVIDERS');
  expect(output).toMatch(/plain \[copilot\]: passed, .* tokens 7 \(e2e-result-file\); direct login/);
  expect(output.match(/\[\w+\] spends on your login/g).sort()).toEqual([
    '[claude] spends on your login',
    '[copilot] spends on your login',
  ]);
  expect(fs.readFileSync(workspace.file('~/gh.log').path, 'utf8').match(/status/g)).toHaveLength(1);
  expect(fs.readdirSync(TMPDIR).filter((name) => name.startsWith('fleetwright'))).toEqual([]);
  expect(inner.leftovers()).toEqual([]);
});

test('missing auth skips only that project, and a run on a login is budgeted afterwards', async ({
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
  const results = byName(tests);

  expect(passedIn(tests)).toEqual(['no-model claude', 'no-model copilot']);
  expect(results['plain claude'].error).toContain('used 7 total tokens and its cap is 6');
  expect(results['workflow copilot'].annotations.skip).toContain('Set E2E_RUN_WORKFLOWS=1');
  expect(output).toMatch(/plain \[copilot\]: skipped, .*`gh auth status` failed.*`gh auth login`/);
});

test('an expired login is not used', async ({ inner, workspace }) => {
  const env = { PATH: workspace.artifactsDir, E2E_LLM: 'cloud' };
  const results = byName(
    (await inner.run({ ...PROJECT, ...credentials(1) }, { env, args: ['-g', '@plain'] })).tests,
  );

  expect(results['plain claude'].annotations.skip).toMatch(/claude setup-token.*Or set ANTHROPIC_API_KEY/);
  expect(results['plain copilot'].annotations.skip).toContain('gh is not on PATH');
});

test(
  'in CI, a live run that has skipped for want of a key fails, unless a test has reached a model',
  { tag: '@slow' },
  async ({ inner, workspace }) => {
    const env = { PATH: workspace.artifactsDir, E2E_LLM: 'cloud', CI: 'true' };
    const args = ['-g', '@plain|@no-model', '--workers=1', `--reporter=json,${inner.reporter}`];

    const none = await inner.run(PROJECT, { env, args });
    const one = await inner.run(PROJECT, { env: { ...env, CLAUDE_CODE_OAUTH_TOKEN: CLAUDE_TOKEN }, args });

    expect([none.exitCode, one.exitCode]).toEqual([1, 0]);
    expect(none.output).toMatch(/no test has reached a real model:\n.*Or set ANTHROPIC_API_KEY/);
  },
);

test('an opt-in alone checks no auth, and says once how to go live', async ({ inner, workspace }) => {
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

test('E2E_RUN_WORKFLOWS opts in on every project', async ({ inner, workspace }) => {
  const env = {
    ...(await fakeGh(workspace, 0)),
    E2E_LLM: 'cloud',
    ANTHROPIC_AUTH_TOKEN: CLAUDE_TOKEN,
    E2E_RUN_WORKFLOWS: '1',
  };
  const { tests } = await inner.run(PROJECT, { env, args: ['-g', '@workflow'] });

  expect(passedIn(tests)).toEqual(['workflow claude', 'workflow copilot']);
});

test('a shared service has the login of the test that uses it, or none', async ({ inner }) => {
  const server = `http.createServer((_, response) => response.end(String('CLAUDE_CODE_OAUTH_TOKEN' in process.env)))
    .listen(0, '127.0.0.1', function () { console.log('port ' + this.address().port + '.'); })`;
  const { tests } = await inner.run(
    {
      'playwright.config.js': config(`projects: providerProjects(['claude']),
        use: { sharedService: { command: 'node', args: ['-e', ${JSON.stringify(server)}], ready: { port: /port (\\d+)/ } } }`),
      'a.spec.js': spec(`
        for (const [index, tag] of ['@plain', '@plain', '@no-model', '@plain'].entries()) {
          test('test ' + index, { tag }, async ({ service }, { annotations }) => {
            annotations.push({ type: 'login', description: await (await service.request.get('/')).text() });
            annotations.push({ type: 'pid', description: String(service.pid) });
          });
        }`),
    },
    { env: { E2E_LLM: 'cloud', CLAUDE_CODE_OAUTH_TOKEN: CLAUDE_TOKEN } },
  );

  expect(tests.map(({ annotations }) => annotations.login)).toEqual(['true', 'true', 'false', 'true']);
  expect(tests[1].annotations.pid).toBe(tests[0].annotations.pid);
});

for (const [version, script] of Object.entries({
  'with a stale second account': '[ "$3" = --active ]',
  'that is too old for --active': '[ -z "$3" ] || { echo "unknown flag: $3" >&2; exit 1; }',
})) {
  test(`a gh ${version} gives its login`, async ({ workspace }) => {
    await workspace.write({ 'bin/gh': `#!/bin/sh\n[ "$2" = token ] && echo the-token && exit\n${script}` });
    fs.chmodSync(workspace.file('bin/gh').path, 0o755);
    const settings = readRunSettings({ PATH: workspace.file('bin').path });

    const login = await findLogin(`gh-${test.info().testId}`, providers.copilot.auth, [], settings);

    expect(login).toEqual({ env: { COPILOT_GITHUB_TOKEN: 'the-token' } });
  });
}
