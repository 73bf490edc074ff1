import type { Usage } from '../protocols/conversation.js';
import { type Budget, describeOverrun } from './budget.js';
import { addPrices, priceOf, type Billing } from './prices.js';
import { type DollarCap, NO_PRICE_ON_A_LOGIN, type RunBudget } from './run-budget.js';

/** Tokens sent to the model, tokens that it wrote, and their sum. */
export interface TokenCounts {
  inputTokens: number;
  outputTokens: number;
  totalTokens: number;
}

/** Who counted the tokens: the program in one of its usage files, the gateway, or nobody. */
export type UsageSource = 'e2e-result-file' | 'session-file' | 'gateway' | 'none';

const SOURCES: UsageSource[] = ['e2e-result-file', 'session-file', 'gateway', 'none'];

/** Usage, and who says so. */
export interface Report {
  usage: Usage;
  source: UsageSource;
}

/** What was spent, and who says so. */
export interface Tokens extends TokenCounts {
  usageSource: UsageSource;
}

/** What one started program has spent. */
export interface Account {
  /** Its name on the timeline. */
  program?: string;
  running: boolean;
  /** Its key to the gateway went into a config file, from which a later program may take it. */
  keyIsStored?: boolean;
  /** `undefined` until the gateway has answered it. */
  metered?: Usage;
  /** What its own usage files say, once it has ended. */
  reported?: Report;
  /** It spent or asked beyond the budget, and the test has not been told. */
  overBudget?: boolean;
  /** What the cap in dollars has against it, while the test has not been told. */
  overDollars?: string;
  /** Ends the program. */
  stop?: () => void;
  /** Called when a request of the program has failed the test. */
  onRejected?: () => void;
}

function toCounts({ input, output }: Usage): TokenCounts {
  return { inputTokens: input, outputTokens: output, totalTokens: input + output };
}

export function addUsage(usages: (Usage | undefined)[]): Usage {
  return {
    input: usages.reduce((sum, usage) => sum + (usage?.input ?? 0), 0),
    output: usages.reduce((sum, usage) => sum + (usage?.output ?? 0), 0),
  };
}

/** The caps that a test shares with the rest of its run. */
interface RunCaps {
  tokens?: RunBudget;
  dollars?: DollarCap;
}

/** Counts the tokens of one test, program by program. */
export class Meter {
  readonly #accounts: Account[] = [];
  readonly #branches: Meter[] = [];
  /** Each is priced by itself, since a long request may have a higher rate. */
  readonly #calls: { billing: Billing; usage: Usage }[] = [];
  #wentDirect = false;
  /** The first thing that the cap in dollars had against one of its calls. */
  #overDollars: string | undefined;

  constructor(
    private readonly budget: Budget,
    private readonly run: RunCaps = {},
    private readonly parent?: Meter,
  ) {
    if (parent) parent.#branches.push(this);
  }

  /** A meter for one agent of a team, or one trial. It counts towards this one, and shares its budget. */
  branch(): Meter {
    return new Meter(this.budget, this.run, this);
  }

  /** The whole test, as the budget sees it. The source is the one that accounts for most of it. */
  get spent(): Tokens {
    const held = (this.parent ?? this).#withBranches().map(heldTo);
    const totalOf = (source: UsageSource): number =>
      toCounts(addUsage(held.map((report) => (report.source === source ? report.usage : undefined))))
        .totalTokens;
    const sources = SOURCES.filter((source) => held.some((report) => report.source === source));
    const usageSource = sources.sort((a, b) => totalOf(b) - totalOf(a))[0] ?? 'none';
    return { ...toCounts(addUsage(held.map((report) => report.usage))), usageSource };
  }

  /** The whole test, as the gateway counted it. */
  get metered(): TokenCounts {
    return toCounts(addUsage(this.#withBranches().map((account) => account.metered)));
  }

  /** What the whole test's calls cost in dollars. `undefined` when one of them has no known price. */
  get cost(): number | undefined {
    if (this.wentDirect) return undefined;
    const calls = [this, ...this.#branches].flatMap((meter) => meter.#calls);
    return addPrices(calls.map((call) => priceOf(call.billing, call.usage)));
  }

  /** Whether a program has run on a login, past the gateway. */
  get wentDirect(): boolean {
    return [this, ...this.#branches].some((meter) => meter.#wentDirect);
  }

  /** Whether a real model has answered in this test. */
  get isPaid(): boolean {
    return [this, ...this.#branches].some(
      (meter) => meter.#wentDirect || meter.#calls.some(({ billing }) => billing.baseUrl),
    );
  }

  /** Why the test may spend no more. */
  get overrun(): string | undefined {
    return this.#overrun() ?? [this, ...this.#branches].map((meter) => meter.#overDollars).find(Boolean);
  }

  open(stop?: () => void): Account {
    const account = { running: true, stop };
    this.#accounts.push(account);
    return account;
  }

  charge(account: Account, usage: Usage, billing: Billing): void {
    account.metered = addUsage([account.metered, usage]);
    if (usage.input + usage.output > 0) this.#calls.push({ billing, usage });
    this.run.tokens?.spend(usage.input + usage.output);
    if (billing.baseUrl) account.overDollars = this.run.dollars?.spend(billing, usage) ?? account.overDollars;
    this.#overDollars ??= account.overDollars;
    if (this.#overrun()) account.overBudget = true;
  }

  /** Why this account's request must be refused, once a cap is passed. */
  refusal(account: Account, billing: Billing): string | undefined {
    const overrun = this.#overrun();
    if (overrun) account.overBudget = true;
    const overDollars = billing.baseUrl && this.run.dollars?.refusal(billing);
    if (overDollars) account.overDollars = overDollars;
    this.#overDollars ??= account.overDollars;
    return overrun ?? overDollars;
  }

  /** A program that spent nothing is not blamed for a cap that another one passed. */
  close(account: Account, reported: Report | undefined): { tokens: Tokens; overrun: string | undefined } {
    Object.assign(account, { running: false, reported });
    // What went past the gateway is known only now.
    this.run.tokens?.spend(
      toCounts(heldTo(account).usage).totalTokens - toCounts(addUsage([account.metered])).totalTokens,
    );
    const { usage, source } = reported ?? heldTo(account);
    const tokens = { ...toCounts(usage), usageSource: source };
    const overrun = account.overBudget || tokens.totalTokens > 0 ? this.#overrun() : undefined;
    const { overDollars } = account;
    Object.assign(account, { overBudget: false, overDollars: undefined });
    return { tokens, overrun: overrun ?? overDollars };
  }

  /** An overrun that no program's end has reported, as when the test sent requests itself. */
  untoldOverrun(): string | undefined {
    const overrun = this.#accounts.some((account) => account.overBudget) ? this.#overrun() : undefined;
    return overrun ?? this.#accounts.find((account) => account.overDollars)?.overDollars;
  }

  /** Told of a program that will go past the gateway. Returns why it may not start. */
  goDirect(): string | undefined {
    const refusal = this.#overrun() ?? (this.run.dollars && NO_PRICE_ON_A_LOGIN);
    this.#wentDirect ||= !refusal;
    return refusal;
  }

  #withBranches(): Account[] {
    return [this, ...this.#branches].flatMap((meter) => meter.#accounts);
  }

  #overrun(): string | undefined {
    const own = this.budget.length > 0 ? describeOverrun(this.budget, this.spent) : undefined;
    return own ?? this.run.tokens?.overrun();
  }
}

/** A program that under-reports is held to the gateway's count. */
function heldTo({ metered, reported }: Account): Report {
  if (!metered) return reported ?? { usage: { input: 0, output: 0 }, source: 'none' };
  if (!reported) return { usage: metered, source: 'gateway' };
  const { input, output } = reported.usage;
  if (input >= metered.input && output >= metered.output) return reported;
  const usage = { input: Math.max(input, metered.input), output: Math.max(output, metered.output) };
  return { usage, source: 'gateway' };
}
