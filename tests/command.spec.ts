import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'fleetwright';
import { clean } from '../helpers/bin/clean.js';
import { describeChecks, doctor } from '../helpers/doctor/doctor.js';
import { init } from '../helpers/init/init.js';
import { resolveCommand } from '../helpers/process/command.js';
import { Scenario } from '../helpers/scenario/scenario.js';
import { readOwner } from '../helpers/workspace/owner.js';
import { builtPackage, FROM_GIT } from './support/inline-project.js';
import { isAlive, node, STAY } from './support/programs.js';

test('init overwrites nothing, and leaves another Playwright config in charge of its own tests', async ({
  workspace,
}) => {
  await workspace.write({
    'package.json': JSON.stringify({ name: '@scope/tool', bin: { helper: 'h.js', tool: 'dist/cli.js' } }),
    'playwright.config.js': '// mine',
    'e2e-cli/first.spec.ts': '// mine too',
    '.gitignore': '/test-results\r\nnode_modules',
  });

  const said = await init(workspace.projectDir, { from: FROM_GIT });
  const once = await workspace.diff();
  await init(workspace.projectDir, { from: FROM_GIT });

  expect(await workspace.diff()).toBe(once);
  expect(said.slice(-2)).toEqual([
    './dist/cli.js does not exist yet. Build it first.',
    'Next: npx playwright test -c fleetwright.config.ts',
  ]);
  await expect(workspace.file('playwright.config.js')).toHaveContent('// mine');
  await expect(workspace.file('e2e-cli/first.spec.ts')).toHaveContent('// mine too');
  await expect(workspace.file('fleetwright.config.ts')).toHaveContent(/command: "\.\/dist\/cli\.js"/);
  expect(workspace.file('.gitignore').text()).toBe(
    '/test-results\r\nnode_modules\r\n.e2e-runs/\r\nplaywright-report/\r\nblob-report/\r\n',
  );
  await expect(init(workspace.homeDir)).rejects.toThrow('There is no package.json');
});

test('doctor gives a fix for each problem', async ({ workspace }) => {
  const before = { ...process.env };
  // With this PATH and this folder, no agent CLI and no git can be found.
  Object.assign(process.env, {
    E2E_LLM: 'mokc',
    PATH: workspace.artifactsDir,
    E2E_AGENTS_DIR: workspace.artifactsDir,
  });
  const checks = await doctor(path.parse(workspace.root).root).finally(() => {
    delete process.env.E2E_LLM;
    delete process.env.E2E_AGENTS_DIR;
    Object.assign(process.env, before);
  });
  const byName = Object.fromEntries(checks.map((check) => [check.name, check]));

  expect([byName.Node.status, byName.pty.status, byName.Playwright.status]).toEqual(['ok', 'ok', 'error']);
  expect(byName['environment variables']).toMatchObject({
    status: 'error',
    detail: expect.stringContaining('E2E_LLM is "mokc"'),
  });
  expect(describeChecks([byName['codex CLI']])).toMatch(
    /^warning +codex CLI +not installed.*\n +Fix: Run `npx fleetwright install codex`/,
  );
  expect(checks.filter(({ status, fix }) => status !== 'ok' && !fix)).toEqual([]);
});

test("clean removes a dead run's workspace and processes, and nothing else", async ({ workspace }) => {
  const open = (name) => Scenario.open({ name, rootDir: workspace.projectDir });
  const [live, dead, kept] = [await open('live'), await open('dead'), await open('kept')];
  const terminal = await live.workspace.launch(...node(STAY));
  await Promise.all([dead.stop(), kept.stop()]);
  await kept.remove({ keep: true });
  const deadPid = Number((await workspace.run('sh', ['-c', 'echo $$'])).stdout);
  const owner = { ...readOwner(dead.workspace.root), pid: deadPid };
  fs.writeFileSync(path.join(dead.workspace.root, '.owner.json'), JSON.stringify(owner));
  const orphan = spawn(...node('setTimeout(() => {}, 60_000)'), {
    detached: true,
    env: { FLEETWRIGHT_OWNER: `${deadPid}-0123456789abcdef.1.` },
  });
  await workspace.write({ '.e2e-runs/notes/mine.txt': 'x' });

  const said = await clean(workspace.projectDir, false);

  expect(said).toContain(`ended process ${orphan.pid}`);
  expect([isAlive(orphan.pid), fs.existsSync(owner.tempDir), terminal.exit]).toEqual([
    false,
    false,
    undefined,
  ]);
  const left = () => fs.readdirSync(workspace.file('.e2e-runs').path).map((name) => name.split('-')[0]);
  expect(left()).toEqual(['kept', 'live', 'notes']);
  await clean(workspace.projectDir, true);
  expect(left()).toEqual(['live', 'notes']);
  await live.stop();
  await live.remove();
});

test("npm's Windows shim is stepped over, so that no shell sees the arguments", async ({ workspace }) => {
  await workspace.write({
    '.bin/tool.cmd':
      'IF EXIST "%dp0%\\node.exe" (\r\n)\r\nendLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%"  "%dp0%\\..\\tool\\cli" %*\r\n',
    '.bin/native.cmd': '"%dp0%\\..\\native\\a.exe"   %*\r\n',
    '.bin/other.bat': 'echo %1',
  });
  const resolve = (name) =>
    resolveCommand({ file: `.bin/${name}`, args: ['a & b'] }, workspace.projectDir, '');

  expect(resolve('tool.cmd')).toEqual({
    file: process.execPath,
    args: [workspace.file('tool/cli').path, 'a & b'],
  });
  expect(resolve('native.cmd')).toEqual({ file: workspace.file('native/a.exe').path, args: ['a & b'] });
  expect(() => resolve('other.bat')).toThrow('only a shell runs a batch file');
});

test('each command has its own help, and a wrong word is refused with the nearest', async ({ workspace }) => {
  const main = path.join(await builtPackage(), 'helpers/bin/main.js');
  const [help, option, command] = await Promise.all(
    [['clean', '--help'], ['check', '--agent=pi'], ['chek']].map((args) => workspace.run(main, args)),
  );

  expect([help, option, command].map(({ exitCode }) => exitCode)).toEqual([0, 2, 2]);
  expect(help.stdout).toMatch(/^Usage: fleetwright clean[^]*--kept/);
  expect(help.stdout).not.toContain('--agents');
  expect(option.stderr).toContain('Did you mean --agents?');
  expect(command.stderr).toContain('Did you mean check?');
});
