// Makes docs/check.svg: runs `fleetwright check` on a small plugin with one fault, and draws the terminal.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

const cli = createRequire(import.meta.url).resolve('@playwright/test/cli');
const dir = path.resolve('test-results/check-picture');
const text = JSON.stringify;

// Outside the checkout, so that the picture shows no path of this machine.
const temp = fs.mkdtempSync('/tmp/demo-');
const plugin = path.join(temp, 'guard');

const FROM_THE_EXAMPLE = [
  '.claude-plugin',
  'hooks/claude.json',
  'hooks/guard.mjs',
  'mcp',
  'rule.mjs',
  'skills',
];
const PROMISES = 'agents: [claude, codex, copilot]\nblocks:\n  - shell: git push --force\n';

const PERSON = `import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'fleetwright';
import { screenSvg } from '../../helpers/evidence/svg.js';
import { readRunSettings } from '../../helpers/settings/settings.js';
import { builtPackage, NO_GATEWAY } from '../../tests/support/inline-project.js';

test('checks', async ({ workspace }) => {
  const env = {
    ...NO_GATEWAY,
    E2E_AGENTS_DIR: readRunSettings().agentsDir,
    PATH: ${text(path.resolve('node_modules/.bin') + path.delimiter)} + process.env.PATH,
    TMPDIR: ${text(temp)},
    MAIN: path.join(await builtPackage(), 'helpers/bin/main.js'),
    PS1: '$ ',
  };
  const terminal = await workspace.launch('bash', ['--norc'], { cwd: ${text(plugin)}, env, cols: 104, rows: 23 });
  await terminal.submit('fleetwright() { node "$MAIN" "$@"; }; clear');
  await terminal.submit('fleetwright check');
  await expect(terminal).toShow(/ 1 failed[^]*show-report/, { timeout: 120_000 });
  fs.writeFileSync(${text(path.resolve('docs/check.svg'))}, screenSvg(terminal.screen.frame()));
});
`;

// The fault is that the plugin has only Claude Code's manifest. Codex takes that too, but cannot start its server.
for (const name of FROM_THE_EXAMPLE)
  fs.cpSync(path.join('subjects/guard', name), path.join(plugin, name), { recursive: true });
fs.writeFileSync(path.join(plugin, 'fleetwright.yaml'), PROMISES);

fs.mkdirSync(dir, { recursive: true });
fs.writeFileSync(`${dir}/person.spec.ts`, PERSON);
fs.writeFileSync(`${dir}/playwright.config.ts`, 'export default { timeout: 150_000 };');
const args = ['test', '-c', dir, `--tsconfig=${path.resolve('tsconfig.json')}`, '--output', `${dir}/runs`];
process.exitCode = spawnSync(process.execPath, [cli, ...args], { stdio: 'inherit' }).status ?? 1;
fs.rmSync(temp, { recursive: true });
