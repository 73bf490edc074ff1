import type { ModelRequest } from '../../protocols/conversation.js';
import type { ProviderTools } from '../../providers/tools.js';
import { hasFailed, identify } from './kind.js';

/** The advice for the first of `faults` that a text shows. */
export const adviceFor = (text: string, faults: ProviderTools['faults'] = []): string | undefined =>
  faults.find(([pattern]) => text.search(pattern) >= 0)?.[1];

/** The provider's advice, when the last calls could not do their work because the machine lacks something. */
export function machineFault(
  { messages, toolResults }: ModelRequest,
  tools: ProviderTools | undefined,
): string | undefined {
  if (!tools?.faults && !tools?.skillFaults) return undefined;
  const calls = messages.findLast(({ role }) => role === 'assistant')?.toolCalls ?? [];
  return toolResults
    .map((result) => {
      const call = calls.find(({ id }) => id === result.callId);
      const kind = (call && identify(call, tools)[0]?.kind) ?? 'other';
      return (
        (kind === 'skill' && adviceFor(result.text, tools.skillFaults)) ||
        (hasFailed(kind, result, tools) && adviceFor(result.text, tools.faults)) ||
        undefined
      );
    })
    .find(Boolean);
}
