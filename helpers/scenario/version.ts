import os from 'node:os';
import type { RunResult } from '../launch/result.js';
import { type Installed, startOf } from '../providers/installed.js';
import type { Provider } from '../providers/provider.js';
import type { RunSettings } from '../settings/settings.js';
import { endScenario } from './ending.js';
import { Scenario } from './scenario.js';

/** The first start of a CLI may unpack it. */
const TIMEOUT_MS = 60_000;

/**
 * Runs a CLI outside any test. It gets a workspace of its own, so it writes nothing to the real home, and a proxy that
 * lets nothing through.
 */
export async function runAside(
  provider: Provider,
  installed: Installed,
  args: string[],
  settings: RunSettings,
): Promise<RunResult> {
  const scenario = await Scenario.open({
    name: 'fleetwright-version',
    sandbox: false,
    settings: { ...settings, keepArtifacts: false, runsDir: os.tmpdir() },
  });
  try {
    return await scenario.home.launcher().run(
      {
        call: { method: 'version', args: [] },
        ...startOf(installed, args),
        connect: (endpoint) => provider.connect({ ...endpoint, cacheDir: endpoint.tempDir }),
      },
      { timeoutMs: TIMEOUT_MS, env: { HTTPS_PROXY: scenario.model.url } },
    );
  } finally {
    await endScenario(scenario, { status: 'passed', strict: false });
  }
}

/** The first line of `--version`. It throws when the CLI does not start. */
export async function askVersion(
  provider: Provider,
  installed: Installed,
  settings: RunSettings,
): Promise<string> {
  const { exitCode, stdout, stderr } = await runAside(provider, installed, ['--version'], settings);
  const said = stdout.trim() || stderr.trim();
  if (exitCode !== 0) throw new Error(`${installed.file} --version exited with code ${exitCode}: ${said}`);
  return said.split('\n', 1).join().trim();
}

const asked = new Map<string, Promise<string | undefined>>();

/** A CLI that is in no npm package is asked once in a process, if its provider says that it would answer. */
export async function versionOf(
  provider: Provider,
  installed: Installed,
  settings: RunSettings,
): Promise<string | undefined> {
  const { file, version } = installed;
  if (version ?? !provider.cli?.npm) return version;
  const answer =
    asked.get(file) ??
    askVersion(provider, installed, settings).then(
      (said) => /\d+\.\d+\.\d+(-[\w.]*\w)?/.exec(said)?.[0],
      () => undefined,
    );
  asked.set(file, answer);
  return answer;
}
