// The earlier names of variables. They keep working, and the current name wins where both are set.

const RENAMED = new Map([
  ['E2E_VENDOR', 'E2E_PROVIDER'],
  ['E2E_RUN_WORKFLOWS', 'AGENTS_FLEET_E2E_RUN_WORKFLOWS'],
  ['E2E_PROVIDERS', 'AGENTS_FLEET_E2E_PROVIDERS'],
  ['E2E_USAGE_FILE', 'AGENTS_FLEET_USAGE_FILE'],
]);

/** A token cap in either spelling, for all tests or for one scenario. */
export const TOKEN_CAP = /^(AGENTS_FLEET_)?E2E_(.+_)?MAX_(TOTAL|INPUT|OUTPUT)_TOKENS$/;

/** Opts in to `@workflow` tests, whatever `E2E_RUN_WORKFLOWS` says. */
export const FEATURE_OPT_IN = 'AGENTS_FLEET_E2E_RUN_FEATURE';

/** Where `@workflow` tests run when an earlier name opted in, and no providers are listed. */
export const EARLIER_WORKFLOW_PROVIDERS = ['copilot'];

/** A variable's current name, then its earlier one if it has one. */
export function spellingsOf(name: string): string[] {
  const earlier = TOKEN_CAP.test(name) ? `AGENTS_FLEET_${name}` : RENAMED.get(name);
  return earlier ? [name, earlier] : [name];
}
