// The names that the fleet and engine suites give to some variables. Where both names are set, the general one wins.

const SUITE_NAMES = new Map([
  ['E2E_VENDOR', 'E2E_PROVIDER'],
  ['E2E_RUN_WORKFLOWS', 'AGENTS_FLEET_E2E_RUN_WORKFLOWS'],
]);

/** A token cap in either spelling, for all tests or for one scenario. */
export const TOKEN_CAP = /^(AGENTS_FLEET_)?E2E_(.+_)?MAX_(TOTAL|INPUT|OUTPUT)_TOKENS$/;

/** Opts in to `@workflow` tests, whatever `E2E_RUN_WORKFLOWS` says. */
export const FEATURE_OPT_IN = 'AGENTS_FLEET_E2E_RUN_FEATURE';

/** Where `@workflow` tests run when a name of the fleet suite opted in, and no providers are listed. */
export const FLEET_WORKFLOW_PROVIDERS = ['copilot'];

/** A variable's general name, then a suite's own if it has one. */
export function spellingsOf(name: string): string[] {
  const own = TOKEN_CAP.test(name) ? `AGENTS_FLEET_${name}` : SUITE_NAMES.get(name);
  return own ? [name, own] : [name];
}
