import { stringifyExact } from '../../text/exact-json.js';
import { asObject, asObjects, asString, type JsonObject } from '../../text/json.js';
import { joinTexts } from '../codec.js';
import type { StopReason, Usage } from '../conversation.js';
import { type AnswerReader, cacheWrite, count, hasError, type Piece, piecesAt, stopped } from './reader.js';

const PLAIN_STOPS: Record<string, StopReason> = {
  end_turn: 'end',
  tool_use: 'tool-calls',
  max_tokens: 'length',
  refusal: 'refusal',
};
const STOPS: Record<string, StopReason> = {
  ...PLAIN_STOPS,
  model_context_window_exceeded: 'length',
  server_timeout: 'length',
  schema_enforcement_failed: 'length',
};

const GROWING = ['text', 'thinking', 'partial_json'];

function piecesOf({ type, index, delta }: JsonObject): Piece[] {
  return type === 'content_block_delta' ? piecesAt(asObject(delta), GROWING, String(count(index))) : [];
}

/** The counts at the top leave out the iterations that compact or advise, so the list counts where there is one. */
function usageOf(usage: JsonObject): Usage {
  const iterations = asObjects(usage['iterations']);
  const sum = (field: string): number =>
    Math.max(
      count(usage[field]),
      iterations.reduce((total, iteration) => total + count(iteration[field]), 0),
    );
  const [cached, written] = [sum('cache_read_input_tokens'), sum('cache_creation_input_tokens')];
  return {
    input: sum('input_tokens') + written + cached,
    output: sum('output_tokens'),
    cached,
    ...cacheWrite(written),
  };
}

/** Reads answers of Anthropic Messages. */
export const anthropicAnswers: AnswerReader = {
  decode(payloads) {
    const usage: JsonObject = {};
    const opening: JsonObject[] = [];
    const streamed = new Map<number, JsonObject>();
    let reason: unknown;
    for (const payload of payloads) {
      const { type, index, delta } = payload;
      if (type === 'content_block_start')
        streamed.set(count(index), { ...asObject(payload['content_block']) });
      const block = streamed.get(count(index)) ?? {};
      for (const { holder, field } of piecesOf(payload))
        block[field] = asString(block[field]) + asString(holder[field]);

      const part = asObject(type === 'message_delta' ? delta : (payload['message'] ?? payload));
      opening.push(...asObjects(part['content']));
      reason = part['stop_reason'] ?? reason;
      // Counts in a stream are totals so far, and a later event may leave some out.
      for (const [name, total] of Object.entries(asObject(payload['usage'] ?? part['usage'])))
        usage[name] = total ?? usage[name];
    }

    const content = [...opening, ...streamed.values()];
    return {
      content: [content.map((block) => asString(block['text'])).join('')],
      reasoning: joinTexts(content.map((block) => asString(block['thinking']))),
      toolCalls: content
        .filter((block) => block['type'] === 'tool_use')
        .map(({ id, name, input = {}, partial_json }) => ({
          id: asString(id),
          name: asString(name),
          arguments: asString(partial_json) || stringifyExact(input),
        })),
      ...stopped(STOPS[asString(reason)] ?? 'end', reason, Object.keys(PLAIN_STOPS)),
      usage: usageOf(usage),
    };
  },

  isWhole: (payloads) =>
    !hasError(payloads) &&
    payloads.some(({ type, content }) => type === 'message_stop' || Array.isArray(content)),

  pieces: (payloads) => payloads.map(piecesOf),
  perEvent: [],
};
