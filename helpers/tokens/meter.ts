import { randomBytes } from 'node:crypto';
import type { Usage } from '../model/conversation.js';

export interface TokenCounts {
  inputTokens: number;
  outputTokens: number;
  totalTokens: number;
}

export type UsageSource = 'e2e-result-file' | 'session-file' | 'gateway' | 'none';

export interface Tokens extends TokenCounts {
  usageSource: UsageSource;
}

/** What one started program has spent. The gateway knows the program by its key. */
export interface Account {
  key: string;
  running: boolean;
  /** `undefined` until the gateway has answered it. */
  metered?: Usage;
}

export function toCounts({ input, output }: Usage): TokenCounts {
  return { inputTokens: input, outputTokens: output, totalTokens: input + output };
}

export function addUsage(usages: (Usage | undefined)[]): Usage {
  return {
    input: usages.reduce((sum, usage) => sum + (usage?.input ?? 0), 0),
    output: usages.reduce((sum, usage) => sum + (usage?.output ?? 0), 0),
  };
}

/** Counts the tokens of one test, program by program. */
export class Meter {
  /** Ends every key of the test, since Claude Code remembers a key by its last 20 characters. */
  readonly #keyEnding = randomBytes(12).toString('hex');
  /** Takes the requests that the test makes itself. */
  readonly #own: Account = { key: `fw-0-${this.#keyEnding}`, running: false };
  readonly #accounts: Account[] = [this.#own];

  /** The whole test, as the gateway counted it. */
  get metered(): TokenCounts {
    return toCounts(addUsage(this.#accounts.map((account) => account.metered)));
  }

  open(): Account {
    const account = { key: `fw-${this.#accounts.length}-${this.#keyEnding}`, running: true };
    this.#accounts.push(account);
    return account;
  }

  /** A key that we did not issue counts for the program that was started last and still runs. */
  accountFor(key: string): Account {
    const accounts = this.#accounts;
    return (
      accounts.find((entry) => entry.key === key) ?? accounts.findLast((entry) => entry.running) ?? this.#own
    );
  }

  charge(account: Account, usage: Usage): void {
    account.metered = addUsage([account.metered, usage]);
  }

  refusal(): string | undefined {
    return undefined;
  }

  close(account: Account): Tokens {
    account.running = false;
    return { ...toCounts(addUsage([account.metered])), usageSource: account.metered ? 'gateway' : 'none' };
  }
}
