// The workflows that `init` writes, run as a runner would, and read by actionlint.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { expect } from 'fleetwright';
import fs from 'fs-extra';
import { parse } from 'yaml';
import { init } from '../helpers/init/init.js';
import { findOnPath } from '../helpers/process/command.js';
import { providers } from '../helpers/providers/registry.js';
import { readOwner } from '../helpers/workspace/owner.js';
import {
  builtPackage,
  FROM_GIT,
  playwrightCli,
  playwrightEnv,
  repo,
  test,
} from './support/inline-project.js';
import { document, MANIFEST, script } from './support/plugins.js';
import { serveInstalled } from './support/registry.js';

const SLOW = { tag: '@slow' };
const WORKFLOW = '.github/workflows/e2e.yml';
const GUARD = `if (require('fs').readFileSync(0, 'utf8').includes('--force')) process.exit(2);`;
const pluginIn = (folder) => ({
  [`${folder}/${MANIFEST}`]: '{"name":"kit"}',
  [`${folder}/skills/fern/SKILL.md`]: document('fern'),
  [`${folder}/hooks/hooks.json`]: JSON.stringify({ hooks: { PreToolUse: [script('guard')] } }),
  [`${folder}/guard.cjs`]: GUARD,
});

test(
  "the workflow's shell steps pass in a clone of a plugin with no package.json, and fail once its guard is dead",
  SLOW,
  async ({ workspace }) => {
    test.setTimeout(300_000);
    const main = path.join(await builtPackage(), 'helpers/bin/main.js');
    await workspace.write({
      ...pluginIn('plugins/kit'),
      '~/bin/sudo': '#!/bin/sh\necho "$@" >> ~/sudo.log\n',
    });
    fs.chmodSync(path.join(workspace.homeDir, 'bin/sudo'), 0o755);
    expect(await workspace.run(main, ['init', 'claude'], { cwd: 'plugins/kit' })).toMatchObject({
      exitCode: 0,
    });
    const terms = workspace.file('plugins/kit/fleetwright.yaml');
    await workspace.write({
      [terms.path]: terms.text().replace(/^# (blocks:| +- shell: git push.*)/gm, '$1'),
    });
    await workspace.commit('init');

    // Above the temp folder lies no node_modules. The cache has the pinned CLI, as after an earlier job.
    const { tempDir } = readOwner(workspace.root);
    const clone = path.join(tempDir, 'clone');
    execFileSync('git', ['clone', '-q', workspace.projectDir, clone]);
    const cached = `.cache/fleetwright/agents/claude@${providers.claude.cli.npm.tested}/node_modules/.bin/claude`;
    fs.ensureSymlinkSync(
      fs.realpathSync(path.join(repo, 'node_modules/.bin/claude')),
      path.join(workspace.homeDir, cached),
    );
    const registry = await serveInstalled(repo);
    const env = {
      PATH: [path.join(workspace.homeDir, 'bin'), path.dirname(process.execPath), '/usr/bin', '/bin'].join(
        ':',
      ),
      GITHUB_ACTIONS: 'true',
      GITHUB_STEP_SUMMARY: path.join(workspace.homeDir, 'summary.md'),
      npm_config_registry: registry.url,
    };
    const { steps } = parse(fs.readFileSync(path.join(clone, WORKFLOW), 'utf8')).jobs.e2e;
    const byDay = steps.filter((step) => step.run && step.if !== "github.event_name == 'schedule'");
    const run = (step) =>
      workspace.run('bash', ['-e', '-c', step.run], { cwd: clone, env, timeoutMs: 200_000 });

    try {
      for (const step of byDay) {
        const { exitCode, stdout, stderr } = await run(step);
        expect(exitCode, `${step.run}\n${stdout}${stderr}`).toBe(0);
      }
    } finally {
      registry.close();
    }

    await expect(workspace.file('~/summary.md')).toHaveContent(/blocks shell git push --force \| ok \|/);
    await expect(workspace.file('~/sudo.log')).toHaveContent(
      /install .*bubblewrap[^]*apparmor_restrict_unprivileged_userns=0/,
    );
    expect(execFileSync('git', ['ls-files', '-co'], { cwd: clone, encoding: 'utf8' })).not.toMatch(
      /package.*\.json|node_modules/,
    );
    fs.writeFileSync(path.join(clone, 'plugins/kit/guard.cjs'), GUARD.replace('exit(2)', 'exit(0)'));
    expect(await run(byDay.at(-1))).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining('::error file=plugins/kit/fleetwright.yaml'),
    });
  },
);

test('actionlint accepts each kind of workflow', async ({ workspace }) => {
  test.skip(!findOnPath('actionlint', process.env.PATH), 'actionlint is not on PATH');
  await workspace.write({
    ...pluginIn('plain'),
    ...pluginIn("odd ${{ name }}'s"),
    "odd ${{ name }}'s/package.json": '{"dependencies":{"zod":"4"}}',
    'cli/package.json': '{"bin":"cli.js","scripts":{"build":"tsc"}}',
    'cli/pnpm-lock.yaml': '',
  });
  for (const folder of ['plain', "odd ${{ name }}'s", 'cli'])
    await init(workspace.file(folder).path, {
      named: ['claude', 'codex'],
      tests: folder === 'plain',
      from: FROM_GIT,
    });

  expect(fs.readdirSync(workspace.file('.github/workflows').path)).toHaveLength(3);
  expect(await workspace.run('actionlint')).toMatchObject({ exitCode: 0, stdout: '' });
  await workspace.write({ [WORKFLOW]: workspace.file(WORKFLOW).text().replace('event_name', 'evnet_name') });
  expect(await workspace.run('actionlint')).toMatchObject({ exitCode: 1 });
});

test(
  'the first test of a plugin lies outside it, passes, and fails once a hook crashes',
  SLOW,
  async ({ inner: _linked, workspace }) => {
    await workspace.write(pluginIn('kit'));
    await init(workspace.file('kit').path, { named: ['claude'], tests: true, from: FROM_GIT });
    const run = async () =>
      (
        await workspace.run(playwrightCli, ['test', '--reporter=line'], {
          cwd: 'e2e',
          env: playwrightEnv(workspace),
        })
      ).stdout;

    expect(await run()).toContain('1 passed');
    await workspace.write({ 'kit/guard.cjs': 'throw new Error("out of order")' });
    expect(await run()).toMatch(/out of order[^]*1 failed/);
    await expect(workspace.file('e2e/tests/kit.spec.ts')).toHaveContent(/toHaveLoadedSkill\("fern"\)/);
    expect(workspace.file('kit/package.json').exists()).toBe(false);
  },
);
