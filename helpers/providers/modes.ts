// What providers have in common when they describe their permission modes.
import type { JsonObject } from '../text/json.js';
import type { StartKind } from './cli.js';

/** The same arguments headless and in a terminal. */
export function bothWays(...args: string[]): Record<StartKind, string[]> {
  return { headless: args, interactive: args };
}

/** The shell command of a hook that answers a permission question, in the format of Claude Code. */
export function printDecision(decision: JsonObject): string {
  return `echo '${JSON.stringify({ hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } })}'`;
}
