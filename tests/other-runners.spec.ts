import path from 'node:path';
import { expect, normalizeOutputForAssertions } from 'fleetwright';
import { playwrightArguments } from '../scripts/e2e-arguments.js';
import { repo, test } from './support/inline-project.js';
import { ASK } from './support/programs.js';

const SUBJECT = `${ASK}
  if (process.argv.includes('/version')) console.log('1.2.3');
  else await ask('hi').then(() => console.log(process.argv.slice(2).join(' ')));`;

const SCENARIO = `
  import { describe, expect, it } from 'vitest';
  import { runAgentsFleet, runAgentsFleetProviderMatrix, withTempProject } from 'fleetwright/core';

  describe('my scenario', () => {
    it('does the thing', async () => {
      await withTempProject('my-scenario', async (ctx) => {
        const result = await runAgentsFleet({ args: ['--unattended', '-p', '/version'], timeoutMs: 30_000 });
        expect(result.exitCode).toBe(0);
        expect(result.stdout).toBe('1.2.3\\n');
        expect(result.testDir).toBe(ctx.projectDir);
      });
    });

    it('budgets each row of a matrix', () => withTempProject('rows', async (ctx) => {
      ctx.model.when({}).say('hello', { usage: { input: 10, output: 1 } });
      const [copilot, claude] = await runAgentsFleetProviderMatrix({ args: ['go'], timeoutMs: 30_000 });
      expect(copilot.error.code).toBe('token-budget-exceeded');
      expect(claude.result.stdout).toBe('--provider claude go\\n');
    }));

    it('fails on an unmatched request', async () => {
      await expect(withTempProject('unmatched', () => runAgentsFleet())).rejects.toThrow('no rule matches');
      const rows = await withTempProject('unmatched', () => runAgentsFleetProviderMatrix());
      expect(rows.map((row) => row.status)).toEqual(['failed', 'failed']);
    });

    it('needs a project', () => expect(runAgentsFleet()).rejects.toThrow('inside withTempProject'));
  });`;

test('a Vitest scenario runs on fleetwright/core', async ({ inner, workspace }) => {
  const alias = { 'fleetwright/core': path.join(repo, 'helpers/index.ts') };
  await workspace.write({
    'vitest.config.js': `export default ${JSON.stringify({ resolve: { alias }, test: { testTimeout: 30_000 } })};`,
    'dist/index.js': SUBJECT,
    'my.e2e.test.ts': SCENARIO,
  });
  const { stdout, stderr, exitCode } = await workspace.run(
    path.join(repo, 'node_modules/vitest/vitest.mjs'),
    ['run'],
    {
      env: { NO_COLOR: '1', AGENTS_FLEET_E2E_ROWS_COPILOT_MAX_TOTAL_TOKENS: '5' },
    },
  );

  expect(stdout + stderr).toContain('Tests  4 passed');
  expect(stdout).toContain('rows [copilot]: failed, timeout 30s, budget 5 total, tokens 11 (gateway)');
  expect(stdout).toContain('rows [claude]: passed, timeout 30s, budget unlimited, tokens 11 (gateway)');
  expect(exitCode).toBe(0);
  expect(inner.leftovers()).toEqual([]);
});

for (const [preset, given, expected] of [
  ['default', 'cloud', 'mock,,,'],
  ['real-llm', '', 'cloud,1,,'],
  ['real-llm', 'ollama', 'ollama,1,,'],
  ['keep', '', ',,1,1'],
]) {
  test(`the ${preset} script sets its variables over E2E_LLM="${given}"`, async ({ workspace }) => {
    await workspace.write({
      'playwright.config.js': 'export default {};',
      'a.spec.js': `import { test } from '@playwright/test';
        const names = ['E2E_LLM', 'AGENTS_FLEET_E2E_RUN_WORKFLOWS', 'AGENTS_FLEET_E2E_RUN_FEATURE', 'KEEP_E2E_ARTIFACTS'];
        test('smoke <' + names.map((name) => process.env[name]) + '>', () => {});
        test('other', () => {});`,
    });
    const script = path.join(repo, 'scripts/e2e.js');
    const { stdout } = await workspace.run(script, [preset, 'smoke.e2e', '--list'], {
      env: { E2E_LLM: given },
    });

    expect(stdout).toContain(`smoke <${expected}>`);
    expect(stdout).toContain('Total: 1 test');
  });
}

test('bare words become one grep, and paths and flags pass through', () => {
  expect(playwrightArguments(['--project', 'claude', 'smoke.e2e', 'package.json:3', 'a+b', '-x'])).toEqual([
    ...['package.json:3', '--project', 'claude', '-x', '--grep=smoke|a\\+b'],
  ]);
  expect(playwrightArguments(['-g', '@workflow', 'crew'])).toEqual([
    '--grep=(?=.*(?:@workflow))(?=.*(?:crew))',
  ]);
});

test('output is normalized the same for every system', () => {
  const windows = '\x1b[31mC:\\my repo\\run\\project\\a.ts\x1b[0m\r\ndone\r\n';
  expect(normalizeOutputForAssertions(windows, 'C:\\my repo\\run')).toBe(
    '<scenario-root>/project/a.ts\ndone\n',
  );
  expect(normalizeOutputForAssertions('in /r/.e2e-runs/smoke-1700000000000/home')).toBe(
    'in <scenario-root>/home',
  );
});
