import type { Backend, Exchange } from './exchange.js';
import { type OtherRequest, turnAwayUnknown } from './other-request.js';

/** Stands behind the gateway when the mode asks for a model that it cannot reach. The script must not answer then. */
export class NoModel implements Backend {
  #wasNeeded = false;

  constructor(private readonly reason: string) {}

  /** Whether a request needed a model. */
  get wasNeeded(): boolean {
    return this.#wasNeeded;
  }

  async serve(exchange: Exchange, request: OtherRequest): Promise<void> {
    if (request.kind === 'unknown' && !exchange.call.hasIssuedKey) return turnAwayUnknown(exchange, request);
    await this.answer(exchange);
  }

  answer(exchange: Exchange): Promise<void> {
    this.#wasNeeded = true;
    exchange.reject(
      'no model stands behind the gateway',
      `A request reached the gateway, and no model can answer it: ${this.reason}`,
    );
    return Promise.resolve();
  }
}
