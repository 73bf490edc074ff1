// What `fleetwright eval` settles and says before it spends.
import type { Target } from '../model/live/targets.js';
import { billingAt } from '../model/billing.js';
import { describeTarget } from '../scenario/live-notice.js';
import type { RunSettings } from '../settings/settings.js';
import { describeDollars, NO_SELLER, priceOf, type Billing } from '../tokens/prices.js';

const DEFAULT_CAP_USD = 5;

/** The runs that one agent is to make on a live model. */
export interface Spender {
  agent: string;
  runs: number;
  target: Target;
}

const billingOf = ({ target }: Spender): Billing =>
  billingAt(target, target.protocols[0] ?? 'openai-chat', target.model ?? '');

/** `undefined` where only tokens can be counted, and the user has capped those. It throws where no cap would hold. */
function dollarCap(spenders: Spender[], { runCap, runCapUsd }: RunSettings): number | undefined {
  const unpriced = spenders
    .map(billingOf)
    .find((billing) => priceOf(billing, { input: 1, output: 1 }) === undefined);
  if (!unpriced) return runCapUsd ?? DEFAULT_CAP_USD;
  if (runCap !== undefined && runCapUsd === undefined) return undefined;
  throw new Error(
    `No price is known for the model "${unpriced.model}", so a cap of ${describeDollars(runCapUsd ?? DEFAULT_CAP_USD)} cannot be kept. Nothing was spent. Set E2E_MODEL to a model with a price, or set E2E_RUN_MAX_TOKENS and no E2E_RUN_MAX_USD.`,
  );
}

/** Gives the variable that holds the cap, and a line for each agent. */
export function planSpending(
  spenders: Spender[],
  settings: RunSettings,
): { variables: Record<string, string>; lines: string[] } {
  const cap = dollarCap(spenders, settings);
  const caps = [
    ...(cap === undefined ? [] : [`${describeDollars(cap)} (E2E_RUN_MAX_USD)`]),
    ...(settings.runCap === undefined ? [] : [`${settings.runCap} tokens (E2E_RUN_MAX_TOKENS)`]),
  ];
  const lines = spenders.map((spender) => {
    const runs = `${spender.runs} run${spender.runs === 1 ? '' : 's'}`;
    const upstream = describeTarget(spender.target, settings);
    return billingOf(spender).seller === NO_SELLER
      ? `${spender.agent} uses ${upstream}: ${runs}, for nothing`
      : `${spender.agent} spends on ${upstream}: ${runs}, and the whole command stops at ${caps.join(' or ')}`;
  });
  return { variables: cap === undefined ? {} : { E2E_RUN_MAX_USD: cap.toFixed(12) }, lines };
}
