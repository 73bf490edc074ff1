import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'fleetwright';
import { init } from '../helpers/init/init.js';
import { builtPackage, config, FROM_GIT, playwrightEnv, spec, test } from './support/inline-project.js';
import { STAY } from './support/programs.js';

test('a program has its variables, and a wrong command gets advice that fits', async ({
  _scenario,
  workspace,
}) => {
  await workspace.write({ 'cli.ts': 'const a: number = 1;' });
  const cli = _scenario.cli({ command: 'printenv', env: { A: 'own', B: 'own', TZ: undefined } });
  const advice = (command) =>
    _scenario
      .cli({ command })
      .run()
      .catch(({ message }) => message);

  expect((await cli.run(['A', 'B', 'TZ'], { env: { B: 'run' } })).stdout).toBe('own\nrun\n');
  expect(_scenario.timeline.programs[0].build).toBe('printenv');
  expect(await advice(workspace.file('cli.ts').path)).toContain('it is TypeScript. Name the built file');
  expect(await advice('node dist/cli.js')).toContain("{ command: 'node', args: [ 'dist/cli.js' ] }");
  expect(await advice('dist/cli.js chat')).toContain("{ command: 'dist/cli.js', args: [ 'chat' ] }");
  expect(await advice('./my tools/cli.js')).toContain('is not built');
});

test('the first test of init fails for a program that gives up', async ({ inner, workspace }) => {
  await workspace.write({
    'package.json': '{ "type": "module", "bin": "cli.js" }',
    'cli.js': 'console.error("fatal"); process.exit(1)',
  });
  await init(workspace.projectDir, { from: FROM_GIT });

  const { tests } = await inner.run({
    'playwright.config.js': config(`use: { program: { command: 'cli.js' } }`),
  });

  expect(tests).toMatchObject([{ status: 'failed', error: expect.stringContaining('fatal') }]);
});

test('a terminal that was left running has its coverage written', async ({ inner, workspace }) => {
  const { tests } = await inner.run(
    {
      'cli.js': `function typed() { console.log('got it'); } function never() {} process.stdin.on('data', typed); ${STAY}`,
      'playwright.config.js': config(`use: { program: { command: 'cli.js' } }`),
      'a.spec.js': spec(`test('types', async ({ cli }) => {
        const terminal = await cli.launch();
        await terminal.press('Enter');
        await expect(terminal).toShow('got it');
      });`),
    },
    { env: { NODE_V8_COVERAGE: 'coverage' } },
  );

  expect(tests[0].status).toBe('passed');
  const dir = workspace.file('coverage').path;
  const functions = fs
    .readdirSync(dir)
    .flatMap((name) => JSON.parse(fs.readFileSync(path.join(dir, name), 'utf8')).result)
    .filter(({ url }) => url.endsWith('/project/cli.js'))
    .flatMap((script) => script.functions.map(({ functionName, ranges }) => [functionName, ranges[0].count]));
  expect(Object.fromEntries(functions)).toMatchObject({ typed: 1, never: 0 });
});

test('doctor checks the program and the providers of the config, and no others', async ({
  inner,
  workspace,
}) => {
  const command = path.join(await builtPackage(), 'helpers/bin/main.js');
  const doctor = async (fields) => {
    await workspace.write({ 'playwright.config.js': config(fields), 'a.spec.js': 'throw new Error()' });
    const { exitCode, stdout } = await workspace.run(command, ['doctor', '--json'], {
      env: playwrightEnv(workspace),
    });
    const checks = JSON.parse(stdout).checks.filter(({ name }) => /config|program|CLI|auth/.test(name));
    return { exitCode, checks };
  };

  const unbuilt = await doctor(`use: { program: { command: 'dist/cli.js' } }, projects: providerProjects([
    'codex', defineProvider({ name: 'own', protocol: 'anthropic', connect: () => ({ env: {} }) })])`);
  const broken = await doctor(`projects: providerProjects(['codx'])`);

  expect(unbuilt.exitCode).toBe(1);
  expect(unbuilt.checks).toMatchObject([
    { name: 'config', status: 'ok' },
    { name: 'program', status: 'error', fix: expect.stringContaining('Build it first') },
    { name: 'codex CLI' },
    { name: 'codex auth' },
    { name: 'own auth' },
  ]);
  expect(broken.checks).toMatchObject([{ status: 'error', detail: expect.stringContaining('"codx"') }]);
  expect(inner.leftovers()).toEqual([]);
});

test('an interrupted doctor ends there, and does not blame the config', async ({ inner, workspace }) => {
  await workspace.write({
    'playwright.config.js': `process.kill(process.ppid, 'SIGINT'); await new Promise(() => { ${STAY} });`,
  });

  const { signal, stdout } = await workspace.run(
    path.join(await builtPackage(), 'helpers/bin/main.js'),
    ['doctor'],
    {
      env: playwrightEnv(workspace),
    },
  );

  expect({ signal, stdout }).toEqual({ signal: 'SIGINT', stdout: '' });
  expect(inner.leftovers()).toEqual([]);
});
