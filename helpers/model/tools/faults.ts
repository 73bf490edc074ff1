import type { ModelRequest } from '../../protocols/conversation.js';
import type { ProviderTools } from '../../providers/tools.js';
import { matches } from '../../text/pattern.js';
import { hasFailed, identify } from './kind.js';

/** The advice for the first of `faults` that a text shows. */
export const adviceFor = (text: string, faults: ProviderTools['faults'] = []): string | undefined =>
  faults.find(([pattern]) => matches(text, pattern))?.[1];

/** The provider's advice, when the last calls could not do their work because the machine lacks something. */
export function machineFault(
  { messages }: ModelRequest,
  tools: ProviderTools | undefined,
): string | undefined {
  const last = messages.findLastIndex(({ role }) => role === 'assistant');
  for (const result of messages.slice(last + 1).flatMap(({ toolResults }) => toolResults)) {
    const [ofSkill, ofAny] = [tools?.skillFaults, tools?.faults].map((faults) =>
      adviceFor(result.text, faults),
    );
    if (!ofSkill && !ofAny) continue;
    const call = messages[last]?.toolCalls.find(({ id }) => id === result.callId);
    const kind = (call && identify(call, tools)[0]?.kind) ?? 'other';
    if (ofSkill && kind === 'skill') return ofSkill;
    if (ofAny && hasFailed(kind, result, tools)) return ofAny;
  }
  return undefined;
}
