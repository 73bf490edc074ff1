import type { ModelRequest } from '../protocols/conversation.js';
import type { JsonObject } from '../text/json.js';
import type { Secrets } from '../text/secrets.js';
import { share } from '../text/share.js';
import { RequestHistory } from './history.js';
import { setRealRequest } from './real-request.js';

/** Turns the bodies that reach one gateway into masked requests, behind which the real ones are kept. */
export class RequestReader {
  readonly #masked = new RequestHistory();
  readonly #real = new RequestHistory();

  constructor(private readonly secrets: Secrets) {}

  /** `request` is for answering now. `kept` is equal to it, and cheap to hold on to. */
  read(
    body: JsonObject,
    parse: (body: JsonObject) => ModelRequest,
  ): { request: ModelRequest; kept: ModelRequest } {
    const masked = share(this.secrets.maskAll(body), body);
    const request = parse(masked);
    const kept = this.#masked.keep(request);
    if (masked !== body) {
      const real = parse(body);
      setRealRequest(request, real);
      setRealRequest(kept, this.#real.keep(real));
    }
    return { request, kept };
  }
}
