import { spellingsOf } from '../settings/suite-names.js';
import type { RunSettings } from '../settings/settings.js';
import { variablePart } from '../settings/variables.js';
import type { Tokens } from './meter.js';

/** The most tokens that one test may spend. What is left out is unlimited. */
export interface TokenBudget {
  total?: number;
  input?: number;
  output?: number;
}

const KINDS = ['total', 'input', 'output'] as const;

/** One limit on a test's tokens. */
export interface Cap {
  kind: keyof TokenBudget;
  tokens: number;
  /** The variable or option that set it. */
  origin: string;
}

/** The caps in force for one test. */
export type Budget = Cap[];

interface BudgetRequest {
  /** What the scenario is called, the most specific name first. */
  names: string[];
  provider: string | undefined;
  tokenBudget: TokenBudget | undefined;
}

/** A variable that names the scenario wins. Otherwise the lower of the global variable and the option does. */
export function resolveBudget(
  { names, provider, tokenBudget = {} }: BudgetRequest,
  settings: RunSettings,
): Budget {
  checkOption(tokenBudget);
  const scopes = [...(provider ? names.map((name) => `${name}-${provider}`) : []), ...names];

  return KINDS.flatMap((kind) => {
    const capOf = (origin: string, tokens = settings.tokenCaps.get(origin)): Cap[] =>
      tokens === undefined ? [] : [{ kind, tokens, origin }];
    const capIn = (scope: string): Cap[] =>
      spellingsOf(`E2E_${scope}MAX_${kind.toUpperCase()}_TOKENS`)
        .flatMap((variable) => capOf(variable))
        .slice(0, 1);
    const named = scopes.flatMap((scope) => capIn(`${variablePart(scope)}_`));
    const general = [...capIn(''), ...capOf(`tokenBudget.${kind}`, tokenBudget[kind])];
    return [...named, ...general.sort((a, b) => a.tokens - b.tokens)].slice(0, 1);
  });
}

function checkOption(tokenBudget: TokenBudget): void {
  const isValid = ([kind, tokens]: [string, unknown]): boolean =>
    KINDS.some((known) => known === kind) &&
    (tokens === undefined || (Number.isInteger(tokens) && Number(tokens) >= 0));
  if (typeof tokenBudget === 'object' && Object.entries(tokenBudget).every(isValid)) return;
  throw new TypeError(
    `tokenBudget is ${JSON.stringify(tokenBudget)}. Give whole numbers for any of total, input and output, such as { total: 50_000 }.`,
  );
}

export function describeBudget(budget: Budget): string {
  return budget.map(({ kind, tokens }) => `${tokens} ${kind}`).join(' / ') || 'unlimited';
}

/** The failure's message, when `spent` is over a cap. Reaching a cap exactly is within it. */
export function describeOverrun(budget: Budget, spent: Tokens): string | undefined {
  const cap = budget.find(({ kind, tokens }) => spent[`${kind}Tokens`] > tokens);
  if (!cap) return undefined;
  return (
    `token-budget-exceeded: the test used ${spent[`${cap.kind}Tokens`]} ${cap.kind} tokens and its cap is ${cap.tokens} ` +
    `(usage source: ${spent.usageSource}). Spend less, or raise ${cap.origin}.`
  );
}
