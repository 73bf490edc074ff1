import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { test as base } from 'fleetwright';
import stripAnsi from 'strip-ansi';

export const repo = fileURLToPath(new URL('../..', import.meta.url));
export const playwrightCli = path.join(repo, 'node_modules/@playwright/test/cli.js');

const paths = {
  fleetwright: [path.join(repo, 'fixtures/index.ts')],
  'fleetwright/core': [path.join(repo, 'helpers/index.ts')],
};

/** A Playwright config whose further fields are the source text `fields`. */
export const config = (fields = '') => `
  import { defineProvider, providerProjects } from 'fleetwright';
  export default { workers: 1, reporter: [['list'], ['json', { outputFile: 'report.json' }]], ${fields} };`;

/** A spec file whose tests are the source text `body`. */
export const spec = (body) => `import { expect, test, tool } from 'fleetwright';\n${body}`;

function resultsIn(suite) {
  const own = (suite.specs ?? []).flatMap(({ title, tests }) =>
    tests.map(({ projectName, results, annotations }) => {
      const last = results.at(-1) ?? { errors: [], attachments: [] };
      const read = (entry) =>
        entry.path ? fs.readFileSync(entry.path, 'utf8') : Buffer.from(entry.body, 'base64').toString();
      return {
        title,
        project: projectName,
        status: last.status,
        attempts: results,
        paths: Object.fromEntries(last.attachments.map((entry) => [entry.name, entry.path])),
        error: stripAnsi(last.errors.map((error) => error.message).join('\n')),
        annotations: Object.fromEntries(annotations.map(({ type, description }) => [type, description])),
        attachments: Object.fromEntries(last.attachments.map((entry) => [entry.name, read(entry)])),
      };
    }),
  );
  return [...own, ...(suite.suites ?? []).flatMap(resultsIn)];
}

/** `inner` runs Playwright on a tiny project in the workspace, against the source, and reads its report. */
export const test = base.extend({
  inner: async ({ workspace }, use) => {
    // Compiled source is cached across the inline runs, which would otherwise each start cold.
    const baseEnv = {
      PWTEST_CACHE_DIR: path.join(repo, 'node_modules/.cache/inline-projects'),
      // The inner run would take the outer gateway's keys for real ones.
      ANTHROPIC_API_KEY: undefined,
      OPENAI_API_KEY: undefined,
      GEMINI_API_KEY: undefined,
    };
    await workspace.write({
      'package.json': '{ "type": "module" }',
      'tsconfig.json': JSON.stringify({ compilerOptions: { paths } }),
      'playwright.config.ts': config(),
    });
    await use({
      async run(files, { args = [], env = {} } = {}) {
        await workspace.write(files);
        const result = await workspace.run(playwrightCli, ['test', ...args], { env: { ...baseEnv, ...env } });
        const report = workspace.file('report.json');
        const tests = report.exists() ? resultsIn(JSON.parse(fs.readFileSync(report.path, 'utf8'))) : [];
        const byTitle = Object.fromEntries(tests.map((entry) => [entry.title, entry]));
        return {
          exitCode: result.exitCode,
          output: stripAnsi(result.stdout + result.stderr),
          tests,
          byTitle,
        };
      },
      async launch(files, args = []) {
        await workspace.write(files);
        return workspace.launch(playwrightCli, ['test', ...args], { env: baseEnv });
      },
      leftovers() {
        const runs = path.join(workspace.projectDir, '.e2e-runs');
        return fs.existsSync(runs) ? fs.readdirSync(runs) : [];
      },
    });
  },
});
