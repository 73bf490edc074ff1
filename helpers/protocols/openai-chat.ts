import { randomUUID } from 'node:crypto';
import type OpenAI from 'openai';
import { asObject, asObjects, asString, type JsonObject } from '../text/json.js';
import {
  type Message,
  message,
  type ModelRequest,
  type StopReason,
  textOf,
  type Usage,
} from './conversation.js';
import {
  BEARER,
  choiceIndexes,
  choicesIn,
  type Codec,
  contentText,
  halves,
  isSystem,
  joinTexts,
  requiredList,
  schemaFields,
  sse,
  toolDefinition,
} from './codec.js';
import { openaiAddress } from './addresses.js';
import { chatAnswers } from './answers/openai-chat.js';
import { openaiEmbeddings } from './embeddings/openai.js';

/** Reasoning is no part of OpenAI's own Chat API. This is the field that compatible servers use for it. */
type WithReasoning<T> = T & { reasoning_content?: string };
type Delta = WithReasoning<OpenAI.ChatCompletionChunk.Choice.Delta>;

const FINISH_REASONS: Record<StopReason, OpenAI.ChatCompletion.Choice['finish_reason']> = {
  end: 'stop',
  'tool-calls': 'tool_calls',
  length: 'length',
  refusal: 'content_filter',
};

const ERROR_CODES: Record<number, string> = { 401: 'invalid_api_key', 429: 'rate_limit_exceeded' };

const asksForUsage = ({ body }: ModelRequest): boolean =>
  asObject(body['stream_options'])['include_usage'] === true;
const isUsageChunk = (event: string): boolean => /"choices":\s*\[\]/.test(event);

function parseMessage(entry: JsonObject): Message {
  const text = contentText(entry['content']);
  if (entry['role'] === 'tool') {
    return message('user', {
      toolResults: [{ callId: asString(entry['tool_call_id']), text, isError: false }],
    });
  }
  const toolCalls = asObjects(entry['tool_calls']).map((call) => {
    const called = asObject(call['function'] ?? call['custom']);
    const json = asString(called['arguments'] ?? called['input']);
    return { id: asString(call['id']), name: asString(called['name']), arguments: json };
  });
  return message(entry['role'] === 'assistant' ? 'assistant' : 'user', { text, toolCalls });
}

function toUsage({ input, output, cached = 0, cacheWrite, reasoning = 0 }: Usage): OpenAI.CompletionUsage {
  return {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    prompt_tokens_details: { cached_tokens: cached, cache_write_tokens: cacheWrite },
    completion_tokens_details: { reasoning_tokens: reasoning },
  };
}

function header(model: string): { id: string; created: number; model: string } {
  return { id: `chatcmpl-${randomUUID()}`, created: Math.floor(Date.now() / 1000), model };
}

const toModel = (id: string): OpenAI.Model => ({ id, object: 'model', created: 0, owned_by: 'fleetwright' });

/** OpenAI Chat Completions. */
export const openaiChat: Codec = {
  protocol: 'openai-chat',
  answerPath: /\/chat\/completions$/,
  modelsPath: /\/models$/,
  // Compatible servers have ids with a slash.
  modelPath: /\/models\/(.+)$/,
  embeddings: openaiEmbeddings,

  // Azure's clients use `api-key`.
  keyPlaces: [BEARER, { header: 'api-key' }],
  authHeaders: (key) => ({ authorization: `Bearer ${key}` }),

  forward(request, { baseUrl, model }) {
    const url = openaiAddress(baseUrl, '/chat/completions');
    const changes = model ? { model } : {};
    if (!request.stream || asksForUsage(request)) return { url, changes };
    // A stream reports its usage only when asked to, and budgets need it.
    const stream_options = { ...asObject(request.body['stream_options']), include_usage: true };
    return { url, changes: { ...changes, stream_options }, hides: isUsageChunk };
  },
  address: openaiAddress,

  smallestRequest: ({ model, system, user }) => ({
    path: '/v1/chat/completions',
    body: {
      model,
      messages: [
        { role: 'system', content: system },
        { role: 'user', content: user },
      ],
    } satisfies OpenAI.ChatCompletionCreateParams,
  }),

  parse(body) {
    const entries = requiredList(body, 'messages');
    return {
      model: asString(body['model']),
      system: joinTexts(entries.filter(isSystem).map((entry) => contentText(entry['content']))),
      messages: entries.filter((entry) => !isSystem(entry)).map(parseMessage),
      toolDefinitions: asObjects(body['tools'])
        .map((entry) => asObject(entry['function'] ?? entry['custom']))
        .map((entry) => toolDefinition(entry, entry['parameters'])),
      outputFields: schemaFields(asObject(asObject(body['response_format'])['json_schema'])['schema']),
      stream: body['stream'] === true,
      ...choicesIn(body, 'n'),
    };
  },

  encode(reply, request): OpenAI.ChatCompletion {
    const calls = reply.toolCalls.map(({ id, ...called }) => ({
      id,
      type: 'function' as const,
      function: called,
    }));
    const answer: WithReasoning<OpenAI.ChatCompletionMessage> = {
      role: 'assistant',
      content: textOf(reply) || (calls.length > 0 ? null : ''),
      refusal: null,
      reasoning_content: reply.reasoning || undefined,
      tool_calls: calls.length > 0 ? calls : undefined,
    };
    return {
      ...header(request.model),
      object: 'chat.completion',
      choices: choiceIndexes(request).map((index) => ({
        index,
        message: answer,
        finish_reason: FINISH_REASONS[reply.stop],
        logprobs: null,
      })),
      usage: toUsage(reply.usage),
    };
  },

  *stream(reply, request) {
    const base = { ...header(request.model), object: 'chat.completion.chunk' as const };
    const chunk = (rest: Pick<OpenAI.ChatCompletionChunk, 'choices' | 'usage'>): string =>
      sse({ ...base, ...rest } satisfies OpenAI.ChatCompletionChunk);
    const indexes = choiceIndexes(request);
    const delta = (piece: Delta): string =>
      indexes.map((index) => chunk({ choices: [{ index, delta: piece, finish_reason: null }] })).join('');

    yield delta({ role: 'assistant', content: '' });
    if (reply.reasoning) yield delta({ reasoning_content: reply.reasoning });
    for (const part of reply.content) yield typeof part === 'string' ? delta({ content: part }) : part;
    for (const [index, { id, name, arguments: json }] of reply.toolCalls.entries()) {
      yield delta({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] });
      for (const piece of halves(json))
        yield delta({ tool_calls: [{ index, function: { arguments: piece } }] });
    }
    // Usage comes in a chunk with no choices, which breaks clients that have not asked for one.
    const choices = indexes.map((index) => ({ index, delta: {}, finish_reason: FINISH_REASONS[reply.stop] }));
    const usage = toUsage(reply.usage);
    yield asksForUsage(request)
      ? chunk({ choices }) + chunk({ choices: [], usage })
      : chunk({ choices, usage });
    yield 'data: [DONE]\n\n';
  },

  ...chatAnswers,

  error: (status, text, code) => ({
    error: {
      message: text,
      // A spent quota is the one error whose code is its type too.
      type: code === 'insufficient_quota' ? code : status < 500 ? 'invalid_request_error' : 'server_error',
      param: null,
      code: code ?? ERROR_CODES[status] ?? null,
    } satisfies OpenAI.ErrorObject,
  }),

  models: (id) => ({ object: 'list', data: [toModel(id)] }),
  model: toModel,
};
