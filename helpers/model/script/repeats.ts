// Some CLIs take no answer of text as the end, and ask again until the model calls a certain tool.
import type { ModelCall } from '../../protocols/conversation.js';
import type { Timeline } from '../../timeline/timeline.js';
import type { Exchange } from '../gateway/exchange.js';

/** More than a stop hook or a retry would ask for. */
const MOST_REPEATS = 50;

function goesOnFrom(earlier: ModelCall, { request, startedAt }: ModelCall): boolean {
  if (!request || !earlier.request || earlier.reply?.toolCalls.length !== 0) return false;
  if ((earlier.firstByteAt ?? Infinity) > startedAt) return false;
  return earlier.request.user === request.user || earlier.request.messages.length < request.messages.length;
}

/**
 * How many answers of text in a row an agent has got before this call, since its last prompt. Other programs may have
 * prompts that the test does not see.
 */
function repeatsBefore(call: ModelCall, { calls, programs }: Timeline): number {
  const promptedAt = programs.find(({ name }) => name === call.program)?.prompts?.at(-1)?.time ?? Infinity;
  let later = call;
  let repeats = 0;
  for (let index = calls.lastIndexOf(call) - 1; repeats < MOST_REPEATS; index--) {
    const earlier = calls[index];
    if (!earlier || earlier.startedAt < promptedAt) break;
    if (earlier.program !== call.program || earlier.side) continue;
    if (!goesOnFrom(earlier, later)) break;
    later = earlier;
    repeats++;
  }
  return repeats;
}

const FINISH =
  'If it ends only when the model calls a certain tool, give that call as `tools.finish` in its provider.';

/** For a request that no rule matches. */
export function askedAgain({ call, timeline }: Exchange): string | undefined {
  if (repeatsBefore(call, timeline) === 0) return undefined;
  return `${call.program} asks again after an answer of text, with no new prompt. ${FINISH}`;
}

/** Why an agent will never finish, if this request shows that. */
export function endlessAsking({ call, timeline }: Exchange): string | undefined {
  if (repeatsBefore(call, timeline) < MOST_REPEATS) return undefined;
  return [
    `${call.program} has got ${MOST_REPEATS} answers of text in a row, and asks again with no new prompt.`,
    FINISH,
    'If a stop hook is meant to keep it going, end the rule with .forever().',
  ].join('\n');
}
