import type { PriceOptions } from '@pydantic/genai-prices';
import { genaiPrices } from '../libraries/lazy.js';
import type { Usage } from '../protocols/conversation.js';

/** What decides the price of a call. */
export interface Billing {
  model: string;
  /** The vendor whose protocol the call is in, for a model whose name does not tell who sells it. */
  vendor: string | undefined;
  /** The upstream, when a real model answers. Only then is money spent. */
  baseUrl: string | undefined;
  /** Who sells the answer, where the address does not tell. */
  seller?: string;
}

/** What a replay must know to come to the price of the live call. */
export type Priced = Pick<Billing, 'model' | 'seller'>;

/** Stands as the seller of a model that runs on the user's own machine. */
export const NO_SELLER = 'local';

export function sellerOf({ baseUrl, seller }: Billing): string | undefined {
  return seller ?? (baseUrl && genaiPrices.findProvider({ providerApiUrl: baseUrl })?.id);
}

/** The list price in dollars. `undefined` when the table has no price by the token for the model. */
export function priceOf(billing: Billing, usage: Usage): number | undefined {
  const { model, vendor } = billing;
  if (billing.seller === NO_SELLER) return 0;
  // Some compatible servers count cached tokens beside the input, which the table refuses.
  const { output, cached = 0, cacheWrite = 0 } = usage;
  const counts = {
    input_tokens: Math.max(usage.input, cached + cacheWrite),
    output_tokens: output,
    cache_read_tokens: cached,
    cache_write_tokens: cacheWrite,
  };
  const seller = sellerOf(billing);
  const lookups: PriceOptions[] = seller ? [{ providerId: seller }] : [{}, { providerId: vendor }];
  for (const lookup of lookups) {
    const found = genaiPrices.calcPrice(counts, model.replace(/^models\//, ''), lookup);
    if (found?.model_price['input_mtok'] !== undefined) return found.total_price;
  }
  return undefined;
}

/** A sum of prices has none as soon as one of its parts has none. */
export function addPrices(prices: (number | undefined)[]): number | undefined {
  return prices.reduce(
    (sum, price) => (sum === undefined || price === undefined ? undefined : sum + price),
    0,
  );
}

/** `$1.25`, and below ten cents two digits that count, as in `$0.0042`. */
export function describeDollars(dollars: number): string {
  const digits = dollars > 0 && dollars < 0.1 ? { maximumSignificantDigits: 2 } : {};
  return dollars.toLocaleString('en-US', { style: 'currency', currency: 'USD', ...digits });
}
