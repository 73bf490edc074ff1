// From a turn of the script to what is sent.
import { randomBytes } from 'node:crypto';
import { distinct } from '../../text/json.js';
import type { ModelRequest, Reply, ToolCall } from '../../protocols/conversation.js';
import type { NamedCall } from '../../providers/tools.js';
import { estimateRequestTokens, estimateTokens } from '../../tokens/estimate.js';
import type { ScriptedCall, ToolContext } from '../tools/tool.js';
import type { Turn } from './turn.js';

const isOffered = ({ name }: NamedCall, { tools }: ModelRequest): boolean =>
  tools.length === 0 || tools.includes(name);

/** The calls that a model would have to make before those of this turn. */
export function preparationsFor(
  { calls = [] }: Turn,
  context: ToolContext,
  request: ModelRequest,
): NamedCall[] {
  const tools = context.provider?.tools;
  const needed = calls.flatMap((scripted) => {
    const call = scripted.spell(context, request);
    const isAtHand = isOffered(call, request) || tools?.reach?.(call, request);
    return (isAtHand ? call.first : tools?.search?.(call, request)) ?? [];
  });
  return distinct(needed);
}

function resolve(scripted: ScriptedCall, context: ToolContext, request: ModelRequest): Omit<ToolCall, 'id'> {
  const spelled = scripted.spell(context, request);
  const reached = isOffered(spelled, request) ? spelled : context.provider?.tools?.reach?.(spelled, request);
  if (!reached && !scripted.mayBeUnoffered) {
    throw new Error(
      `it calls the tool ${spelled.name}, and the request offers only: ${request.tools.join(', ')}. To do that on purpose, add .anyway() to the call`,
    );
  }
  const { name, input, text } = reached ?? spelled;
  const isFreeform = text !== undefined && !spelled.isMalformed;
  return { name, arguments: text ?? JSON.stringify(input), ...(isFreeform && { freeform: true }) };
}

export function toReply(
  turn: Turn,
  context: ToolContext,
  request: ModelRequest,
  body: Buffer,
  idPrefix = 'call_',
): Reply {
  const content = [turn.text ?? []].flat().filter((part) => part !== '');
  const toolCalls = (turn.calls ?? []).map((call) => ({
    id: `${idPrefix}${randomBytes(8).toString('hex')}`,
    ...resolve(call, context, request),
  }));
  const written = [...content, ...toolCalls.map((call) => call.arguments)].filter(
    (part) => typeof part === 'string',
  );
  return {
    content,
    toolCalls,
    reasoning: turn.reasoning ?? '',
    stop: turn.stop ?? (toolCalls.length > 0 ? 'tool-calls' : 'end'),
    usage: {
      input: estimateRequestTokens(body),
      output: estimateTokens(written.join('').length) * (request.choices ?? 1),
      ...turn.usage,
    },
  };
}
