import fs from 'node:fs';
import path from 'node:path';
import { unzipSync } from 'fflate';
import { expect } from 'fleetwright';
import stringWidth from 'string-width';
import { totalsOf } from '../fixtures/report/matrix.js';
import { matrixText } from '../fixtures/report/matrix-table.js';
import { config, playwrightCli, playwrightEnv, repo, spec, test } from './support/inline-project.js';
import { allTexts } from './support/zips.js';

const shapeOf = (matrix) =>
  JSON.parse(JSON.stringify(matrix, (key, value) => (key === 'durationMs' ? typeof value : value)));

const FILES = {
  'playwright.config.js': config(
    `fullyParallel: true, use: { trace: 'retain-on-failure' }, projects: providerProjects(['claude', 'copilot'])`,
  ),
  'a.spec.ts': spec(`
    test('spends', async ({ model }) => {
      model.when({}).say('x', { usage: { input: 1000, output: 300 } });
      await fetch(model.url + '/v1/messages', { method: 'POST', body: '{"messages":[]}' });
    });
    test('a | <b>', async ({ provider, workspace }) => {
      test.skip(provider === 'copilot', 'not on this one');
      expect((await workspace.run('false')).exitCode).toBe(0);
    });`),
};

test('two shards merge into one report with traces and one matrix', async ({ inner, workspace }) => {
  test.slow();
  for (const shard of [1, 2]) {
    const env = { PLAYWRIGHT_BLOB_OUTPUT_FILE: `blobs/${shard}.zip` };
    await inner.run(FILES, { args: [`--shard=${shard}/2`, '--reporter=blob'], env });
  }

  const { stdout } = await workspace.run(
    playwrightCli,
    ['merge-reports', `--reporter=html,${inner.reporter}`, 'blobs'],
    {
      env: { ...playwrightEnv(workspace), GITHUB_STEP_SUMMARY: 'summary.md', PLAYWRIGHT_HTML_OPEN: 'never' },
    },
  );

  expect(stdout).toMatch(
    /Scenario +claude +copilot\n.*\nspends +passed [\d.]+s 1,300 tok +passed [\d.]+s 1,300 tok\n/,
  );
  expect(stdout).toMatch(/a \| <b> +FAILED [\d.]+s +skipped\n.*\nTotal +1\/2 [\d.]+s 1,300 tok +1\/1/);
  expect(stdout).toContain('Skipped a | <b> [copilot]: not on this one');
  await expect(workspace.file('summary.md')).toHaveContent(
    /^\| a \\\| &lt;b&gt; \| FAILED [\d.]+s \| skipped \|$/m,
  );
  expect(JSON.parse(workspace.file('test-results/matrix.json').text())).toMatchObject({
    providers: ['claude', 'copilot'],
    totals: { passed: 2, failed: 1, skipped: 1, tokens: 2600 },
  });
  // What a reader of the first release's file looks for is still there.
  expect(shapeOf(JSON.parse(workspace.file('test-results/matrix.json').text()))).toMatchObject(
    shapeOf(JSON.parse(fs.readFileSync(path.join(repo, 'tests/samples/matrix-1.json'), 'utf8'))),
  );
  const texts = Object.entries(allTexts(workspace.file('playwright-report/data').path));
  expect(
    texts.filter(([name, text]) => name.endsWith('trace.trace') && text.includes('Run false')),
  ).toHaveLength(1);
});

test(
  'the console is quiet, and the HTML report has words where the JSON has JSON',
  { tag: '@slow' },
  async ({ inner, workspace }) => {
    const { output, tests } = await inner.run({
      'playwright.config.js': config(`
      reporter: [['html', { open: 'never' }], ['json', { outputFile: 'report.json' }], [${JSON.stringify(inner.reporter)}]],
      projects: [
        ...providerProjects(['claude', 'codex'], { testMatch: 'one/*.js' }),
        ...providerProjects(['pi'], { testMatch: 'two/*.js', use: { program: { command: 'true' } } }),
      ]`),
      'one/a.spec.js': spec(`test('plain', ({ model }) => {});`),
      'two/a.spec.js': spec(`test('over a program', ({ cli }) => {});`),
    });

    expect(output.match(/^.*, timeout .*/gm)).toEqual([
      expect.stringContaining('over a program [pi]: passed'),
    ]);
    expect(output).toMatch(/^one\/ +claude +codex$[^]*^two\/ +pi$/m);
    expect(JSON.parse(tests[0].annotations.tokens).totalTokens).toBe(0);
    const [, zip] = /;base64,([^"<]+)[^,]*$/.exec(workspace.file('playwright-report/index.html').text());
    const report = JSON.parse(Buffer.from(unzipSync(Buffer.from(zip, 'base64'))['report.json']).toString());
    const shown = report.files[0].tests[0].annotations.filter(({ type }) => !type.startsWith('_'));
    expect(shown.map(({ description }) => description)).toEqual(['no tokens', 'none', 'unlimited']);
  },
);

test('a test with a provider of its own counts for that one', async ({ inner, workspace }) => {
  await inner.run({
    'playwright.config.js': config(
      `reporter: [[${JSON.stringify(inner.reporter)}]], projects: providerProjects(['pi'])`,
    ),
    'a.spec.js': spec(`test.use({ provider: 'claude' }); test('pinned', ({ model }) => {});`),
  });

  expect(JSON.parse(workspace.file('test-results/matrix.json').text()).providers).toEqual(['claude']);
});

test('the matrix fits any width, and loses no verdict', () => {
  const providers = ['claude', 'copilot', 'pi', 'codex', 'gemini', 'opencode', 'qwen', 'claude@2.1.300'];
  const cell = { status: 'failed', durationMs: 12_300, tokens: 27_412, doubts: 0 };
  const results = Object.fromEntries(providers.map((name) => [name, cell]));
  const rows = ['短い名前'.repeat(20), 'long '.repeat(40)].map((scenario) => ({
    scenario,
    file: 'a.ts',
    results,
  }));
  const matrix = { providers, rows, totals: totalsOf([cell]) };

  for (const width of [40, 61, 80, 100, 160, 300]) {
    const text = matrixText(matrix, width);
    expect(Math.max(...text.split('\n').map((line) => stringWidth(line)))).toBeLessThanOrEqual(width);
    expect(text.match(/FAILED/g)).toHaveLength(16);
  }
  expect(matrixText(matrix, 300)).toContain('FAILED 12.3s 27,412 tok');
});
