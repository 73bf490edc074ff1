import path from 'node:path';
import { expect, test } from 'fleetwright';
import fs from 'fs-extra';
import { parse } from 'yaml';
import { readTerms } from '../helpers/check/promises/read.js';
import { walk } from '../helpers/files/walk.js';
import { init } from '../helpers/init/init.js';
import { originIn } from '../helpers/init/origin.js';
import { unlistedAdvice } from '../helpers/init/projects.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { readOwner } from '../helpers/workspace/owner.js';
import { FROM_GIT } from './support/inline-project.js';
import { document, hook, MANIFEST, script } from './support/plugins.js';

const WORKFLOW = '.github/workflows/e2e.yml';

/** A folder in the temp folder, above which lies no node_modules. */
function folderWith(workspace, files) {
  const dir = fs.mkdtempSync(`${readOwner(workspace.root).tempDir}/init-`);
  for (const [name, text] of Object.entries(files))
    fs.outputFileSync(`${dir}/${name}`, typeof text === 'string' ? text : JSON.stringify(text));
  return dir;
}

/** Runs `init` with no CLI but those in `env`. */
async function initIn(dir, options = {}, env = {}) {
  const settings = readRunSettings({ PATH: dir, E2E_AGENTS_DIR: dir, ...env });
  return (await init(dir, { from: FROM_GIT, ...options }, settings)).join('\n');
}

async function initWith(workspace, named, env = {}, own = { 'package.json': '{}' }, program) {
  const dir = folderWith(workspace, own);
  const said = await initIn(dir, { named, program }, env);
  const files = ['playwright.config.ts', WORKFLOW, '.gitignore'];
  const [config, workflow, ignored] = files.map((name) => fs.readFileSync(`${dir}/${name}`, 'utf8'));
  return { dir, said, config, workflow, ignored };
}

test('init sets up the CLIs that are installed', async ({ workspace }) => {
  const env = { E2E_CODEX_BIN: process.execPath, E2E_QWEN_BIN: process.execPath };

  const { said, config, workflow, ignored } = await initWith(workspace, [], env);

  expect(config).toContain("providerProjects(['codex', 'qwen'])");
  expect(workflow).toMatch(/fleetwright install codex@\d\S+ qwen@\d\S+\n/);
  expect(ignored).toContain('node_modules/');
  expect(said).not.toContain('fleetwright install');
});

test('init sets up the CLIs that are named, and else Claude Code', async ({ workspace }) => {
  const { said, config } = await initWith(workspace, ['gemini'], { E2E_CODEX_BIN: process.execPath });

  expect(config).toContain("providerProjects(['gemini'])");
  expect(said).toContain('npx fleetwright install gemini');
  expect((await initWith(workspace, [])).said).toContain('npx fleetwright install claude');
  await expect(initWith(workspace, ['codx'])).rejects.toThrow('Unknown provider "codx"');
});

test('init advises no name from npm, and its config empties only a folder of its own', async ({
  workspace,
}) => {
  const { said, config } = await initWith(workspace, ['claude']);

  expect(said).toContain(`npm install -D @playwright/test ${FROM_GIT.url}\n`);
  expect(config).toContain("outputDir: 'test-results/e2e'");
});

test('a CLI that the config does not list is pointed out', async ({ workspace }) => {
  const { dir } = await initWith(workspace, ['claude']);

  expect(unlistedAdvice(['claude@2.1.300'], dir)).toEqual([]);
  expect(unlistedAdvice(['claude', 'codex@latest'], dir)).toEqual([
    "To run tests on codex, add 'codex' to providerProjects([…]) in playwright.config.ts.",
  ]);
});

const stepsOf = ({ workflow }) => parse(workflow).jobs.e2e.steps.slice(3, -1);

test("the workflow uses the project's own package manager", async ({ workspace }) => {
  const manifest = (more) => JSON.stringify({ bin: 'cli.js', scripts: { build: 'tsc' }, ...more });
  const steps = async (files) => stepsOf(await initWith(workspace, [], {}, files));
  const runs = (...commands) => commands.map((run) => ({ run }));

  expect(await steps({ 'package.json': manifest(), 'pnpm-lock.yaml': '' })).toEqual([
    { uses: 'pnpm/action-setup@v6', with: { version: 10 } },
    ...runs('pnpm install', 'pnpm run build', 'pnpm exec playwright test'),
  ]);
  expect(await steps({ 'package.json': manifest({ packageManager: 'yarn@4.9.1' }) })).toEqual(
    runs('corepack enable', 'yarn install', 'yarn run build', 'yarn playwright test'),
  );
  expect(await steps({ 'package.json': manifest({ scripts: {} }), 'package-lock.json': '{}' })).toEqual(
    runs('npm ci', 'npx playwright test'),
  );
});

test('init finds a program that is not Node, or is told of one', async ({ workspace }) => {
  const projects = [
    [
      { 'Cargo.toml': '\uFEFF[package]\r\nname = "crab"\r\n', 'src/main.rs': '' },
      ['./target/debug/crab.exe', './target/debug/crab'],
      'cargo build',
    ],
    [
      { 'go.mod': 'module example.com/me/gopher/v2\r\n', 'cmd/gopher/main.go': '' },
      ['./bin/gopher.exe', './bin/gopher'],
      'go build -o bin/ ./cmd/gopher',
    ],
    [
      { 'pyproject.toml': '[project.scripts]\nsnake = "snake:main"' },
      ['./.venv/Scripts/snake.exe', './.venv/bin/snake'],
      'python3 -m venv .venv && .venv/bin/pip install -e .',
    ],
  ];
  for (const [files, [onWindows, elsewhere], run] of projects) {
    const made = await initWith(workspace, [], {}, files);
    expect(made.config).toContain(`command: process.platform === 'win32' ? "${onWindows}" : "${elsewhere}"`);
    expect(stepsOf(made)).toContainEqual({ run });
  }
  expect((await initWith(workspace, [], {}, {}, 'tool.sh')).config).toContain('command: "./tool.sh"');
  await expect(initWith(workspace, [], {}, { 'Cargo.toml': '[package' })).rejects.toThrow(
    'Cargo.toml cannot be read',
  );
});

test('the config and the workflow are fit for GitHub', async ({ workspace }) => {
  const dir = folderWith(workspace, {
    [MANIFEST]: { name: 'kit' },
    'commands/review.md': document('review'),
  });

  await initIn(dir, { named: ['claude'], tests: true });

  const config = fs.readFileSync(
    walk(dir).find((file) => file.endsWith('playwright.config.ts')),
    'utf8',
  );
  const { on, jobs } = parse(fs.readFileSync(`${dir}/${WORKFLOW}`, 'utf8'));
  const stepWith = (text) => jobs.e2e.steps.find(({ uses, run = uses }) => run.includes(text));
  expect(config).toContain("process.env.GITHUB_ACTIONS ? 'github'");
  expect(config).toMatch(/snapshotPathTemplate: '(?!.*(platform|snapshotSuffix)).*'/);
  expect(on.push).toEqual({ branches: ['main', 'master'] });
  expect(jobs.e2e['timeout-minutes']).toBe(30);
  expect(stepWith('setup-node').with['package-manager-cache']).toBe(false);
  expect(stepWith('actions/cache').with.key).toMatch(/claude@\d/);
  expect(stepWith('fleetwright check')).not.toHaveProperty('if');
  expect(jobs.e2e.steps.slice(-3, -1)).toMatchObject([
    { name: 'Check the plugin' },
    { if: '${{ !cancelled() }}' },
  ]);
});

const PLUGIN = {
  [MANIFEST]: { name: 'kit', userConfig: { harbour: { type: 'string' }, berth: { default: 1 } } },
  'hooks/hooks.json': { hooks: { PreToolUse: [script('guard')], SessionStart: [hook('python3 x.py')] } },
  '.mcp.json': { mcpServers: { 'ti\ndes: #': { command: 'uvx' }, misspelt: { command: 'ndoe' } } },
  'commands/review.md': document('review', 'argument-hint: <ref>\n'),
};
const inFolder = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));
const filesIn = (dir) => walk(dir).map((file) => path.relative(dir, file));
const runsIn = (file) => parse(fs.readFileSync(file, 'utf8')).jobs.e2e.steps.flatMap(({ run }) => run ?? []);

test('a plugin gets one file, and its repository a workflow for the CLIs that can take it', async ({
  workspace,
}) => {
  const top = folderWith(workspace, {
    '.git/HEAD': '',
    ...inFolder('plugins/a', PLUGIN),
    ...inFolder('plugins/b c', PLUGIN),
  });
  const dir = path.join(top, 'plugins/a');
  const before = filesIn(dir);

  const said = await initIn(dir, { named: ['claude@2.1.300', 'gemini', 'codex'] });
  await initIn(dir);
  await initIn(path.join(top, 'plugins/b c'));

  expect(said).toContain('Left out: gemini');
  expect(said).toContain(`npx --package=${FROM_GIT.url} fleetwright`);
  expect(filesIn(dir).sort()).toEqual([...before, 'fleetwright.yaml'].sort());
  expect(filesIn(`${top}/.github`).sort()).toEqual([
    'fleetwright.schema.json',
    'workflows/e2e-plugins-b-c.yml',
    'workflows/e2e.yml',
  ]);
  expect(runsIn(`${top}/${WORKFLOW}`).slice(1)).toEqual([
    expect.stringMatching(
      /^npm install --prefix \S+ @playwright\/test@[\d.]+ git\+https:\/\/example.com\/fleetwright.git$/,
    ),
    expect.stringMatching(/fleetwright install claude@2.1.300 codex@[\d.]+$/),
    expect.stringMatching(/fleetwright install claude@latest codex@latest$/),
    expect.stringMatching(/fleetwright check \.\/plugins\/a --report/),
  ]);
  expect(runsIn(`${top}/.github/workflows/e2e-plugins-b-c.yml`).at(-1)).toContain("check './plugins/b c'");
  await expect(initIn(dir, { named: ['pi'] })).rejects.toThrow('pi cannot install anything');
});

test('a plugin for OpenCode 2 gets a workflow that installs that version', async ({ workspace }) => {
  const dir = folderWith(workspace, {
    '.git/HEAD': '',
    '.opencode/plugins/a.js': "export default { id: 'a', setup() {} };",
  });

  const said = await initIn(dir, { named: ['opencode'] });

  expect(said).toContain('npx fleetwright install opencode@2\n');
  expect(runsIn(`${dir}/${WORKFLOW}`).filter((run) => run.includes('fleetwright install'))).toEqual([
    expect.stringMatching(/install opencode@2\.\d+\.\d+$/),
    expect.stringMatching(/install opencode@2\.x$/),
  ]);
});

test('the first fleetwright.yaml promises nothing, and has an example for what the plugin has', async ({
  workspace,
}) => {
  const dir = folderWith(workspace, PLUGIN);
  await initIn(dir);
  const file = path.join(dir, 'fleetwright.yaml');
  const text = fs.readFileSync(file, 'utf8');

  expect(readTerms(dir)).toMatchObject({
    agents: ['claude'],
    promises: [{ name: 'needs python3' }, { name: 'needs uvx' }],
  });
  expect(fs.existsSync(path.join(dir, /\$schema=(.*)/.exec(text)[1]))).toBe(true);
  fs.writeFileSync(file, text.replace(/^# (?=[a-z]\w+:| )/gm, ''));
  const { promises, commands, config } = readTerms(dir);
  expect([...new Set(promises.map(({ kind }) => kind))]).toEqual([
    'blocks',
    'allows',
    'context',
    'mcp',
    'maxAddedTokens',
    'needs',
  ]);
  expect([...commands, ...config].map(({ name }) => name)).toEqual(['review', 'harbour']);
});

test('the workflow installs what a fleetwright.yaml that is there asks for', async ({ workspace }) => {
  const lastRuns = async (agents) => {
    const dir = folderWith(workspace, { ...PLUGIN, 'fleetwright.yaml': `agents: [${agents}]` });
    await initIn(dir);
    return runsIn(`${dir}/${WORKFLOW}`).slice(-3).join('\n');
  };

  expect(await lastRuns('codex, copilot')).toMatch(/install codex@\S+ copilot@\S+\n.*\n.* check --report/);
  expect(await lastRuns('codex@0.170.0')).toMatch(
    /install codex@0.170.0\n.*codex@latest\n.* check --agents codex /,
  );
});

test('init says that the agents are in fleetwright.yaml only if it has written them there', async ({
  workspace,
}) => {
  const said = (files) => initIn(folderWith(workspace, { ...PLUGIN, ...files }), { named: ['claude'] });

  expect(await said({})).toContain('The check runs on claude. The list is in fleetwright.yaml');
  expect(await said({ 'fleetwright.yaml': 'context: [hello]' })).toContain('The check runs on claude.\n');
});

test('a broken manifest is named, and nothing is written', async ({ workspace }) => {
  const dir = folderWith(workspace, { [MANIFEST]: '{"name": }' });

  await expect(initIn(dir, { named: ['claude'] })).rejects.toThrow('not valid JSON');

  expect(filesIn(dir)).toEqual([MANIFEST]);
});

test('a tarball that a clone would lack is put in the repository', async ({ workspace }) => {
  const file = path.join(folderWith(workspace, { 'made.tgz': 'the bytes' }), 'made.tgz');
  const dir = folderWith(workspace, { 'package.json': { devDependencies: { fleetwright: `file:${file}` } } });

  const said = await initIn(dir, { from: { file } });

  const [, kept] = /a clone lacks.*npm install -D @playwright\/test (\S+)/.exec(said);
  expect(fs.readFileSync(path.join(dir, kept), 'utf8')).toBe('the bytes');
});

test('a git URL loses its password, and gains its commit', ({ workspace }) => {
  const commit = 'a'.repeat(40);
  const dir = folderWith(workspace, {
    'package.json': { dependencies: { fleetwright: 'git+https://me:secret@example.com/f.git#main' } },
    'package-lock.json': {
      packages: { 'node_modules/fleetwright': { resolved: `git+https://example.com/f.git#${commit}` } },
    },
  });

  expect(originIn(dir)).toEqual({ url: `git+https://example.com/f.git#${commit}` });
});
