import type Anthropic from '@anthropic-ai/sdk';
import { asObject, asObjects, asString, isObject, type JsonObject, parseJson } from '../text/json.js';
import {
  type Hold,
  type Message,
  message,
  type ModelRequest,
  type Reply,
  type StopReason,
  textOf,
  type ToolCall,
} from './conversation.js';
import {
  BEARER,
  type Codec,
  contentText,
  halves,
  holdsOf,
  joinTexts,
  newId,
  requiredList,
  schemaFields,
  sse,
  toolDefinition,
} from './codec.js';
import { anthropicAddress } from './addresses.js';
import { anthropicAnswers } from './answers/anthropic.js';

type Block = Anthropic.ContentBlock | Anthropic.Beta.BetaCompactionBlock;
type Answer = Omit<Anthropic.Message, 'content' | 'stop_reason' | 'stop_details'> &
  Pick<Anthropic.Beta.BetaMessage, 'stop_reason'> & {
    content: Block[];
    stop_details: Anthropic.Beta.BetaCompactionStopDetails | null;
  };

const STOP_REASONS: Record<StopReason, Anthropic.StopReason> = {
  end: 'end_turn',
  'tool-calls': 'tool_use',
  length: 'max_tokens',
  refusal: 'refusal',
};

const ERROR_TYPES: Record<number, string> = {
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  504: 'timeout_error',
  529: 'overloaded_error',
};

const SIGNATURE = 'c2NyaXB0ZWQ=';

function parseCall({ id, name, input = {} }: JsonObject): ToolCall {
  return { id: asString(id), name: asString(name), arguments: JSON.stringify(input) };
}

function parseMessage({ role, content }: JsonObject): Message {
  const blocks = (type: string): JsonObject[] => asObjects(content).filter((block) => block['type'] === type);
  return message(role === 'assistant' ? 'assistant' : 'user', {
    text: contentText(content),
    toolCalls: blocks('tool_use').map(parseCall),
    toolResults: blocks('tool_result').map((block) => ({
      callId: asString(block['tool_use_id']),
      text: contentText(block['content']),
      isError: block['is_error'] === true,
    })),
  });
}

/** The summary of an earlier compaction, which the client sends back. */
function summariesIn({ content }: JsonObject): unknown[] {
  return asObjects(content).flatMap((block) => (block['type'] === 'compaction' ? [block['content']] : []));
}

function toBlocks(reply: Reply, { compacts }: ModelRequest): Block[] {
  const text = textOf(reply);
  if (compacts) return [{ type: 'compaction', content: text, encrypted_content: null, signature: SIGNATURE }];
  const content: Block[] = [];
  if (reply.reasoning) content.push({ type: 'thinking', thinking: reply.reasoning, signature: SIGNATURE });
  if (text || reply.toolCalls.length === 0) content.push({ type: 'text', text, citations: null });
  for (const { id, name, arguments: json } of reply.toolCalls) {
    content.push({ type: 'tool_use', id, name, input: parseJson(json) ?? json, caller: { type: 'direct' } });
  }
  return content;
}

function toMessage(reply: Reply, request: ModelRequest): Answer {
  const { input, output, cached = 0, cacheWrite = 0 } = reply.usage;
  return {
    id: newId('msg'),
    type: 'message',
    role: 'assistant',
    model: request.model,
    content: toBlocks(reply, request),
    container: null,
    diagnostics: null,
    stop_reason: request.compacts ? 'compaction' : STOP_REASONS[reply.stop],
    stop_details: request.compacts ? { type: 'compaction' } : null,
    stop_sequence: null,
    usage: {
      // This protocol leaves what a cache reads and writes out of the input count.
      input_tokens: Math.max(0, input - cached - cacheWrite),
      output_tokens: output,
      cache_read_input_tokens: cached,
      cache_creation_input_tokens: cacheWrite,
      cache_creation: null,
      inference_geo: null,
      output_tokens_details: null,
      server_tool_use: null,
      service_tier: 'standard',
      speed: null,
    },
  };
}

const event = (data: Pick<Anthropic.RawMessageStreamEvent, 'type'> & JsonObject): string =>
  sse(data, data.type);

function* streamBlock(block: Block, index: number, reply: Reply): Iterable<string | Hold> {
  const start = (empty: Block): string => event({ type: 'content_block_start', index, content_block: empty });
  const delta = (
    piece: Anthropic.RawContentBlockDelta | Anthropic.Beta.BetaCompactionContentBlockDelta,
  ): string => event({ type: 'content_block_delta', index, delta: piece });

  if (block.type === 'thinking') {
    yield start({ ...block, thinking: '', signature: '' });
    yield delta({ type: 'thinking_delta', thinking: block.thinking });
    yield delta({ type: 'signature_delta', signature: block.signature });
  } else if (block.type === 'text') {
    yield start({ ...block, text: '' });
    for (const part of reply.content)
      yield typeof part === 'string' ? delta({ type: 'text_delta', text: part }) : part;
  } else if (block.type === 'tool_use') {
    yield start({ ...block, input: {} });
    const json = reply.toolCalls.find((call) => call.id === block.id)?.arguments ?? '';
    for (const piece of halves(json)) yield delta({ type: 'input_json_delta', partial_json: piece });
  } else if (block.type === 'compaction') {
    yield start({ ...block, content: null });
    yield delta({ type: 'compaction_delta', content: block.content, encrypted_content: null });
  }
  yield event({ type: 'content_block_stop', index });
}

const toModel = (id: string): Anthropic.ModelInfo => ({
  type: 'model',
  id,
  display_name: id,
  created_at: new Date(0).toISOString(),
  lifecycle: 'active',
  capabilities: null,
  deprecated_at: null,
  line: null,
  max_input_tokens: null,
  max_tokens: null,
  retires_at: null,
});

/** Anthropic Messages. */
export const anthropic: Codec = {
  protocol: 'anthropic',
  answerPath: /\/messages$/,
  countPath: /\/messages\/count_tokens$/,
  modelsPath: /\/models$/,
  modelPath: /\/models\/([^/]+)$/,
  recognises: (headers) => Boolean(headers['anthropic-version']),

  keyPlaces: [{ header: 'x-api-key' }, BEARER],
  authHeaders: (key) => ({ 'x-api-key': key }),

  forward: (_request, { baseUrl, model }) => ({
    url: anthropicAddress(baseUrl, '/v1/messages'),
    changes: model ? { model } : {},
  }),
  address: anthropicAddress,

  smallestRequest: ({ model, system, user }) => ({
    path: '/v1/messages',
    headers: { 'anthropic-version': '2023-06-01' },
    body: {
      model,
      // A model that thinks by default spends these on that too.
      max_tokens: 16_000,
      system,
      messages: [{ role: 'user', content: user }],
    } satisfies Anthropic.MessageCreateParams,
  }),

  parse(body) {
    const entries = requiredList(body, 'messages');
    const system = entries.filter((entry) => entry['role'] === 'system');
    return {
      model: asString(body['model']),
      system: joinTexts(
        [body['system'], ...system.map((entry) => entry['content']), ...entries.flatMap(summariesIn)].map(
          contentText,
        ),
      ),
      messages: entries.filter((entry) => !system.includes(entry)).map(parseMessage),
      toolDefinitions: asObjects(body['tools']).map((entry) => toolDefinition(entry, entry['input_schema'])),
      outputFields: schemaFields(asObject(asObject(body['output_config'])['format'])['schema']),
      stream: body['stream'] === true,
      ...(isObject(body['compaction']) && { compacts: true }),
    };
  },

  encode: toMessage,

  *stream(reply, request) {
    const whole = toMessage(reply, request);
    const { usage, stop_reason, stop_details, stop_sequence, container } = whole;
    const opening = { ...whole, content: [], stop_reason: null, usage: { ...usage, output_tokens: 0 } };
    yield event({ type: 'message_start', message: opening });
    if (!whole.content.some(({ type }) => type === 'text')) yield* holdsOf(reply);
    for (const [index, block] of whole.content.entries()) yield* streamBlock(block, index, reply);
    yield event({
      type: 'message_delta',
      delta: { stop_reason, stop_details, stop_sequence, container },
      usage,
    });
    yield event({ type: 'message_stop' });
  },

  ...anthropicAnswers,

  error: (status, text, code) => ({
    type: 'error',
    error: {
      type: code ?? ERROR_TYPES[status] ?? (status < 500 ? 'invalid_request_error' : 'api_error'),
      message: text,
    },
  }),

  models: (id) => ({ data: [toModel(id)], has_more: false, first_id: id, last_id: id }),
  model: toModel,

  tokenCount: (tokens) => ({ input_tokens: tokens }) satisfies Anthropic.MessageTokensCount,
};
