import os from 'node:os';
import { type Installed, startOf } from '../providers/installed.js';
import type { Provider } from '../providers/provider.js';
import type { RunSettings } from '../settings/settings.js';
import { endScenario } from './ending.js';
import { Scenario } from './scenario.js';

/** The first start of a CLI may unpack it. */
const TIMEOUT_MS = 60_000;

/**
 * The first line of `--version`. It throws when the CLI does not start. The CLI gets a workspace of its own, so it
 * writes nothing to the real home, and a proxy that lets nothing through.
 */
export async function askVersion(
  provider: Provider,
  installed: Installed,
  settings: RunSettings,
): Promise<string> {
  const scenario = await Scenario.open({
    name: 'fleetwright-version',
    sandbox: false,
    settings: { ...settings, keepArtifacts: false, runsDir: os.tmpdir() },
  });
  try {
    const { exitCode, stdout, stderr } = await scenario.home.launcher().run(
      {
        call: { method: 'version', args: [] },
        ...startOf(installed, ['--version']),
        connect: (endpoint) => provider.connect({ ...endpoint, cacheDir: endpoint.tempDir }),
      },
      { timeoutMs: TIMEOUT_MS, env: { HTTPS_PROXY: scenario.model.url } },
    );
    const said = stdout.trim() || stderr.trim();
    if (exitCode !== 0) throw new Error(`${installed.file} --version exited with code ${exitCode}: ${said}`);
    return said.split('\n', 1).join().trim();
  } finally {
    await endScenario(scenario, { status: 'passed', strict: false });
  }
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
