import type OpenAI from 'openai';
import { asObject, asObjects, asString, type JsonObject } from '../text/json.js';
import {
  type Hold,
  type ModelRequest,
  type Reply,
  textOf,
  type ToolDefinition,
  type Usage,
} from './conversation.js';
import {
  type Codec,
  contentText,
  halves,
  holdsOf,
  isSystem,
  joinAnswers,
  joinTexts,
  newId,
  requiredList,
  schemaFields,
  sse,
  toolDefinition,
} from './codec.js';
import { openaiAddress } from './addresses.js';
import { responsesAnswers } from './answers/openai-responses.js';
import { openaiChat } from './openai-chat.js';
import {
  asListed,
  callItem,
  compactionItem,
  inputOf,
  type Item,
  parseItem,
  summaryIn,
} from './responses/items.js';
import { ResponseStore, STORED_PATH } from './responses/store.js';

type Unnumbered<Event> = Event extends unknown ? Omit<Event, 'sequence_number'> : never;
type StreamEvent = Unnumbered<OpenAI.Responses.ResponseStreamEvent>;

const INCOMPLETE = { length: 'max_output_tokens', refusal: 'content_filter' } as const;

/** A request with one of these may have no input of its own. */
const OTHER_INPUTS = ['previous_response_id', 'conversation', 'prompt'];

/** A tool in a namespace is `namespace.tool` on the neutral side. A server tool is named by its type. */
function parseTools(tools: unknown): ToolDefinition[] {
  return asObjects(tools).flatMap((entry) => {
    const name = asString(entry['name'] ?? entry['type']);
    return entry['type'] === 'namespace'
      ? parseTools(entry['tools']).map((inner) => ({ ...inner, name: `${name}.${inner.name}` }))
      : toolDefinition({ ...entry, name }, entry['parameters']);
  });
}

function itemsIn(body: JsonObject): JsonObject[] {
  const { input } = body;
  const isLeftOut = (input ?? undefined) === undefined && OTHER_INPUTS.some((field) => body[field]);
  return typeof input === 'string' || isLeftOut ? inputOf(body) : requiredList(body, 'input');
}

function toUsage({
  input,
  output,
  cached = 0,
  cacheWrite = 0,
  reasoning = 0,
}: Usage): OpenAI.Responses.ResponseUsage {
  return {
    input_tokens: input,
    output_tokens: output,
    total_tokens: input + output,
    input_tokens_details: { cached_tokens: cached, cache_write_tokens: cacheWrite },
    output_tokens_details: { reasoning_tokens: reasoning },
  };
}

function toOutput(reply: Reply, request: ModelRequest): Item[] {
  const text = textOf(reply);
  if (request.compacts) return [compactionItem(text)];
  const items: Item[] = [];
  if (reply.reasoning) {
    items.push({
      type: 'reasoning',
      id: newId('rs'),
      summary: [{ type: 'summary_text', text: reply.reasoning }],
    });
  }
  if (text || reply.toolCalls.length === 0) {
    const content = [{ type: 'output_text' as const, text, annotations: [] }];
    items.push({ type: 'message', id: newId('msg'), role: 'assistant', status: 'completed', content });
  }
  return [...items, ...reply.toolCalls.map((call) => callItem(call, request))];
}

/** Version 7 of the SDK requires `access_programs`. */
function toResponse(
  reply: Reply,
  request: ModelRequest,
): OpenAI.Responses.Response & { access_programs: null } {
  const reason = reply.stop === 'length' || reply.stop === 'refusal' ? INCOMPLETE[reply.stop] : undefined;
  return {
    id: newId('resp'),
    object: 'response',
    created_at: Math.floor(Date.now() / 1000),
    model: request.model,
    status: reason ? 'incomplete' : 'completed',
    incomplete_details: reason ? { reason } : null,
    output: toOutput(reply, request),
    output_text: request.compacts ? '' : textOf(reply),
    previous_response_id: asString(request.body['previous_response_id']) || null,
    access_programs: null,
    error: null,
    instructions: null,
    metadata: null,
    parallel_tool_calls: true,
    temperature: null,
    tool_choice: 'auto',
    tools: [],
    top_p: null,
    usage: toUsage(reply.usage),
  };
}

function* itemEvents(item: Item, output_index: number, reply: Reply): Iterable<StreamEvent | Hold> {
  const at = { item_id: item.id ?? '', output_index };
  const added = (empty: Item): StreamEvent => ({
    type: 'response.output_item.added',
    output_index,
    item: empty,
  });

  if (item.type === 'reasoning') {
    const [where, text] = [{ ...at, summary_index: 0 }, reply.reasoning];
    yield added({ ...item, summary: [] });
    yield {
      type: 'response.reasoning_summary_part.added',
      ...where,
      part: { type: 'summary_text', text: '' },
    };
    yield { type: 'response.reasoning_summary_text.delta', ...where, delta: text };
    yield { type: 'response.reasoning_summary_text.done', ...where, text };
    yield { type: 'response.reasoning_summary_part.done', ...where, part: { type: 'summary_text', text } };
  } else if (item.type === 'message') {
    const where = { ...at, content_index: 0 };
    const part = { type: 'output_text' as const, text: textOf(reply), annotations: [] };
    yield added({ ...item, status: 'in_progress', content: [] });
    yield { type: 'response.content_part.added', ...where, part: { ...part, text: '' } };
    for (const delta of reply.content) {
      yield typeof delta === 'string'
        ? { type: 'response.output_text.delta', ...where, delta, logprobs: [] }
        : delta;
    }
    yield { type: 'response.output_text.done', ...where, text: part.text, logprobs: [] };
    yield { type: 'response.content_part.done', ...where, part };
  } else if (item.type === 'function_call') {
    yield added({ ...item, status: 'in_progress', arguments: '' });
    for (const delta of halves(item.arguments))
      yield { type: 'response.function_call_arguments.delta', ...at, delta };
    // Version 6 of the SDK requires `name`, which 7 has dropped.
    const call = { name: item.name, arguments: item.arguments };
    yield { type: 'response.function_call_arguments.done', ...at, ...call };
  } else {
    yield added(item);
  }
  yield { type: 'response.output_item.done', output_index, item };
}

/** OpenAI Responses. */
export const openaiResponses: Codec = {
  protocol: 'openai-responses',
  answerPath: /\/responses(\/compact)?$/,
  countPath: /\/responses\/input_tokens$/,
  modelsPath: openaiChat.modelsPath,
  modelPath: openaiChat.modelPath,
  stored: { path: STORED_PATH, open: () => new ResponseStore() },
  variantAt: ({ pathname }) => (pathname.endsWith('/compact') ? compaction : undefined),

  keyPlaces: openaiChat.keyPlaces,
  authHeaders: (key) => openaiChat.authHeaders(key),

  forward: (_request, { baseUrl, model }, path) => ({
    url: openaiAddress(baseUrl, path.slice(path.lastIndexOf('/responses'))),
    changes: model ? { model } : {},
  }),
  address: openaiAddress,

  smallestRequest: ({ model, system, user }) => ({
    path: '/v1/responses',
    body: {
      model,
      instructions: system,
      input: user,
      store: false,
    } satisfies OpenAI.Responses.ResponseCreateParams,
  }),

  parse(body) {
    const items = itemsIn(body);
    return {
      model: asString(body['model']),
      system: joinTexts(
        [
          body['instructions'],
          ...items.filter(isSystem).map((item) => item['content']),
          ...items.map(summaryIn),
        ].map(contentText),
      ),
      messages: joinAnswers(items.flatMap(parseItem)),
      toolDefinitions: [body, ...items].flatMap((holder: JsonObject) => parseTools(holder['tools'])),
      outputFields: schemaFields(asObject(asObject(body['text'])['format'])['schema']),
      stream: body['stream'] === true,
      ...(items.at(-1)?.['type'] === 'compaction_trigger' && { compacts: true }),
    };
  },

  encode: toResponse,

  *stream(reply, request) {
    const response = toResponse(reply, request);
    const opening = {
      ...response,
      status: 'in_progress' as const,
      output: [],
      output_text: '',
      usage: undefined,
    };
    const events: (StreamEvent | Hold)[] = [
      { type: 'response.created', response: opening },
      ...(response.output.some(({ type }) => type === 'message') ? [] : holdsOf(reply)),
      ...response.output.flatMap((item, index) => [...itemEvents(item, index, reply)]),
      { type: response.status === 'completed' ? 'response.completed' : 'response.incomplete', response },
    ];
    let sequence = 0;
    for (const event of events)
      yield 'type' in event ? sse({ ...event, sequence_number: sequence++ }, event.type) : event;
  },

  ...responsesAnswers,

  error: (status, text, code) => openaiChat.error(status, text, code),
  models: (id) => openaiChat.models(id),
  model: (id) => openaiChat.model(id),
  tokenCount: (tokens) => ({ object: 'response.input_tokens', input_tokens: tokens }),
};

/** `/responses/compact` gives the user's messages back, and one item for all the rest. */
const compaction: Codec = {
  ...openaiResponses,
  parse: (body, url) => ({ ...openaiResponses.parse(body, url), stream: false, compacts: true }),
  encode(reply, { body, messages }) {
    const own = inputOf(body).filter(({ role }) => role === 'user');
    const texts = messages.filter(({ role, text }) => role === 'user' && text);
    // Those of stored responses are known here only by their text.
    const earlier = texts.slice(
      0,
      Math.max(0, texts.length - own.filter(({ content }) => contentText(content)).length),
    );
    const prompts = [...earlier.map(({ role, text }) => ({ role, content: text })), ...own];
    return {
      id: newId('resp'),
      object: 'response.compaction',
      created_at: Math.floor(Date.now() / 1000),
      output: [...prompts.map((item) => asListed(item, newId('msg'))), compactionItem(textOf(reply))],
      usage: toUsage(reply.usage),
    };
  },
};
