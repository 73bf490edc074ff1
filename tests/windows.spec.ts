// The code for Windows, as far as it runs elsewhere: on real shims, and on node-pty's class without its native part.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import net from 'node:net';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, providers, test } from 'fleetwright';
import which from 'which';
import { planCheck } from '../helpers/check/plan.js';
import { NO_TERMS } from '../helpers/check/promises/terms.js';
import { resolveCommand } from '../helpers/process/command.js';
import { processTable } from '../helpers/process/process-table.js';
import { signalIfSame } from '../helpers/process/sweep.js';
import { ProcessTree } from '../helpers/process/tree.js';
import { openPty } from '../helpers/spawn/pty.js';
import { createHome } from '../helpers/workspace/folders.js';
import { readOwner } from '../helpers/workspace/owner.js';
import { builtPackage } from './support/inline-project.js';
import { codesOf, document, writePlugin } from './support/plugins.js';
import { isAlive, node, STAY } from './support/programs.js';
import { replacing } from './support/replacing.js';

test.skip(process.platform === 'win32', 'it stands in for Windows');

const require = createRequire(import.meta.url);
const npmDir = path.resolve(fs.realpathSync(which.sync('npm')), '../..');
const resolve = (workspace, file) => resolveCommand({ file, args: ['a & b'] }, workspace.projectDir, '');

for (const name of ['npm', 'npx']) {
  test(`npm's own ${name}.cmd is stepped over`, async ({ workspace }) => {
    const shim = path.join(npmDir, `bin/${name}.cmd`);
    test.skip(!fs.existsSync(shim), 'this npm has no files for Windows');
    await workspace.write({ [`nodejs/${name}.cmd`]: fs.readFileSync(shim) });

    expect(resolve(workspace, `nodejs/${name}.cmd`)).toEqual({
      file: process.execPath,
      args: [workspace.file(`nodejs/node_modules/npm/bin/${name}-cli.js`).path, 'a & b'],
    });
  });
}

test("the shims that npm and pnpm write keep the flags of a script's #! line", async ({ workspace }) => {
  const generator = path.join(npmDir, 'node_modules/cmd-shim');
  test.skip(!fs.existsSync(generator), 'this npm has no cmd-shim of its own');
  await workspace.write({
    'tool/cli': '#!/usr/bin/env -S node --no-warnings\n',
    'tool/native.exe': 'MZ',
    // What @zkochan/cmd-shim 7.0.0, pnpm's generator, writes for that script.
    '.bin/pnpm.cmd': fs.readFileSync(new URL('samples/shims/pnpm.cmd', import.meta.url)),
  });
  const [script, native] = ['tool/cli', 'tool/native.exe'].map((name) => workspace.file(name).path);
  await require(generator)(script, workspace.file('.bin/npm').path);
  await require(generator)(native, workspace.file('.bin/native').path);

  const expected = { file: process.execPath, args: ['--no-warnings', script, 'a & b'] };
  expect(resolve(workspace, '.bin/npm.cmd')).toEqual(expected);
  expect(resolve(workspace, '.bin/pnpm.cmd')).toEqual(expected);
  expect(resolve(workspace, '.bin/native.cmd')).toEqual({ file: native, args: ['a & b'] });
});

test('a pid below 1 is neither adopted nor signalled, though Windows lists a process 0', () => {
  const signalled = [];
  const tree = new ProcessTree({});
  const idle = { pid: 0, parent: 0, group: 0, started: '1', marker: () => undefined };
  const table = { startOf: () => '1', list: () => [idle, { ...idle, pid: 4 }] };

  replacing(processTable, table, () =>
    replacing(process, { kill: (pid) => signalled.push(pid) }, () => {
      tree.adopt(0);
      tree.adoptOrphansOf(0);
      tree.signal('SIGTERM');
      tree.killNow();
      for (const pid of [0, -1]) signalIfSame({ pid, started: '1' }, 'SIGKILL');
    }),
  );

  expect(signalled).toEqual([]);
});

test('a program under ConPTY is adopted once it has a pid', async ({ workspace }) => {
  const [conin, conout] = ['in', 'out'].map((name) => path.join(readOwner(workspace.root).tempDir, name));
  execFileSync('mkfifo', [conin]);
  const input = fs.openSync(conin, 'r+');
  const output = net.createServer().listen(conout);
  const connected = once(output, 'connection');
  let program;
  const conpty = {
    startProcess: () => ({ pty: 1, fd: -1, conin, conout }),
    connect(_pty, _commandLine, _cwd, _env, _useDll, onExit) {
      // With no marker, since Windows shows none.
      program = spawn(...node(STAY), { env: {} }).on('exit', () => onExit(1));
      return { pid: program.pid };
    },
    resize() {},
  };
  const { WindowsTerminal } = require('node-pty/lib/windowsTerminal.js');
  let terminal;
  const spawnOnWindows = (...args) =>
    replacing(
      require('node-pty/lib/utils.js'),
      { loadNativeModule: () => ({ module: conpty }) },
      () => (terminal = new WindowsTerminal(...args)),
    );
  const tree = new ProcessTree({});
  const start = {
    command: { file: 'tool.exe', args: [] },
    entrance: [],
    cwd: '.',
    env: {},
    tree,
    record: { startedAt: 0 },
  };
  const seen = { output: '', exit: undefined };
  const listener = { onOutput: (text) => (seen.output += text), onExit: (exit) => (seen.exit = exit) };

  const pty = replacing(require('node-pty'), { spawn: spawnOnWindows }, () =>
    replacing(process, { platform: 'win32' }, () => openPty(start, { cols: 80, rows: 24 }, listener)),
  );
  const startedAtOnce = pty.hasStarted();
  const [screen] = await connected;
  try {
    screen.write('hello');
    await expect.poll(() => seen.output).toBe('hello');
    await tree.end();

    expect(isAlive(program.pid)).toBe(false);
    expect([startedAtOnce, pty.hasStarted()]).toEqual([false, true]);
    await expect.poll(() => seen.exit).toMatchObject({ exitCode: 1 });
    expect(() => pty.resize({ cols: 40, rows: 10 })).not.toThrow();
  } finally {
    program?.kill();
    await terminal._agent._conoutSocketWorker._worker.terminate();
    screen.destroy();
    output.close();
    fs.closeSync(input);
  }
});

test('what needs a POSIX shell is skipped with the reason', async ({ workspace }) => {
  const core = pathToFileURL(path.join(await builtPackage(), 'helpers/index.js'));
  // Providers are made when they are imported. All else needs the real platform.
  const script = `const real = process.platform;
    Object.defineProperty(process, 'platform', { value: 'win32' });
    const { tool, withScenario } = await import('${core}');
    Object.defineProperty(process, 'platform', { value: real });
    for (const provider of ['codex', 'claude'])
      for (const call of [tool.read('a'), tool.write('a', ''), tool.shell('npm test')]) {
        const script = ({ model }) => void model.when({}, { optional: true }).call(call);
        console.log(provider, await withScenario({ name: 'w', provider }, script).then(() => 'runs', String));
      }`;

  const { stdout, stderr } = await workspace.run(process.execPath, ['--input-type=module', '-e', script]);

  const skipped = expect.stringMatching(/^codex .*cannot run here.*PowerShell/);
  expect(stdout.trim().split('\n'), stderr).toEqual([
    skipped,
    skipped,
    'codex runs',
    ...Array(3).fill('claude runs'),
  ]);
});

test('check skips an agent for which it cannot read and write, and fails no row', ({ workspace }) => {
  const dir = writePlugin(workspace, { 'SKILL.md': document('kit') });
  const provider = { ...providers.codex, lacks: { files: 'it has PowerShell' } };

  const { due, settled } = planCheck(dir, NO_TERMS, [{ provider }], { isNamed: true }).agents.codex;

  expect(due).toEqual([]);
  expect(codesOf(settled[0][1]).rows).toEqual({ 'install kit': 'machine-lacks' });
});

test('the home has the folders that Windows looks for', ({ workspace }) => {
  const { homeDir } = replacing(process, { platform: 'win32' }, () =>
    createHome(workspace.file('home').path),
  );

  expect(fs.readdirSync(path.join(homeDir, 'AppData')).sort()).toEqual(['Local', 'Roaming']);
});
