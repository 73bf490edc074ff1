import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { test as base } from 'fleetwright';
import stripAnsi from 'strip-ansi';
import { walk } from '../../helpers/files/walk.js';
import { sdkConnection } from '../../helpers/providers/connection.js';
import { endScenario } from '../../helpers/scenario/ending.js';
import { Scenario } from '../../helpers/scenario/scenario.js';

export const repo = fileURLToPath(new URL('../..', import.meta.url));
export const playwrightCli = path.join(repo, 'node_modules/@playwright/test/cli.js');

/** With this origin, `init` packs nothing. */
export const FROM_GIT = { url: 'git+https://example.com/fleetwright.git' };

/** A run within a test would take the test's gateway for a real upstream. */
export const NO_GATEWAY = Object.fromEntries(
  Object.keys(sdkConnection({}).env).map((name) => [name, undefined]),
);

/** For a command that starts Playwright. */
export const CODE_CACHE = {
  NODE_OPTIONS: `--require ${JSON.stringify(path.join(repo, 'tests/support/code-cache.cjs'))}`,
};

/** For a run in the workspace. Playwright's loader for TypeScript takes as long as the rest of its start. */
export function playwrightEnv({ projectDir }) {
  const hasTypeScript = walk(projectDir).some((file) => file.endsWith('.ts'));
  return { ...NO_GATEWAY, ...CODE_CACHE, ...(!hasTypeScript && { PW_DISABLE_TS_ESM: '1' }) };
}

let built;

/**
 * The `dist` of a package of the source as it is now, made once by each worker and removed with it. Playwright
 * leaves what is under node_modules alone, where it would resolve and compile each file of the source in each run.
 */
export function builtPackage() {
  return (built ??= (async () => {
    const cache = path.join(repo, 'node_modules/.cache');
    fs.mkdirSync(cache, { recursive: true });
    const dir = fs.mkdtempSync(path.join(cache, 'fleetwright-'));
    process.once('exit', () => fs.rmSync(dir, { recursive: true, force: true }));
    for (const name of ['package.json', 'fleetwright.schema.json'])
      fs.copyFileSync(path.join(repo, name), path.join(dir, name));
    const { bundle } = await import('../../scripts/bundle.js');
    await bundle(path.join(dir, 'dist'));
    return path.join(dir, 'dist');
  })());
}

/** A Playwright config whose further fields are the source text `fields`. */
export const config = (fields = '') => `
  import { defineProvider, providerProjects } from 'fleetwright';
  export default { workers: 1, reporter: [['list'], ['json', { outputFile: 'report.json' }]], ${fields} };`;

/** A spec file whose tests are the source text `body`. */
export const spec = (body) => `import { expect, test, tool } from 'fleetwright';\n${body}`;

export function resultsIn(suite) {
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

/** Makes the workspace's project a tiny one for Playwright, against the current source. */
async function innerProject(workspace) {
  const dist = await builtPackage();
  fs.mkdirSync(path.join(workspace.root, 'node_modules'));
  fs.symlinkSync(path.dirname(dist), path.join(workspace.root, 'node_modules/fleetwright'), 'junction');
  // The repository's own tsconfig.json would lead to the source.
  await workspace.write({
    'package.json': '{ "type": "module" }',
    'tsconfig.json': '{}',
    'playwright.config.js': config(),
  });
  return {
    /** The path of `fleetwright/reporter`. */
    reporter: path.join(dist, 'fixtures/reporter.js'),
    async run(files, { args = [], env = {} } = {}) {
      await workspace.write(files);
      const options = { env: { ...playwrightEnv(workspace), ...env } };
      const { exitCode, stdout, stderr } = await workspace.run(playwrightCli, ['test', ...args], options);
      const report = workspace.file('report.json');
      const tests = report.exists() ? resultsIn(JSON.parse(fs.readFileSync(report.path, 'utf8'))) : [];
      const byTitle = Object.fromEntries(tests.map((entry) => [entry.title, entry]));
      return { exitCode, output: stripAnsi(stdout + stderr), tests, byTitle };
    },
    async launch(files, args = []) {
      await workspace.write(files);
      return workspace.launch(playwrightCli, ['test', ...args], { env: playwrightEnv(workspace) });
    },
    leftovers() {
      const runs = path.join(workspace.projectDir, '.e2e-runs');
      return fs.existsSync(runs) ? fs.readdirSync(runs) : [];
    },
  };
}

/** `inner` runs Playwright on a tiny project in the workspace, and reads its report. */
export const test = base.extend({ inner: async ({ workspace }, use) => use(await innerProject(workspace)) });

/**
 * One such run for all tests of the `describe` around the call, which look at their parts of it by title. What it
 * returns has the run's result, `workspace` and `leftovers`, once a test has begun.
 */
export function sharedRun(files, options) {
  const run = {};
  let scenario;
  base.describe.configure({ mode: 'default' });
  base.beforeAll(async () => {
    const { workspace } = (scenario = await Scenario.open({ name: 'shared-run', rootDir: repo }));
    const { leftovers, ...inner } = await innerProject(workspace);
    Object.assign(run, await inner.run(files, options), { workspace, leftovers });
  });
  base.afterAll(() => scenario && endScenario(scenario, { status: 'passed' }));
  return run;
}
