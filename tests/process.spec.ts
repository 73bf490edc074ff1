import { spawn } from 'node:child_process';
import { expect } from 'fleetwright';
import { signalIfSame } from '../helpers/process/sweep.js';
import { Scenario } from '../helpers/scenario/scenario.js';
import { config, sharedRun, spec, test } from './support/inline-project.js';
import { errorOf, isAlive, node, STAY } from './support/programs.js';

test('a non-zero exit is a result, and arguments meet no shell', async ({ workspace }) => {
  const code = 'process.stdin.pipe(process.stdout); console.error(process.argv[1]); process.exitCode = 3';

  const result = await workspace.run(process.execPath, ['-e', code, '$HOME; `id` *'], { input: '日本語' });

  expect(result).toMatchObject({ exitCode: 3, signal: null, stdout: '日本語', stderr: '$HOME; `id` *\n' });
  expect(result.testDir).toBe(workspace.projectDir);
  expect(result.tokens).toEqual({ inputTokens: 0, outputTokens: 0, totalTokens: 0, usageSource: 'none' });
});

test('a signal gives no exit code', async ({ workspace }) => {
  const result = await workspace.run(...node('process.kill(process.pid, "SIGKILL")'));

  expect(result).toMatchObject({ exitCode: null, signal: 'SIGKILL' });
});

test('a timeout kills the program and carries its output', async ({ workspace }) => {
  const error = await errorOf(
    workspace.run('sh', ['-c', 'trap "" TERM; echo $$; exec cat /dev/zero >/dev/null'], { timeoutMs: 1000 }),
  );

  expect(error).toMatchObject({
    code: 'timeout',
    message: expect.stringMatching(/timed out after 1000 ms[\s\S]*stdout so far:\n {2}\d+/),
  });
  expect(isAlive(Number(error.stdout))).toBe(false);
});

test('what cannot start says why', async ({ workspace }) => {
  await workspace.write({ plain: 'x' });

  await expect(workspace.run('no-such-tool')).rejects.toThrow('Command not found: no-such-tool');
  await expect(workspace.launch('no-such-tool')).rejects.toThrow('Command not found: no-such-tool');
  await expect(workspace.run('git status')).rejects.toThrow('No shell is used');
  await expect(workspace.run('./plain')).rejects.toThrow('not executable');
  await expect(workspace.run('git', [], { cwd: 'nowhere' })).rejects.toThrow('(cwd) does not exist');
});

test('run resolves with all output while a grandchild holds stdout', async ({ workspace }) => {
  const result = await workspace.run('sh', ['-c', 'tail -f /dev/null & seq 100000']);

  expect(result.stdout.endsWith('99999\n100000\n')).toBe(true);
});

const ESCAPES = {
  detached: `{ detached: true, stdio: 'ignore' }`,
  'left with an empty environment': `{ env: {}, stdio: 'ignore' }`,
};

for (const [how, options] of Object.entries(ESCAPES)) {
  test(`the end of a test ends an orphan that ignores SIGTERM and ${how}`, async ({ workspace }) => {
    const scenario = await Scenario.open({ name: 'orphan', rootDir: workspace.projectDir });
    const stubborn = JSON.stringify(`process.on('SIGTERM', () => {}); ${STAY}`);
    const parent = `const c = child_process.spawn(process.execPath, ['-e', ${stubborn}], ${options}); c.unref(); console.log(String(c.pid))`;
    const pid = Number((await scenario.workspace.run(...node(parent))).stdout);
    const neighbour = await workspace.launch(...node(STAY));
    expect(isAlive(pid)).toBe(true);

    await scenario.stop();
    await scenario.remove();

    expect(isAlive(pid)).toBe(false);
    await expect(neighbour).not.toHaveExited();
  });
}

test('a pid with another start time is not signalled', async () => {
  const stranger = spawn(...node(STAY));
  const ended = new Promise((resolve) => stranger.once('exit', (_code, signal) => resolve(signal)));

  signalIfSame({ pid: stranger.pid, started: 'another time' }, 'SIGKILL');
  stranger.kill('SIGTERM');

  expect(await ended).toBe('SIGTERM');
});

/** A test that leaves a detached process, notes its pid in a file of its own name, and then does `ending`. */
const leaving = (title, ending) => `test('${title}', async ({ workspace }) => {
  const code = "const c = child_process.spawn('tail', ['-f', '/dev/null'], { detached: true, stdio: 'ignore' }); c.unref(); console.log(String(c.pid))";
  process.getBuiltinModule('fs').writeFileSync('${title}', (await workspace.run('node', ['-e', code])).stdout);
  ${ending}
});`;

test('Control+C in mid-test leaves nothing', async ({ inner, workspace }) => {
  const terminal = await inner.launch({ 'a.spec.js': spec(leaving('pid', 'await new Promise(() => {});')) });
  await expect(workspace.file('pid')).toHaveContent(/\d+\n/, { timeout: 40_000 });

  await terminal.press('Control+C');

  await expect(terminal).toHaveExited();
  expect(isAlive(Number(workspace.file('pid').text()))).toBe(false);
  expect(inner.leftovers()).toEqual([]);
});

test.describe(() => {
  const run = sharedRun({
    'dist/cli.js': 'console.log(process.argv.slice(2).join(" "))',
    'playwright.config.js': config(
      `projects: providerProjects(['claude']), use: { program: { command: 'node', args: ['dist/cli.js'], providerFlag: '--provider' } }`,
    ),
    'a.spec.js': spec(`
      test('built', async ({ cli }) => expect((await cli.run(['-p'])).stdout).toBe('--provider claude -p\\n'));
      test.describe(() => {
        test.use({ program: { command: 'node', args: ['dist/other.js'] } });
        test('unbuilt', ({ cli }) => cli.run([]));
      });
      ${leaving('killed', `process.kill(process.pid, 'SIGKILL');`)}
      ${leaving('exits', 'process.exit(1);')}
      ${leaving('late', `test.setTimeout(1); await workspace.run('tail', ['-f', '/dev/null']);`)}`),
  });
  const isLeft = (title) => isAlive(Number(run.workspace.file(title).text()));
  const workspacesOf = (title) => run.leftovers().filter((name) => name.includes(title));

  test('a timed-out test leaves nothing', () => {
    expect(run.byTitle.late.status).toBe('timedOut');
    expect(run.byTitle.late.annotations).not.toHaveProperty('warning');
    expect(isLeft('late')).toBe(false);
    expect(run.leftovers()).toEqual(workspacesOf('killed'));
  });

  test('the watchdog ends what a killed worker left', async () => {
    expect(run.byTitle.killed.error).toContain('SIGKILL');
    await expect.poll(() => isLeft('killed')).toBe(false);
  });

  test('a worker that exits in mid-test leaves no workspace', async () => {
    expect(run.leftovers()).toEqual(workspacesOf('killed'));
    await expect.poll(() => isLeft('exits')).toBe(false);
  });

  test('program paths start at the config, and an unbuilt one says so', () => {
    expect(run.byTitle.built.status).toBe('passed');
    expect(run.byTitle.unbuilt.error).toMatch(/not built: .*dist\/other\.js does not exist\. Build it first/);
  });
});
