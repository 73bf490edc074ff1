// Where a vendor's requests go, and with which key. A key goes only to the host that it belongs to.
import type { Codec } from '../../protocols/codec.js';
import { isLocal } from '../../settings/local-address.js';
import { OWN_KEY_VARIABLE, type RunSettings } from '../../settings/settings.js';
import { Variables } from '../../settings/variables.js';
import type { Vendor } from '../../settings/vendors.js';

/** An upstream's address, and its key. */
export interface Destination {
  baseUrl: string;
  /** Missing for a local server that has not been given one. */
  key: string | undefined;
  /** The key is a token for the `Authorization` header, whatever the protocol's own header is. */
  isBearer?: boolean;
}

const isSameHost = (one: string, other: string): boolean => new URL(one).origin === new URL(other).origin;

export function destinationOf(
  vendor: Vendor,
  { cloud, runnerEnv }: RunSettings,
): Destination | { missing: string } {
  const variables = new Variables(runnerEnv);
  const ownKey = variables.text(OWN_KEY_VARIABLE);
  if (cloud.baseUrl && ownKey) return { baseUrl: cloud.baseUrl, key: ownKey };

  const variable = vendor.addressVariables.find((name) => variables.text(name));
  const named = variable && variables.address(variable, variables.text(variable) ?? '');
  const otherHost = named && !isSameHost(named, vendor.baseUrl) ? named : undefined;
  const token = otherHost && vendor.tokenVariable && variables.text(vendor.tokenVariable);
  const key = token ?? vendor.keyVariables.map((name) => variables.text(name)).find(Boolean);
  const baseUrl = cloud.baseUrl ?? otherHost ?? vendor.baseUrl;

  // E2E_BASE_URL with E2E_VENDOR asks for the vendor's key to go to a remote API. A local server needs none.
  const belongsThere = otherHost ? isSameHost(otherHost, baseUrl) : !isLocal(baseUrl);
  if (key && belongsThere) return { baseUrl, key, ...(token && { isBearer: true }) };
  if (isLocal(baseUrl)) return { baseUrl, key: undefined };
  if (!key)
    return {
      missing: `${cloud.baseUrl ? `${OWN_KEY_VARIABLE} or ` : ''}${vendor.keyVariables.join(' or ')}`,
    };
  throw new Error(
    `The key beside ${variable} belongs to that host, and is not sent to the one in E2E_BASE_URL. Set ${OWN_KEY_VARIABLE}, or unset ${variable}.`,
  );
}

/** The headers that carry a destination's key. */
export function authHeaders({ key, isBearer }: Destination, codec: Codec): Record<string, string> {
  if (key === undefined) return {};
  return isBearer ? { authorization: `Bearer ${key}` } : codec.authHeaders(key);
}
