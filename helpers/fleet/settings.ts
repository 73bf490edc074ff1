import { providerKeys } from '../providers/keys.js';
import { BUILT_IN_PROVIDERS } from '../providers/registry.js';
import { readRunSettings, type RunSettings } from '../settings/settings.js';
import { Variables } from '../settings/variables.js';

/** Everything that the runner's environment decides, with the settings of agents-fleet. */
export interface Settings extends RunSettings {
  /** The variable that opts in to `@workflow` tests on real tokens, when one is on. */
  workflowGate: string | undefined;
  /** The providers that run `@workflow` tests on real tokens; the built-in ones where all do. */
  workflowProviders: string[];
  /** How long a `/feature` run may take, when that is set. */
  featureTimeoutMs: number | undefined;
}

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Reads and validates the runner's variables. Throws on the first bad one, naming it and the fix. */
export function readSettings(env?: NodeJS.ProcessEnv): Settings {
  const settings = readRunSettings(env);
  const { workflows, runnerEnv, secrets } = settings;
  return {
    ...settings,
    secrets: [...new Set([...secrets, ...providerKeys(runnerEnv)])],
    workflowGate: workflows.optIn,
    workflowProviders: workflows.providers ?? BUILT_IN_PROVIDERS.map(({ name }) => name),
    featureTimeoutMs: new Variables(runnerEnv).count(
      'AGENTS_FLEET_E2E_FEATURE_TIMEOUT_MS',
      1,
      LONGEST_TIMER_MS,
    ),
  };
}
