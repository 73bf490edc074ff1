import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { askConfig, CONFIG_FIX } from '../child-run/config-question.js';
import { BUILT_IN_PROVIDERS } from '../providers/registry.js';
import { endScenario } from '../scenario/ending.js';
import { Scenario } from '../scenario/scenario.js';
import { defaultSettings, readRunSettings, type RunSettings } from '../settings/settings.js';
import { diagnose, type Diagnosis, projectChecks } from './project-checks.js';
import { configsIn } from '../init/projects.js';

const LEAST = { node: '20.19', playwright: '1.56' };
const COMMAND_TIMEOUT_MS = 30_000;

function versionAtLeast(version: string, least: string): string {
  if (version.localeCompare(least, 'en', { numeric: true }) < 0)
    throw new Error(`${version} is older than ${least}`);
  return version;
}

/** Checks what the tests of a config need, and with none, every built-in provider. It calls no model. */
export async function doctor(rootDir: string, config = configsIn(rootDir)[0]): Promise<Diagnosis[]> {
  const variables = await diagnose(
    'environment variables',
    'Correct that variable, or unset it.',
    () => `E2E_LLM is ${readRunSettings().mode}`,
  );
  const settings = variables.status === 'ok' ? readRunSettings() : defaultSettings();
  const checks = [
    await diagnose('Node', `Install Node ${LEAST.node} or later.`, () =>
      versionAtLeast(process.versions.node, LEAST.node),
    ),
    await diagnose('Playwright', 'Run `npm install -D @playwright/test@latest`.', () => {
      const load = createRequire(path.join(rootDir, 'package.json'));
      const { version } = load('@playwright/test/package.json') as { version: string };
      return versionAtLeast(version, LEAST.playwright);
    }),
    variables,
  ];
  const canLoad = checks.every(({ status }) => status === 'ok');

  const scenario = await Scenario.open({
    name: 'fleetwright-doctor',
    rootDir,
    settings: { ...settings, sandbox: false, keepArtifacts: false, runsDir: os.tmpdir() },
  });
  const { workspace } = scenario;
  try {
    checks.push(
      await diagnose(
        'pty',
        // On Alpine its install script keeps a prebuilt file that cannot load.
        'Run `npm rebuild node-pty` with npm_config_build_from_source=true, its install script allowed and a C++ compiler at hand.',
        async () => {
          const terminal = await workspace.launch(process.execPath, ['-p', '"tty " + process.stdout.isTTY']);
          await terminal.waitFor('tty true');
          return 'a program gets a terminal';
        },
      ),
      await diagnose('git', 'Install git, and put it on PATH.', async () => {
        const { exitCode, stdout, stderr } = await workspace.run('git', ['--version'], {
          timeoutMs: COMMAND_TIMEOUT_MS,
        });
        if (exitCode !== 0) throw new Error(stderr);
        return stdout.trim();
      }),
    );
  } finally {
    await endScenario(scenario, { status: 'passed' });
  }
  const builtIn = BUILT_IN_PROVIDERS.map((provider) => ({ provider }));
  if (!config) checks.push(...(await projectChecks(builtIn, rootDir, settings)));
  else if (canLoad) checks.push(...(await configChecks(config, settings)));
  return scenario.timeline.secrets.maskAll(checks);
}

export function describeChecks(checks: Diagnosis[]): string {
  const width = Math.max(...checks.map(({ name }) => name.length));
  return checks
    .map(
      ({ name, status, detail, fix }) =>
        `${status.padEnd(7)}  ${name.padEnd(width)}  ${detail}${fix ? `\n${' '.repeat(width + 11)}Fix: ${fix}` : ''}`,
    )
    .join('\n');
}

async function configChecks(config: string, { runnerEnv }: RunSettings): Promise<Diagnosis[]> {
  const told = await askConfig<Diagnosis[]>(config, {}, runnerEnv);
  if ('failure' in told) return [{ name: 'config', status: 'error', detail: told.failure, fix: CONFIG_FIX }];
  return [{ name: 'config', status: 'ok', detail: path.basename(config) }, ...told.answer];
}
