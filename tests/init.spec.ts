import path from 'node:path';
import { expect, test } from 'fleetwright';
import fs from 'fs-extra';
import { parse } from 'yaml';
import { init } from '../helpers/init/init.js';
import { unlistedAdvice } from '../helpers/init/projects.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { readOwner } from '../helpers/workspace/owner.js';
import { repo } from './support/inline-project.js';

/** Runs `init` in the temp folder, above which lies no node_modules, with no CLI but those in `env`. */
function initWith(workspace, named, env = {}, own = { 'package.json': '{}' }, program) {
  const dir = fs.mkdtempSync(`${readOwner(workspace.root).tempDir}/init-`);
  for (const [name, text] of Object.entries(own)) fs.outputFileSync(`${dir}/${name}`, text);
  const said = init(dir, named, readRunSettings({ PATH: dir, E2E_AGENTS_DIR: dir, ...env }), program);
  const files = ['playwright.config.ts', '.github/workflows/e2e.yml', '.gitignore'];
  const [config, workflow, ignored] = files.map((name) => fs.readFileSync(`${dir}/${name}`, 'utf8'));
  return { dir, said: said.join('\n'), config, workflow, ignored };
}

test('init sets up the CLIs that are installed', ({ workspace }) => {
  const env = { E2E_CODEX_BIN: process.execPath, E2E_QWEN_BIN: process.execPath };

  const { said, config, workflow, ignored } = initWith(workspace, [], env);

  expect(config).toContain("providerProjects(['codex', 'qwen'])");
  expect(workflow).toContain('fleetwright install codex qwen\n');
  expect(ignored).toContain('node_modules/');
  expect(said).not.toContain('fleetwright install');
});

test('init sets up the CLIs that are named, and else Claude Code', ({ workspace }) => {
  const { said, config } = initWith(workspace, ['gemini'], { E2E_CODEX_BIN: process.execPath });

  expect(config).toContain("providerProjects(['gemini'])");
  expect(said).toContain('npx fleetwright install gemini');
  expect(initWith(workspace, []).said).toContain('npx fleetwright install claude');
  expect(() => initWith(workspace, ['codx'])).toThrow('Unknown provider "codx"');
});

test('init advises no name from npm, and its config empties only a folder of its own', ({ workspace }) => {
  const { said, config } = initWith(workspace, ['claude']);

  expect(said).toContain(`npm install -D @playwright/test ${path.resolve(repo)}\n`);
  expect(config).toContain("outputDir: 'test-results/e2e'");
});

test('a CLI that the config does not list is pointed out', ({ workspace }) => {
  const { dir } = initWith(workspace, ['claude']);

  expect(unlistedAdvice(['claude@2.1.300'], dir)).toEqual([]);
  expect(unlistedAdvice(['claude', 'codex@latest'], dir)).toEqual([
    "To run tests on codex, add 'codex' to providerProjects([…]) in playwright.config.ts.",
  ]);
});

const stepsOf = ({ workflow }) => parse(workflow).jobs.e2e.steps.slice(2, -1);

test("the workflow uses the project's own package manager", ({ workspace }) => {
  const manifest = (more) => JSON.stringify({ bin: 'cli.js', scripts: { build: 'tsc' }, ...more });
  const steps = (files) => stepsOf(initWith(workspace, [], {}, files));
  const runs = (...commands) => commands.map((run) => ({ run }));

  expect(steps({ 'package.json': manifest(), 'pnpm-lock.yaml': '' })).toEqual([
    { uses: 'pnpm/action-setup@v6', with: { version: 10 } },
    ...runs('pnpm install', 'pnpm run build', 'pnpm exec playwright test'),
  ]);
  expect(steps({ 'package.json': manifest({ packageManager: 'yarn@4.9.1' }) })).toEqual(
    runs('corepack enable', 'yarn install', 'yarn run build', 'yarn playwright test'),
  );
  expect(steps({ 'package.json': manifest({ scripts: {} }), 'package-lock.json': '{}' })).toEqual(
    runs('npm ci', 'npx playwright test'),
  );
});

test('init finds a program that is not Node, or is told of one', ({ workspace }) => {
  const projects = [
    [
      { 'Cargo.toml': '\uFEFF[package]\r\nname = "crab"\r\n', 'src/main.rs': '' },
      './target/debug/crab',
      'cargo build',
    ],
    [
      { 'go.mod': 'module example.com/me/gopher/v2\r\n', 'cmd/gopher/main.go': '' },
      './bin/gopher',
      'go build -o bin/gopher ./cmd/gopher',
    ],
    [
      { 'pyproject.toml': '[project.scripts]\nsnake = "snake:main"' },
      './.venv/bin/snake',
      'python3 -m venv .venv && .venv/bin/pip install -e .',
    ],
  ];
  for (const [files, command, run] of projects) {
    const made = initWith(workspace, [], {}, files);
    expect(made.config).toContain(`command: "${command}"`);
    expect(stepsOf(made)).toContainEqual({ run });
  }
  expect(initWith(workspace, [], {}, {}, 'tool.sh').config).toContain('command: "./tool.sh"');
  expect(() => initWith(workspace, [], {}, { 'Cargo.toml': '[package' })).toThrow(
    'Cargo.toml cannot be read',
  );
});
