import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { test as base } from 'fleetwright';
import stripAnsi from 'strip-ansi';
import { sdkConnection } from '../../helpers/providers/connection.js';

export const repo = fileURLToPath(new URL('../..', import.meta.url));
export const playwrightCli = path.join(repo, 'node_modules/@playwright/test/cli.js');

/** A run within a test would take the test's gateway for a real upstream. */
export const NO_GATEWAY = Object.fromEntries(
  Object.keys(sdkConnection({}).env).map((name) => [name, undefined]),
);

let built;

/**
 * The folder of a bundle of the source as it is now, made once by each worker and removed with it. Playwright
 * leaves what is under node_modules alone, where it would resolve and compile each file of the source in each run.
 */
export function builtPackage() {
  return (built ??= (async () => {
    const cache = path.join(repo, 'node_modules/.cache');
    fs.mkdirSync(cache, { recursive: true });
    const dir = fs.mkdtempSync(path.join(cache, 'fleetwright-'));
    process.once('exit', () => fs.rmSync(dir, { recursive: true, force: true }));
    fs.writeFileSync(path.join(dir, 'package.json'), '{ "type": "module" }');
    const { bundle } = await import('../../scripts/bundle.js');
    await bundle(dir);
    return dir;
  })());
}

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

/** `inner` runs Playwright on a tiny project in the workspace, against the current source, and reads its report. */
export const test = base.extend({
  inner: async ({ workspace }, use) => {
    const dist = await builtPackage();
    const paths = {
      fleetwright: [path.join(dist, 'fixtures/index.js')],
      'fleetwright/core': [path.join(dist, 'helpers/index.js')],
    };
    await workspace.write({
      'package.json': '{ "type": "module" }',
      'tsconfig.json': JSON.stringify({ compilerOptions: { paths } }),
      'playwright.config.ts': config(),
    });
    await use({
      /** The path of `fleetwright/reporter`. */
      reporter: path.join(dist, 'fixtures/reporter.js'),
      async run(files, { args = [], env = {} } = {}) {
        await workspace.write(files);
        const result = await workspace.run(playwrightCli, ['test', ...args], {
          env: { ...NO_GATEWAY, ...env },
        });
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
        return workspace.launch(playwrightCli, ['test', ...args], { env: NO_GATEWAY });
      },
      leftovers() {
        const runs = path.join(workspace.projectDir, '.e2e-runs');
        return fs.existsSync(runs) ? fs.readdirSync(runs) : [];
      },
    });
  },
});
