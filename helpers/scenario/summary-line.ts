import type { Access } from '../model/access.js';
import { type Budget, describeBudget } from '../tokens/budget.js';
import type { Tokens } from '../tokens/meter.js';
import { isLimit } from '../wait/wait.js';

interface Summary {
  name: string;
  provider: string;
  status: string;
  /** 0 or `undefined` for none. */
  timeoutMs: number | undefined;
  budget: Budget;
  tokens?: Tokens;
  access: Access;
}

export const DIRECT_NOTE = 'direct login: bypasses the gateway, budgeted afterwards from usage files';

/** The one line that a test on a provider prints when it is over. */
export function summaryLine({ name, provider, status, timeoutMs, budget, tokens, access }: Summary): string {
  const facts = [
    status,
    `timeout ${timeoutMs && isLimit(timeoutMs) ? `${timeoutMs / 1000}s` : 'none'}`,
    `budget ${describeBudget(budget)}`,
    `tokens ${tokens?.totalTokens ?? 0} (${tokens?.usageSource ?? 'none'})`,
  ];
  const line = `${name} [${provider}]: ${facts.join(', ')}`;
  if (access.kind !== 'skip' && access.kind !== 'direct') return line;
  return `${line}; ${access.kind === 'skip' ? access.reason : DIRECT_NOTE}`;
}
