import { randomUUID } from 'node:crypto';
import type { Candidate, FinishReason, GenerateContentResponse, Part } from '@google/genai';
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
  arrayItem,
  choiceIndexes,
  choicesIn,
  type Codec,
  contentText,
  joinAnswers,
  joinTexts,
  requiredList,
  schemaFields,
  sse,
  toolDefinition,
} from './codec.js';
import { geminiAddress } from './addresses.js';
import { geminiAnswers } from './answers/gemini.js';
import { geminiEmbeddings } from './embeddings/gemini.js';

type Chunk = Pick<GenerateContentResponse, 'modelVersion' | 'responseId' | 'usageMetadata'> & {
  candidates: (Omit<Candidate, 'finishReason'> & { finishReason?: `${FinishReason}` })[];
};

const FINISH_REASONS: Record<StopReason, `${FinishReason}`> = {
  end: 'STOP',
  'tool-calls': 'STOP',
  length: 'MAX_TOKENS',
  refusal: 'SAFETY',
};

const STATUSES: Record<number, string> = {
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  429: 'RESOURCE_EXHAUSTED',
  503: 'UNAVAILABLE',
  504: 'DEADLINE_EXCEEDED',
};

const partsOf = (content: unknown): JsonObject[] => asObjects(asObject(content)['parts']);
const objectsAt = (parts: JsonObject[], field: string): JsonObject[] =>
  asObjects(parts.map((part) => part[field]));
const textsOf = (parts: JsonObject[], thoughts: boolean): string[] =>
  parts.filter((part) => (part['thought'] === true) === thoughts).map((part) => asString(part['text']));

function callsIn(parts: JsonObject[], place: number): ToolCall[] {
  return objectsAt(parts, 'functionCall').map((call, index) => ({
    id: asString(call['id']) || `call_${place}_${index}`,
    name: asString(call['name']),
    arguments: JSON.stringify(call['args'] ?? {}),
  }));
}

/** Ids are optional here, so a result without a known one answers the first open call of its name. */
function parseContents(contents: JsonObject[]): Message[] {
  let open: ToolCall[] = [];
  return contents.map((content, place) => {
    const parts = partsOf(content);
    const toolCalls = callsIn(parts, place);
    open.push(...toolCalls);
    const toolResults = objectsAt(parts, 'functionResponse').map(({ id, name, response }) => {
      const call = open.find((entry) => entry.id === id) ?? open.find((entry) => entry.name === name);
      open = open.filter((entry) => entry !== call);
      // Google's own clients send `output` or `error`, and the AI SDK sends `content`.
      const { output, error, content: result } = asObject(response);
      const text = asString(error ?? output ?? result) || JSON.stringify(response ?? '');
      return { callId: call?.id ?? asString(id ?? name), text, isError: error !== undefined };
    });
    const role = content['role'] === 'model' ? 'assistant' : 'user';
    return message(role, { text: joinTexts(textsOf(parts, false)), toolCalls, toolResults });
  });
}

/** `parameters` is in Google's dialect of OpenAPI: types in upper case, `nullable`, and limits as strings. */
function toJsonSchema(dialect: unknown): JsonObject {
  const { type, nullable, properties, items, anyOf, ...schema } = asObject(dialect);
  if (typeof type === 'string' && type !== 'TYPE_UNSPECIFIED') {
    schema['type'] = nullable === true ? [type.toLowerCase(), 'null'] : type.toLowerCase();
  }
  if (isObject(properties)) {
    schema['properties'] = Object.fromEntries(
      Object.entries(properties).map(([name, inner]) => [name, toJsonSchema(inner)]),
    );
  }
  if (items) schema['items'] = toJsonSchema(items);
  if (anyOf)
    schema['anyOf'] = [
      ...asObjects(anyOf).map(toJsonSchema),
      ...(nullable === true ? [{ type: 'null' }] : []),
    ];
  for (const field of Object.keys(schema)) {
    if (/^(min|max)(Items|Length|Properties)$/.test(field)) schema[field] = Number(schema[field]);
  }
  return schema;
}

function chunk(parts: Part[], request: ModelRequest): Chunk {
  return {
    modelVersion: request.model,
    responseId: randomUUID(),
    candidates: choiceIndexes(request).map((index) => ({ index, content: { role: 'model', parts } })),
  };
}

/** The last chunk: `parts`, then the tool calls, which this protocol never splits, and the usage. */
function lastChunk(parts: Part[], reply: Reply, request: ModelRequest): Chunk {
  const { input, output, cached = 0, reasoning = 0 } = reply.usage;
  const calls = reply.toolCalls.flatMap(({ id, name, arguments: json }): Part[] => {
    const args = parseJson(json);
    return isObject(args) ? [{ functionCall: { id, name, args } }] : [];
  });
  const all = [...parts, ...calls];
  const whole = chunk(all.length > 0 ? all : [{ text: '' }], request);
  const finishReason =
    calls.length < reply.toolCalls.length ? 'MALFORMED_FUNCTION_CALL' : FINISH_REASONS[reply.stop];
  return {
    ...whole,
    candidates: whole.candidates.map((candidate) => ({ ...candidate, finishReason })),
    usageMetadata: {
      promptTokenCount: input,
      // This protocol leaves thoughts out of the output count.
      candidatesTokenCount: output - reasoning,
      thoughtsTokenCount: reasoning,
      cachedContentTokenCount: cached,
      totalTokenCount: input + output,
    },
  };
}

const thoughts = ({ reasoning }: Reply): Part[] => (reasoning ? [{ text: reasoning, thought: true }] : []);

function* chunksOf(reply: Reply, request: ModelRequest): Iterable<Chunk | Hold> {
  if (reply.reasoning) yield chunk(thoughts(reply), request);
  for (const part of reply.content) yield typeof part === 'string' ? chunk([{ text: part }], request) : part;
  yield lastChunk([], reply, request);
}

const isStream = ({ pathname }: URL): boolean => pathname.endsWith(':streamGenerateContent');
const asksForEvents = ({ searchParams }: URL): boolean =>
  (searchParams.get('alt') ?? searchParams.get('$alt')) === 'sse';

const toModel = (id: string): JsonObject => ({
  name: `models/${id}`,
  displayName: id,
  supportedGenerationMethods: ['generateContent', 'countTokens'],
});

/** The Gemini API. */
export const gemini: Codec = {
  protocol: 'gemini',
  answerPath: /:(generateContent|streamGenerateContent)$/,
  countPath: /:countTokens$/,
  modelsPath: /\/models$/,
  modelPath: /\/models\/([^/]+)$/,
  embeddings: geminiEmbeddings,
  variantAt: (url) => (isStream(url) && !asksForEvents(url) ? geminiAsArray : undefined),
  recognises: (headers, { pathname }) => Boolean(headers['x-goog-api-key']) || pathname.includes('/v1beta/'),

  keyPlaces: [{ header: 'x-goog-api-key' }, { parameter: 'key' }],
  authHeaders: (key) => ({ 'x-goog-api-key': key }),

  // The path names the version, the model and whether to stream, so the client's own is kept.
  forward: (_request, { baseUrl, model }, path) => ({
    url: geminiAddress(
      baseUrl,
      model ? path.replace(/(?<=\/models\/)[^:]+/, encodeURIComponent(model)) : path,
    ),
    changes: {},
  }),
  address: geminiAddress,

  smallestRequest: ({ model, system, user }) => ({
    path: `/v1beta/models/${model}:generateContent`,
    body: {
      systemInstruction: { parts: [{ text: system }] },
      contents: [{ role: 'user', parts: [{ text: user }] }],
    },
  }),

  parse(body, url) {
    const config = asObject(body['generationConfig']);
    const declarations = asObjects(body['tools']).flatMap((entry) =>
      asObjects(entry['functionDeclarations']),
    );
    return {
      model: /\/models\/([^:]+):/.exec(url.pathname)?.[1] ?? '',
      system: contentText(partsOf(body['systemInstruction'] ?? body['system_instruction'])),
      messages: joinAnswers(parseContents(requiredList(body, 'contents'))),
      toolDefinitions: declarations.map((entry) =>
        toolDefinition(entry, entry['parametersJsonSchema'] ?? toJsonSchema(entry['parameters'])),
      ),
      outputFields: schemaFields(config['responseJsonSchema'] ?? config['responseSchema']),
      stream: isStream(url),
      ...choicesIn(config, 'candidateCount'),
    };
  },

  encode: (reply, request) =>
    lastChunk([...thoughts(reply), ...(textOf(reply) ? [{ text: textOf(reply) }] : [])], reply, request),

  *stream(reply, request) {
    for (const part of chunksOf(reply, request)) yield 'pass' in part ? part : sse(part);
  },

  ...geminiAnswers,

  error: (code, text, name) => ({
    error: {
      code,
      message: text,
      status: name ?? STATUSES[code] ?? (code < 500 ? 'INVALID_ARGUMENT' : 'INTERNAL'),
    },
  }),

  models: (id) => ({ models: [toModel(id)] }),
  model: toModel,

  tokenCount: (totalTokens) => ({ totalTokens }),
};

/** Without `alt=sse`, a stream is one JSON array that comes piece by piece. */
const geminiAsArray: Codec = {
  ...gemini,
  streamsArray: true,
  *stream(reply, request) {
    let index = 0;
    for (const part of chunksOf(reply, request)) yield 'pass' in part ? part : arrayItem(part, index++);
    yield ']';
  },
};
