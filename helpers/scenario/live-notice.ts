// Says what a run is about to spend on, before it does.
import type { Access } from '../model/access.js';
import type { Target } from '../model/live/targets.js';
import { proxyFor } from '../settings/proxy.js';
import { claim, runFile } from '../settings/run-folder.js';
import type { RunSettings } from '../settings/settings.js';
import { vendorOf } from '../settings/vendors.js';
import { shortHash } from '../text/hash.js';
import { type Budget, describeBudget } from '../tokens/budget.js';
import { describeDollars } from '../tokens/prices.js';

const OWN_MODEL = 'that the program picks';

/** The line for a project that spends real tokens. `budget` is that of a test that sets none of its own. */
export function liveNotice(
  project: string | undefined,
  access: Access,
  budget: Budget,
  settings: RunSettings,
): string | undefined {
  const upstreams = upstreamsOf(access, settings);
  if (upstreams.length === 0) return undefined;
  const caps = [
    `token budget per test ${describeBudget(budget)}`,
    `E2E_RUN_MAX_TOKENS ${settings.runCap ?? 'unlimited'}`,
    ...(settings.runCapUsd === undefined ? [] : [`E2E_RUN_MAX_USD ${describeDollars(settings.runCapUsd)}`]),
  ];
  return `fleetwright: ${project ? `[${project}] ` : ''}spends on ${upstreams.join(', or ')}; ${caps.join(', ')}`;
}

function upstreamsOf(access: Access, settings: RunSettings): string[] {
  if (access.kind === 'direct') return [`your login, model ${access.model ?? OWN_MODEL}`];
  return access.kind === 'live' ? access.targets.map((target) => describeTarget(target, settings)) : [];
}

/** An address is shown by its origin, since the rest may hold a password. */
export function describeTarget(
  { protocols, baseUrl, model, server }: Target,
  { runnerEnv }: RunSettings,
): string {
  const url = new URL(baseUrl);
  const proxy = proxyFor(url, runnerEnv);
  const vendor = server ?? vendorOf(protocols[0] ?? 'openai-chat');
  const way = proxy ? ` through ${proxy.origin}` : '';
  return `${vendor} at ${url.origin}${way}, model ${model ?? `${OWN_MODEL} (E2E_MODEL is not set)`}`;
}

/** Of all the workers of a run, the first that has this line prints it. */
export function printOnce(line: string): void {
  if (claim(runFile(`notice-${shortHash(line, 16)}`))) console.warn(line);
}
