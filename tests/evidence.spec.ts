import fs from 'node:fs';
import { expect } from 'fleetwright';
import { attachEvidence } from '../fixtures/report/attachments.js';
import { applyConnection } from '../helpers/providers/connection.js';
import { Scenario } from '../helpers/scenario/scenario.js';
import { diffSince } from '../helpers/workspace/diff.js';
import { EMPTY_TREE } from '../helpers/workspace/git.js';
import { readOwner, writeOwner } from '../helpers/workspace/owner.js';
import { spec, test } from './support/inline-project.js';
import { errorOf, takeDoubts } from './support/programs.js';

const MEGABYTE = 2 ** 20;

const diffOf = (workspace, limit, base = EMPTY_TREE) =>
  diffSince(base, workspace.projectDir, { PATH: process.env.PATH, TMPDIR: workspace.artifactsDir }, limit);

test('a huge file is named and not read, and a large one comes after the small ones', async ({
  model,
  workspace,
}) => {
  await workspace.write({ 'a.log': 'line\n'.repeat(MEGABYTE / 4), 'b [huge].img': '', 'z.txt': 'small\n' });
  fs.truncateSync(workspace.file('b [huge].img').path, 100_000 * MEGABYTE);

  const diff = await workspace.diff();

  expect(diff.match(/^(diff --git \S+|\[fleetwright: .* is left out)/gm)).toEqual([
    'diff --git a/z.txt',
    'diff --git a/a.log',
    '[fleetwright: b [huge].img is left out',
  ]);
  expect(takeDoubts(model)).toEqual([expect.stringContaining('lacks some of the changes')]);
});

test('a diff over the limit is cut at a line, and a small change of a large file is kept', async ({
  workspace,
}) => {
  const big = 'line\n'.repeat(MEGABYTE / 4);
  await workspace.write({ 'big.txt': big, 'rewritten.txt': 'old\n'.repeat(500) });
  const base = await workspace.commit('before');
  await workspace.write({ 'big.txt': `${big}more\n` });
  const small = await diffOf(workspace, 1000, base);
  await workspace.write({ 'rewritten.txt': 'new\n'.repeat(500) });

  expect(small).toMatch(/\n\+more\n$/);
  expect(await diffOf(workspace, 1000, base)).toMatch(/\n-old\n\[fleetwright: the diff is cut here.*\n$/);
});

test('the diff says what git could not read, and never turns to the repository above', async ({
  model,
  workspace,
}) => {
  await workspace.write({ pipe: 'was a file\n' });
  await workspace.commit('before');
  await workspace.run('sh', ['-c', 'rm pipe; mkfifo pipe other; git init -q nested; echo new > a.txt']);
  const [diff, again] = await Promise.all([workspace.diff(), workspace.diff()]);
  await workspace.write({ 'inner/a.txt': '' });

  expect(diff).toMatch(
    /\+new\n.*changes may be missing.*nested.*\n.*pipe is left out: it is not a regular file/,
  );
  expect(again).toBe(diff);
  expect(takeDoubts(model)).toHaveLength(2);
  const inner = { projectDir: workspace.file('inner').path, artifactsDir: workspace.artifactsDir };
  expect((await errorOf(diffOf(inner))).message).toContain('not a git repository');
});

test('a FIFO or a device in place of a file that we read blocks nothing', async ({ workspace }) => {
  const { root, homeDir } = workspace;
  await workspace.run('sh', ['-c', 'mkfifo ~/a.json; rm ../.owner.json; mkfifo ../.owner.json']);

  applyConnection({ files: { 'a.json': { a: 1 } } }, homeDir);
  expect(readOwner(root)).toBeUndefined();
  writeOwner({ root, tempDir: 'x' });
  expect(readOwner(root).tempDir).toBe('x');
  for (const command of [
    'mkfifo "$E2E_USAGE_FILE"',
    'ln -s /dev/zero "$E2E_USAGE_FILE"',
    'mkdir "$FLEET_HOME/sessions"; mkfifo "$FLEET_HOME/sessions/a.json"',
  ]) {
    expect((await errorOf(workspace.run('sh', ['-c', command]))).message).toContain('is not a regular file');
  }
});

test('an attachment that cannot be made or written loses no other', async ({ workspace }) => {
  const scenario = await Scenario.open({ name: 'full', rootDir: workspace.projectDir });
  await scenario.workspace.run('sh', [
    '-c',
    'cd "$E2E_ARTIFACTS_DIR"; echo kept > a.log; mkfifo pipe; echo said',
  ]);
  await scenario.stop();
  scenario.timeline.programs[0].stderr.text = () => {
    throw new Error('too long');
  };
  const attachments = [];
  const outputPath = (name) => {
    // Every write to it fails as on a full disk.
    fs.symlinkSync('/dev/full', workspace.file(name).path);
    return workspace.file(name).path;
  };

  await attachEvidence(scenario, { attachments, outputPath }).finally(() => scenario.remove());

  expect(Object.fromEntries(attachments.map(({ name, body }) => [name, String(body)]))).toEqual({
    transcript: expect.stringContaining('\nsaid\n'),
    stdout: 'said\n',
    'artifacts/a.log': 'kept\n',
    'files left out': 'stderr: too long\nartifacts/pipe: not a regular file',
  });
});

test("a deleted workspace gives notes, and the test's own error stays the only one", async ({ inner }) => {
  const { tests } = await inner.run({
    'a.spec.js': spec(`test.use({ keepOnFailure: true });
      test('deletes', async ({ workspace }) => {
        await workspace.run('sh', ['-c', 'echo last words; rm -rf "$TMPDIR" "$(dirname "$PWD")"']);
        throw new Error('the first cause');
      });`),
  });

  expect(tests[0].attempts[0].errors).toHaveLength(1);
  expect(tests[0].error).toContain('the first cause');
  expect(tests[0].attachments).toMatchObject({
    stdout: 'last words\n',
    'git diff': expect.stringContaining('No diff: the project folder has been deleted'),
    'files left out': expect.stringContaining('artifacts: the folder has been deleted'),
  });
});

const INTERRUPTIONS = {
  'in the body': { body: 'await pressed();', status: 'interrupted', error: '' },
  'in the teardown of a test that has failed': {
    // The teardown goes on only once Playwright has given up on it, and has come to the next fixture.
    body: `_scenario.timeline.beforeEnd.push(() => pressed().then(() => timers.setImmediate()));
      throw new Error('the first cause');`,
    status: 'failed',
    error: 'the first cause',
  },
};

for (const [when, { body, status, error }] of Object.entries(INTERRUPTIONS)) {
  test(`Control+C ${when} keeps the evidence`, async ({ inner, workspace }) => {
    const terminal = await inner.launch({
      'a.spec.js': spec(`import fs from 'node:fs';
        import timers from 'node:timers/promises';
        let release;
        const pressed = () => new Promise((resolve) => { release = resolve; fs.writeFileSync('waiting', ''); });
        const outlived = test.extend({ next: [async ({}, use) => { await use(); release(); }, { auto: true }] });
        outlived('is interrupted', async ({ workspace, _scenario }) => {
          await workspace.run('sh', ['-c', 'echo changed | tee a.txt "$E2E_ARTIFACTS_DIR/a.log"']);
          ${body}
        });`),
    });
    await expect(workspace.file('waiting')).toExist({ timeout: 40_000 });

    await terminal.press('Control+C');

    await expect(terminal).toHaveExited();
    const [result] = JSON.parse(workspace.file('report.json').text()).suites[0].specs[0].tests[0].results;
    expect(result.status).toBe(status);
    expect(result.errors[0]?.message ?? '').toContain(error);
    expect(result.attachments.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['transcript', 'stdout', 'git diff', 'artifacts/a.log']),
    );
    expect(inner.leftovers()).toEqual([]);
  });
}
