// What `check` and `eval` leave, and say, when they cannot do all that they were asked.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { expect } from 'fleetwright';
import fs from 'fs-extra';
import { withScratch } from '../helpers/child-run/scratch.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { test as base } from './support/evals.js';
import { builtPackage, CODE_CACHE } from './support/inline-project.js';
import { cloud } from './support/live.js';
import { isAlive } from './support/programs.js';

const SKILL = {
  'kit/SKILL.md': '---\nname: kit\ndescription: Tidies.\n---\nTidy.\n',
  'kit/evals/triggers.json': '[{ "query": "look", "should_trigger": false }]',
};

const test = base.extend({
  /** Starts the command with a temp folder of its own. */
  start: async ({ workspace }, use) => {
    const main = path.join(await builtPackage(), 'helpers/bin/main.js');
    const temp = fs.mkdtempSync('/tmp/fw-');
    const common = {
      ...CODE_CACHE,
      PATH: process.env.PATH,
      HOME: workspace.homeDir,
      TMPDIR: temp,
      E2E_AGENTS_DIR: readRunSettings().agentsDir,
    };
    const children = [];
    await use((args, env) => {
      const child = spawn(process.execPath, [main, ...args], {
        cwd: workspace.projectDir,
        env: { ...common, ...env },
      });
      children.push(child);
      const said = { stdout: '', stderr: '' };
      for (const name of Object.keys(said)) child[name].on('data', (text) => (said[name] += text));
      const ended = once(child, 'close').then(([exitCode]) => ({ exitCode, ...said }));
      const scratches = () => fs.readdirSync(temp).filter((name) => /^fleetwright-(check|eval)-/.test(name));
      return { child, ended, scratches, temp };
    });
    for (const child of children) child.kill('SIGKILL');
    fs.removeSync(temp);
  },
  /** Starts a check, and waits until the plugin's hook hangs. */
  hanging: async ({ start, workspace }, use) => {
    const mark = workspace.file('pid');
    const hooks = {
      SessionStart: [
        { hooks: [{ type: 'command', command: `echo $$ > '${mark.path}'; exec tail -f /dev/null` }] },
      ],
    };
    await workspace.write({
      'kit/.claude-plugin/plugin.json': '{"name":"kit"}',
      'kit/hooks/hooks.json': JSON.stringify({ hooks }),
    });
    const started = start(['check', 'kit', '--agents=claude', '--json', '--no-sandbox']);
    await expect(mark).toHaveContent(/\d\n/);
    await use({ ...started, hook: Number(mark.text()) });
  },
});

test('an interrupted check says so, and judges nothing', async ({
  hanging: { child, ended, hook, scratches },
}) => {
  child.kill('SIGTERM');
  const { exitCode, stdout, stderr } = await ended;

  expect(JSON.parse(stdout)).toMatchObject({ interrupted: true, checks: [{ status: 'skipped' }] });
  expect(stderr).toContain('Interrupted by SIGTERM');
  expect([exitCode, isAlive(hook), scratches()]).toEqual([143, false, []]);
});

test(
  'a check that is killed ends its children, and leaves no folder',
  { tag: '@slow' },
  async ({ hanging: { child, hook, scratches } }) => {
    expect(scratches()).toHaveLength(1);

    child.kill('SIGKILL');

    await expect.poll(() => [isAlive(hook), scratches()]).toEqual([false, []]);
  },
);

test("clean removes a dead command's folder, and not a live one's", async ({ start, workspace }) => {
  const { ended, scratches, temp } = start(['--version']);
  await ended;
  const deadPid = Number((await workspace.run('sh', ['-c', 'echo $$'])).stdout);
  await withScratch('check', async ({ root }) => {
    const owner = fs.readJsonSync(path.join(root, '.owner.json'));
    fs.outputJsonSync(path.join(temp, 'fleetwright-check-living/.owner.json'), owner);
    fs.outputJsonSync(path.join(temp, 'fleetwright-eval-killed/.owner.json'), { ...owner, pid: deadPid });
  });

  await start(['clean']).ended;

  expect(scratches()).toEqual(['fleetwright-check-living']);
});

test('an interrupted eval judges nothing', { tag: '@slow' }, async ({ start, upstream, workspace }) => {
  await workspace.write(SKILL);
  const { model, env } = await upstream('claude');
  const gate = model.gate();
  model.when({}).say('Never sent.', { gate });
  const { child, ended } = start(
    ['eval', 'kit', '--agents=claude', '--runs=1', '--json', '--no-sandbox'],
    env,
  );
  await gate.reached();

  child.kill('SIGINT');
  const { exitCode, stdout } = await ended;

  expect(JSON.parse(stdout)).toMatchObject({ interrupted: true, cases: [{ status: 'skipped' }] });
  expect(exitCode).toBe(130);
});

test('an agent that --agents names and that is missing fails the command', async ({
  fleetwright,
  workspace,
}) => {
  await workspace.write(SKILL);

  for (const command of ['check', 'eval']) {
    const { exitCode, stderr } = await fleetwright([command, 'kit', '--agents=claude,codex@0.0.1']);
    expect([exitCode, stderr], command).toEqual([
      1,
      expect.stringContaining('Nothing could run on codex@0.0.1'),
    ]);
  }
});

test('what could not be stored is refused before the work', async ({ fleetwright, model, workspace }) => {
  await workspace.write({ ...SKILL, 'kit/evals/fleetwright-recordings': 'a file', taken: 'a file' });

  const recording = await fleetwright(['eval', 'kit', '--agents=claude'], {
    ...cloud('anthropic', model.url),
    E2E_LLM: 'record',
  });
  const report = await fleetwright(['check', 'kit', '--agents=claude', '--report=taken']);

  expect(recording.stderr).toMatch(/cannot be stored: .* is no folder.*Nothing was spent/);
  expect(report.stderr).toMatch(/^(?!.*Checking).*--report needs a folder/s);
  expect([recording.exitCode, report.exitCode, model.requests]).toEqual([2, 2, []]);
});
