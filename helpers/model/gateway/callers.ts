import { randomBytes } from 'node:crypto';
import type { ModelRequest } from '../../protocols/conversation.js';
import type { RealModel } from '../../providers/connection.js';
import type { Provider } from '../../providers/provider.js';
import type { Account, Meter } from '../../tokens/meter.js';
import type { Billing } from '../../tokens/prices.js';
import type { Backend, Exchange } from './exchange.js';

/** What serves the requests of some programs. */
export interface Party {
  provider: Provider | undefined;
  billingOf: (exchange: Exchange) => Billing;
  backend: Backend;
  meter: Meter;
  /** Its requests are about the conversation, as a judge's are, and no part of it. */
  isAside?: boolean;
  realModel: RealModel;
}

/** Who sent a request. */
export interface Caller extends Party {
  account: Account;
}

/** Issues the keys of one gateway, and tells from a request's key whose it is. */
export class Callers {
  /** Ends every key, since Claude Code remembers a key by its last 20 characters. */
  readonly #keyEnding = randomBytes(12).toString('hex');
  readonly #callers = new Map<string, Caller>();
  readonly #own: Caller;
  /** For the requests that the test sends itself. */
  readonly ownKey: string;
  /** A request that it accepts gets no answer, and its program is ended. Nothing is spent on it. */
  endsAt: ((request: ModelRequest) => boolean) | undefined;

  constructor(party: Party) {
    const account = Object.assign(party.meter.open(), { running: false });
    this.#own = { ...party, account };
    this.ownKey = this.admit(party, account);
  }

  /** Gives a program its key, or takes on the one that it got elsewhere. */
  admit(party: Party, account: Account, key = `fw-${this.#callers.size}-${this.#keyEnding}`): string {
    this.#callers.set(key, { ...party, account });
    return key;
  }

  /**
   * A request counts for the program that was started last and still runs when its key is not ours, or is one
   * that an ended program left in a file.
   */
  identify(keys: string[]): { caller: Caller; hasIssuedKey: boolean } {
    const holder = keys.map((key) => this.#callers.get(key)).find(Boolean);
    const isLeftOver = holder?.account.keyIsStored && !holder.account.running;
    if (holder && !isLeftOver) return { caller: holder, hasIssuedKey: true };
    const latest = [...this.#callers.values()].findLast(({ account }) => account.running);
    return { caller: latest ?? holder ?? this.#own, hasIssuedKey: !!holder };
  }
}
