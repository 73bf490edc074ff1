// A real model's programs are in the sandbox with no option set. Each decoy lies in the test's own workspace.
import fs from 'node:fs';
import path from 'node:path';
import { expect, tool } from 'fleetwright';
import { endScenario } from '../helpers/scenario/ending.js';
import { planScenario } from '../helpers/scenario/plan.js';
import { Scenario } from '../helpers/scenario/scenario.js';
import { readRunSettings } from '../helpers/settings/settings.js';
import { sandboxLack } from '../helpers/spawn/sandbox.js';
import { test as base } from './support/evals.js';
import { cloud } from './support/live.js';

const test = base.extend({
  /** Opens a scenario under these variables, whose config folder is this test's project. */
  open: async ({ workspace }, use) => {
    const scenarios = [];
    await use(async (env, options = {}) => {
      const [rootDir, settings] = [workspace.projectDir, readRunSettings({ PATH: process.env.PATH, ...env })];
      const recording = () => ({ file: path.join(rootDir, 'recording.json'), command: '' });
      const plan = await planScenario({ names: [], rootDir, recording }, settings, () => {});
      scenarios.push(await Scenario.open({ name: 'inner', rootDir, settings, ...plan, ...options }));
      return scenarios.at(-1);
    });
    for (const scenario of scenarios) await endScenario(scenario, { status: 'skipped' });
  },
});

const LIVE = cloud('openai', 'http://127.0.0.1:1');
const REPLAY = { E2E_LLM: 'replay' };
const TRIGGER = {
  'kit/SKILL.md': '---\nname: kit\ndescription: Tidies.\n---\nTidy.\n',
  'kit/evals/triggers.json': '[{ "query": "look", "should_trigger": false }]',
};

test('with no sandbox a live model is refused before it spends, and a replay runs', async ({
  open,
  fleetwright,
  model,
  workspace,
}) => {
  await workspace.write({ ...TRIGGER, 'bin/bwrap': '#!/bin/sh\nexit 1\n' });
  fs.chmodSync(workspace.file('bin/bwrap').path, 0o755);
  const none = { PATH: `${workspace.file('bin').path}:${process.env.PATH}` };

  await expect(open({ ...LIVE, ...none })).rejects.toThrow(
    /needs the sandbox.*Nothing was spent.*`sandbox: false`/,
  );
  await open({ ...LIVE, ...none }, { sandbox: false });
  await open({ ...REPLAY, ...none });
  const refused = await fleetwright(['eval', 'kit', '--agents=claude'], {
    ...cloud('anthropic', model.url),
    ...none,
  });

  expect(refused.stderr).toMatch(/needs the sandbox.*--no-sandbox/);
  expect([refused.exitCode, model.requests]).toEqual([2, []]);
});

test.describe(() => {
  test.beforeEach(() => {
    const lack = sandboxLack(process.env.PATH);
    test.skip(!!lack, `there is no sandbox, since ${lack?.reason}`);
  });

  test('only the script and `sandbox: false` leave programs unconfined', async ({ open, workspace }) => {
    const writes = async (...given) =>
      (await (await open(...given)).workspace.run('touch', [workspace.file('decoy').path])).exitCode === 0;

    for (const env of [LIVE, { ...LIVE, E2E_LLM: 'record' }, REPLAY])
      expect(await writes(env), env.E2E_LLM).toBe(false);
    expect([await writes({}), await writes(LIVE, { sandbox: false })]).toEqual([true, true]);
  });

  test("the project's .env files are hidden, unless the test shows one", async ({ open, workspace }) => {
    const files = {
      '.env': 'top',
      'api/.env.local': 'below',
      '.env.example': 'sample',
      'private/a': 'private',
    };
    await workspace.write({ ...files, '.gitignore': '.env.local', 'api/a': '' });
    const paths = Object.keys(files).map((name) => workspace.file(name).path);
    const read = async (options) => (await (await open(LIVE, options)).workspace.run('cat', paths)).stdout;

    expect(await read()).toBe('sampleprivate');
    expect(await read({ sandbox: { read: ['.env'], hide: ['private'] } })).toBe('topsample');
  });

  test('the test writes through no link that leads out of the workspace', async ({ open, workspace }) => {
    const { workspace: sealed } = await open(LIVE);
    await sealed.run('sh', ['-c', 'mkdir own; ln -s own in; ln -s "$0" out', workspace.projectDir]);

    await sealed.write({ 'in/a': '' });
    await expect(sealed.write({ 'out/a': '' })).rejects.toThrow('leads through a link to outside');

    await expect(workspace.file('a')).not.toExist();
  });

  test(
    'eval reaches only the hosts that it is given, and not the folder of the plugin',
    { tag: '@slow' },
    async ({ fleetwright, upstream, workspace }) => {
      await workspace.write(TRIGGER);
      const { model, env } = await upstream('claude');
      const { port } = new URL(model.url);
      const reach = `node -e "net.connect(${port}, '127.0.0.1').on('connect', () => process.exit(0)).on('error', () => process.exit(1))"`;
      const graders = workspace.file('kit/evals/triggers.json').path;
      model
        .when('look')
        .call(tool.shell(`cat ${graders}; ${reach} && echo open || echo shut`))
        .say('Seen.');
      const run = (...more) =>
        fleetwright(['eval', 'kit', '--agents=claude', '--runs=1', ...more], { ...env, E2E_LLM: 'cloud' });

      const results = [
        await run(),
        await run(`--allow-hosts=localhost:${port}`),
        await run('--allow-hosts=http://a/b'),
      ];

      expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 0, 2]);
      expect(results[2].stderr).toContain('--allow-hosts');
      expect(
        model.toolCalls.map(({ result }) => result.match(/No such file|should_trigger|open$|shut$/gm)),
      ).toEqual([
        ['No such file', 'shut'],
        ['No such file', 'open'],
      ]);
    },
  );
});
