import type { JsonObject } from '../../text/json.js';

/** An HTTP error in place of an answer. */
export interface Fault {
  /** The HTTP status, from 400 to 599. */
  status: number;
  /** How many attempts fail. By default one, or all of them when no turn follows. */
  times?: number;
  /** Seconds, sent as `retry-after`. */
  retryAfter?: number;
  message?: string;
  /** The vendor's name for the error: OpenAI's `error.code`, Anthropic's `error.type`, Gemini's `error.status`. */
  code?: string;
  headers?: Record<string, string>;
  /** The whole body, in the place of the protocol's own. A string is sent as it is, and an object as JSON. */
  body?: string | JsonObject;
}

/** Clients give up on a 4xx, except for a timeout, a conflict and a rate limit. */
export function endsRetries(status: number): boolean {
  return status >= 400 && status < 500 && ![408, 409, 429].includes(status);
}
