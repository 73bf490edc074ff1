import type { ModelRequest } from '../../protocols/conversation.js';

/** Kept apart from the request, so that printing or storing one cannot give a secret away. */
const realRequests = new WeakMap<ModelRequest, ModelRequest>();

export function setRealRequest(masked: ModelRequest, real: ModelRequest): void {
  realRequests.set(masked, real);
}

/** The request with its secrets, when it had any. It is for matching, and must not be shown. */
export function realRequest(request: ModelRequest): ModelRequest | undefined {
  return realRequests.get(request);
}

/** What a match is tried on: the request as the test sees it, then as it came. */
export function readingsOf(request: ModelRequest): ModelRequest[] {
  const real = realRequests.get(request);
  return real ? [request, real] : [request];
}
