import type { Codec, Recalled, Store, StoredAnswer } from '../../protocols/codec.js';
import type { ModelRequest, Protocol } from '../../protocols/conversation.js';
import type { JsonObject } from '../../text/json.js';
import type { Sent } from './exchange.js';
import { payloadsOf, readWire } from './wire.js';

/**
 * The answers that went through one gateway, in the protocols whose servers store them. It is kept in every mode, so
 * that a request which refers to earlier ones reads as its whole conversation.
 */
export class StoredAnswers {
  readonly #stores = new Map<Protocol, Store>();
  /** Read only when they are needed, since a client may go on before an answer's connection has closed. */
  #unread: { store: Store; request: ModelRequest; sent: Sent }[] = [];

  /** `request` has its secrets. */
  follow(codec: Codec, request: ModelRequest, tap: () => Sent): void {
    const store = this.#storeOf(codec);
    if (store?.keeps(request.body)) this.#unread.push({ store, request, sent: tap() });
  }

  recall(codec: Codec, body: JsonObject): Recalled {
    return this.#upToDate(codec)?.recall(body) ?? { body };
  }

  serve(codec: Codec, method: string, url: URL): StoredAnswer | undefined {
    return this.#upToDate(codec)?.serve(method, url);
  }

  #upToDate(codec: Codec): Store | undefined {
    for (const { store, request, sent } of this.#unread) store.add(request, payloadsOf(readWire(sent.text)));
    this.#unread = this.#unread.filter(({ sent }) => !sent.isOver);
    return this.#storeOf(codec);
  }

  #storeOf({ protocol, stored }: Codec): Store | undefined {
    if (stored && !this.#stores.has(protocol)) this.#stores.set(protocol, stored.open());
    return this.#stores.get(protocol);
  }
}
