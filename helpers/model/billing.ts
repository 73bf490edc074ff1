import type { Protocol } from '../protocols/conversation.js';
import { isVendorsModel, vendorOf } from '../settings/vendors.js';
import { NO_SELLER, type Billing } from '../tokens/prices.js';
import type { Access } from './access.js';
import type { Exchange } from './gateway/exchange.js';
import type { Target } from './live/targets.js';

/** A call is priced by the model that answers it, which need not be the one that the program asked for. */
export function billingOf(access: Access, { codec: { protocol }, call, other, priced }: Exchange): Billing {
  // No vendor bills for a look at what it has stored.
  const targets = access.kind === 'live' && call.method !== 'GET' ? access.targets : [];
  const target = targets.find(({ protocols }) => protocols.includes(protocol));
  const model = other?.model ?? target?.model ?? call.request?.model ?? '';
  return { ...billingAt(target, protocol, model), ...priced };
}

/** A local server that is sent no key is free, unless it has a vendor's model, and so passes requests on. */
export function billingAt(target: Target | undefined, protocol: Protocol, model: string): Billing {
  const isFree = !!target && (!!target.server || (target.key === undefined && !isVendorsModel(model)));
  return {
    model,
    vendor: vendorOf(protocol),
    baseUrl: target?.baseUrl,
    ...(isFree && { seller: NO_SELLER }),
  };
}
