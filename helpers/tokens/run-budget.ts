import fs from 'node:fs';
import type { Usage } from '../protocols/conversation.js';
import { runFile } from '../settings/run-folder.js';
import { describeDollars, NO_SELLER, priceOf, type Billing } from './prices.js';

/** A sum over a whole run. Every worker appends to one file, and reads all of it. */
class Ledger {
  readonly #file: string;

  constructor(name: string) {
    this.#file = runFile(name);
    this.add(0);
  }

  add(amount: number): void {
    fs.appendFileSync(this.#file, amount > 0 ? `${amount}\n` : '');
  }

  get sum(): number {
    return fs
      .readFileSync(this.#file, 'utf8')
      .split('\n')
      .reduce((sum, line) => sum + Number(line), 0);
  }
}

/** A cap on the tokens of a whole run. */
export class RunBudget {
  readonly #ledger = new Ledger('tokens');

  constructor(private readonly cap: number) {}

  spend(tokens: number): void {
    this.#ledger.add(tokens);
  }

  /** The failure's message, once the run is over its cap. */
  overrun(): string | undefined {
    const spent = this.#ledger.sum;
    if (spent <= this.cap) return undefined;
    return `token-budget-exceeded: the whole run used ${spent} total tokens and its cap is ${this.cap} (usage source: all tests so far). Run fewer tests, or raise E2E_RUN_MAX_TOKENS.`;
  }
}

const UNENFORCEABLE = 'token-budget-exceeded: E2E_RUN_MAX_USD cannot be kept';
const COUNT_TOKENS = 'cap the run with E2E_RUN_MAX_TOKENS instead.';

export const NO_PRICE_ON_A_LOGIN = `${UNENFORCEABLE} on a login, whose calls go past the gateway. Set an API key, or ${COUNT_TOKENS}`;

/** A cap on the dollars that a whole run spends on real models. */
export class DollarCap {
  readonly #ledger = new Ledger('dollars');

  constructor(private readonly cap: number) {}

  /** Why a call to a real model may not be made. */
  refusal(billing: Billing): string | undefined {
    if (billing.seller === NO_SELLER) return undefined;
    if (!billing.model)
      return `${UNENFORCEABLE} for a request that names no model. It was not sent. Leave it out, or ${COUNT_TOKENS}`;
    if (priceOf(billing, { input: 1, output: 1 }) === undefined) {
      return `${UNENFORCEABLE}, since no price is known for the model "${billing.model}". The request was not sent. Set E2E_MODEL to a model with a price, or ${COUNT_TOKENS}`;
    }
    const spent = this.#ledger.sum;
    return spent < this.cap ? undefined : this.#describe(spent);
  }

  /** Returns the failure's message when the run is now over its cap. */
  spend(billing: Billing, usage: Usage): string | undefined {
    this.#ledger.add(priceOf(billing, usage) ?? 0);
    const spent = this.#ledger.sum;
    return spent <= this.cap ? undefined : this.#describe(spent);
  }

  #describe(spent: number): string {
    return `token-budget-exceeded: the whole run has spent ${describeDollars(spent)} and its cap is ${describeDollars(this.cap)}. Run fewer tests, or raise E2E_RUN_MAX_USD.`;
  }
}
