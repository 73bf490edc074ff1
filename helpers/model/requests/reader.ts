import type { ModelRequest } from '../../protocols/conversation.js';
import type { JsonObject } from '../../text/json.js';
import type { Secrets } from '../../text/secrets.js';
import { share } from '../../text/share.js';
import { RequestHistory } from './history.js';
import { setRealRequest } from './real-request.js';

/** Turns the bodies that reach one gateway into masked requests, behind which the real ones are kept. */
export class RequestReader {
  readonly #masked = new RequestHistory();
  readonly #real = new RequestHistory();

  constructor(private readonly secrets: Secrets) {}

  /**
   * `whole` is the body with what it refers to written out. `request` is for answering now. `kept` is equal to it, and
   * cheap to hold on to.
   */
  read(
    body: JsonObject,
    whole: JsonObject,
    parse: (body: JsonObject, whole: JsonObject) => ModelRequest,
  ): { request: ModelRequest; kept: ModelRequest } {
    const mask = (one: JsonObject): JsonObject => share(this.secrets.maskAll(one), one);
    const masked = mask(body);
    const maskedWhole = whole === body ? masked : mask(whole);
    const request = parse(masked, maskedWhole);
    const kept = this.#masked.keep(request);
    if (masked !== body || maskedWhole !== whole) {
      const real = parse(body, whole);
      setRealRequest(request, real);
      setRealRequest(kept, this.#real.keep(real));
    }
    return { request, kept };
  }
}
