import { stringifyExact } from '../../text/exact-json.js';
import { asObject, asObjects, asString, type JsonObject } from '../../text/json.js';
import { contentText, joinTexts } from '../codec.js';
import type { StopReason, ToolCall } from '../conversation.js';
import { type AnswerReader, cacheWrite, count, hasError, piecesAt, stopped } from './reader.js';

const PLAIN_STOPS = ['max_output_tokens', 'content_filter'];
const ENDS = ['response.completed', 'response.incomplete', 'response.done'];
const UNFINISHED = ['failed', 'cancelled', 'queued', 'in_progress'];

/** The response as it last stood. */
export function responseIn(payloads: JsonObject[]): JsonObject {
  const last = payloads.findLast((payload) => payload['response'] ?? payload['output']) ?? {};
  return asObject(last['response'] ?? last);
}

/** The items of an answer. Some servers send them only one by one, and not again at the end. */
export function outputIn(payloads: JsonObject[]): JsonObject[] {
  const done = payloads
    .filter(({ type }) => type === 'response.output_item.done')
    .map(({ item }) => asObject(item));
  return done.length > 0 ? done : asObjects(responseIn(payloads)['output']);
}

/** A tool in a namespace is `namespace.tool`. A built-in one, such as `apply_patch`, is named by its item's type. */
export function callIn(item: JsonObject): ToolCall {
  const type = asString(item['type']);
  const given = item['arguments'] ?? item['input'] ?? item['operation'] ?? item['action'] ?? item['actions'];
  const name = [asString(item['namespace']), asString(item['name'])].filter(Boolean).join('.');
  return {
    id: asString(item['call_id']),
    name: name || type.replace(/_call$/, ''),
    arguments: typeof given === 'string' ? given : stringifyExact(given ?? {}),
    ...(type === 'custom_tool_call' && { freeform: true }),
  };
}

/** The calls that the client must run. */
function callsIn(items: JsonObject[]): ToolCall[] {
  const answered = new Set(
    items.filter(({ type }) => asString(type).endsWith('_output')).map((item) => item['call_id']),
  );
  return items.flatMap((item): ToolCall[] => {
    const [type, id] = [asString(item['type']), asString(item['call_id'])];
    const isOwnTool = type === 'function_call' || type === 'custom_tool_call';
    const isForClient = type.endsWith('_call') && id && item['execution'] !== 'server' && !answered.has(id);
    return isOwnTool || isForClient ? [callIn(item)] : [];
  });
}

/** Reads answers of OpenAI Responses. */
export const responsesAnswers: AnswerReader = {
  decode(payloads) {
    const response = responseIn(payloads);
    // A compaction gives the user's messages back.
    const items = outputIn(payloads).filter(({ role }) => role !== 'user');
    const ofType = (type: string): JsonObject[] => items.filter((item) => item['type'] === type);
    const refusals = ofType('message')
      .flatMap((item) => asObjects(item['content']))
      .map((part) => asString(part['refusal']));
    const toolCalls = callsIn(items);
    const { reason } = asObject(response['incomplete_details']);
    let stop: StopReason = toolCalls.length > 0 ? 'tool-calls' : 'end';
    if (reason || refusals.some(Boolean))
      stop = !reason || reason === 'content_filter' ? 'refusal' : 'length';
    const usage = asObject(response['usage']);
    const details = asObject(usage['input_tokens_details']);
    return {
      content: [joinTexts([...ofType('message').map((item) => contentText(item['content'])), ...refusals])],
      reasoning: joinTexts(
        ofType('reasoning').map((item) => contentText(item['summary']) || contentText(item['content'])),
      ),
      toolCalls,
      ...stopped(stop, reason, PLAIN_STOPS),
      usage: {
        input: count(usage['input_tokens']),
        output: count(usage['output_tokens']),
        cached: count(details['cached_tokens']),
        reasoning: count(asObject(usage['output_tokens_details'])['reasoning_tokens']),
        ...cacheWrite(count(details['cache_write_tokens'])),
      },
    };
  },

  isWhole(payloads) {
    const response = responseIn(payloads);
    if (hasError([...payloads, response]) || UNFINISHED.includes(asString(response['status']))) return false;
    return payloads.some(({ type, output }) => ENDS.includes(asString(type)) || Array.isArray(output));
  },

  pieces: (payloads) =>
    payloads.map((payload) => {
      const type = asString(payload['type']);
      // Each piece of audio is base64 of its own, so two cannot be joined.
      if (!type.endsWith('.delta') || type === 'response.audio.delta') return [];
      const place = Object.entries(payload).filter(([field]) => /_index$|^item_id$/.test(field));
      return piecesAt(payload, ['delta'], stringifyExact([type, place]));
    }),

  perEvent: ['obfuscation', 'sequence_number'],
};
