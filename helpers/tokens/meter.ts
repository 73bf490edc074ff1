import type { Usage } from '../protocols/conversation.js';
import { type Budget, describeOverrun } from './budget.js';
import type { RunBudget } from './run-budget.js';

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

/** Counts the tokens of one test, program by program. */
export class Meter {
  readonly #accounts: Account[] = [];
  readonly #branches: Meter[] = [];

  constructor(
    private readonly budget: Budget,
    private readonly runBudget?: RunBudget,
    private readonly parent?: Meter,
  ) {
    if (parent) parent.#branches.push(this);
  }

  /** A meter for one agent of a team. It counts towards this one, and shares its budget. */
  branch(): Meter {
    return new Meter(this.budget, this.runBudget, this);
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

  open(stop?: () => void): Account {
    const account = { running: true, stop };
    this.#accounts.push(account);
    return account;
  }

  charge(account: Account, usage: Usage): void {
    account.metered = addUsage([account.metered, usage]);
    this.runBudget?.spend(usage.input + usage.output);
    if (this.#overrun()) account.overBudget = true;
  }

  /** Why this account's request must be refused, once a cap is passed. */
  refusal(account: Account): string | undefined {
    const overrun = this.#overrun();
    if (overrun) account.overBudget = true;
    return overrun;
  }

  /** A program that spent nothing is not blamed for a cap that another one passed. */
  close(account: Account, reported: Report | undefined): { tokens: Tokens; overrun: string | undefined } {
    Object.assign(account, { running: false, reported });
    // What went past the gateway is known only now.
    this.runBudget?.spend(
      toCounts(heldTo(account).usage).totalTokens - toCounts(addUsage([account.metered])).totalTokens,
    );
    const { usage, source } = reported ?? heldTo(account);
    const tokens = { ...toCounts(usage), usageSource: source };
    const overrun = account.overBudget || tokens.totalTokens > 0 ? this.#overrun() : undefined;
    account.overBudget = false;
    return { tokens, overrun };
  }

  /** An overrun that no program's end has reported, as when the test sent requests itself. */
  untoldOverrun(): string | undefined {
    return this.#accounts.some((account) => account.overBudget) ? this.#overrun() : undefined;
  }

  /** Why a program that goes past the gateway may not start. */
  exhausted(): string | undefined {
    return this.#overrun();
  }

  #withBranches(): Account[] {
    return [this, ...this.#branches].flatMap((meter) => meter.#accounts);
  }

  #overrun(): string | undefined {
    const own = this.budget.length > 0 ? describeOverrun(this.budget, this.spent) : undefined;
    return own ?? this.runBudget?.overrun();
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
