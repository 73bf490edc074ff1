import { randomUUID } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { asObject, asObjects, asString, isObject, type JsonObject } from '../text/json.js';
import type { AnswerReader } from './answers/reader.js';
import { BadRequest } from './bad-request.js';
import type {
  Conversation,
  Hold,
  Message,
  ModelRequest,
  Protocol,
  Reply,
  ToolDefinition,
} from './conversation.js';
import type { Embeddings } from './embeddings/embeddings.js';

/** Where a client may put its key: a header, named in lower case, or a query parameter. */
export type KeyPlace = { header: string; prefix?: RegExp } | { parameter: string };

/** The `Authorization` header of HTTP itself, which several protocols take. */
export const BEARER: KeyPlace = { header: 'authorization', prefix: /^Bearer( +|$)/i };

/** The real provider that a request is passed to. */
export interface Destination {
  /** Has no slash at its end. */
  baseUrl: string;
  /** Replaces the model that the subject asks for. */
  model: string | undefined;
}

/** How a request is passed to a real provider. */
export interface Forwarding {
  /** Without a query: the client's own is added. */
  url: string;
  /** Top-level fields to set in the body. With none, the body goes on byte for byte. */
  changes: JsonObject;
  /** Picks the server-sent events that only `changes` asked for, which the client must not get. */
  hides?: (event: string) => boolean;
}

/** A system text and one user text for a model, with no tools. */
export interface Question {
  model: string;
  system: string;
  user: string;
}

/** A body with what it refers to written out. */
export interface Recalled {
  body: JsonObject;
  /** Names a reference that is not stored. */
  unknown?: string;
}

/** A JSON body, or the text of a stream of events. */
export type StoredAnswer = { body: unknown } | { stream: string };

/** The answers that a server keeps, so that later requests need only refer to them. */
export interface Store {
  /** Whether the answer to this request is stored. */
  keeps(body: JsonObject): boolean;
  /** Stores an answer as far as it has come. It may be given again, with more. */
  add(request: Pick<ModelRequest, 'body'>, payloads: JsonObject[]): void;
  recall(body: JsonObject): Recalled;
  /** Reads or deletes what is stored at a path. */
  serve(method: string, url: URL): StoredAnswer;
}

/** One wire protocol, to and from the neutral types. */
export interface Codec extends AnswerReader {
  protocol: Protocol;
  /** The path that asks for an answer. */
  answerPath: RegExp;
  /** The path that asks only for a count of tokens. */
  countPath?: RegExp;
  /** The path that lists the models. */
  modelsPath: RegExp;
  /** The path of one model, with its id as the first group. */
  modelPath: RegExp;
  embeddings?: Embeddings;
  /** For a protocol whose server stores answers: the paths that read them, and an empty store. */
  stored?: { path: RegExp; open(): Store };
  /** The codec for an answer at this URL, where the URL calls for another form of it. */
  variantAt?(url: URL): Codec | undefined;
  /** Its stream is one JSON array, and no server-sent events. */
  streamsArray?: true;
  /** Whether a request that asks for neither an answer nor a count bears this protocol's marks. */
  recognises?(headers: IncomingHttpHeaders, url: URL): boolean;
  /** Every place in which this protocol's clients put a key. */
  keyPlaces: KeyPlace[];
  /** The headers that present a key to a provider. */
  authHeaders(key: string): Record<string, string>;
  /** How to pass on a request, which the client sent to `path`. */
  forward(request: ModelRequest, to: Destination, path: string): Forwarding;
  /** Where a real provider takes any other request that the client sent to `path`. */
  address(baseUrl: string, path: string): string;
  /** The smallest POST that asks a question, not streamed. Its headers lack the `authHeaders`. */
  smallestRequest(question: Question): { path: string; headers?: Record<string, string>; body: JsonObject };
  parse(body: JsonObject, url: URL): Conversation;
  encode(reply: Reply, request: ModelRequest): unknown;
  /** The pieces of a stream, with each hold of the reply at its place among them. */
  stream(reply: Reply, request: ModelRequest): Iterable<string | Hold>;
  /** `code` takes the place of the name that the vendor usually has for this status. */
  error(status: number, message: string, code?: string): unknown;
  models(id: string): unknown;
  model(id: string): unknown;
  tokenCount?(tokens: number): unknown;
}

export function sse(data: unknown, event?: string): string {
  return `${event ? `event: ${event}\n` : ''}data: ${JSON.stringify(data)}\n\n`;
}

/** One value of a stream that is a JSON array, with what comes before it. */
export function arrayItem(data: unknown, index: number): string {
  return `${index === 0 ? '[' : ',\r\n'}${JSON.stringify(data)}`;
}

/** The holds of a reply, for an answer that has no text to stream them in. */
export function holdsOf({ content }: Reply): Hold[] {
  return content.filter((part) => typeof part !== 'string');
}

/** The index of each alternative answer that a request asks for. */
export function choiceIndexes({ choices = 1 }: Conversation): number[] {
  return Array.from({ length: choices }, (_, index) => index);
}

/** Tool arguments go out in two pieces, as a live model's do, so that a client must join them. */
export function halves(text: string): string[] {
  const characters = [...text];
  const middle = Math.ceil(characters.length / 2);
  return [characters.slice(0, middle).join(''), characters.slice(middle).join('')].filter(Boolean);
}

/** The text of content that is either a string or a list of parts. */
export function contentText(content: unknown): string {
  if (typeof content === 'string') return content;
  return joinTexts(asObjects(content).map((part) => asString(part['text'])));
}

export const isSystem = ({ role }: JsonObject): boolean => role === 'system' || role === 'developer';

export function joinTexts(texts: string[]): string {
  return texts.filter(Boolean).join('\n');
}

/** One answer that came as several items or contents becomes one message again. */
export function joinAnswers(messages: Message[]): Message[] {
  const joined: Message[] = [];
  for (const next of messages) {
    const last = joined.at(-1);
    if (last?.role !== 'assistant' || next.role !== 'assistant') joined.push(next);
    else
      Object.assign(last, { text: last.text + next.text, toolCalls: [...last.toolCalls, ...next.toolCalls] });
  }
  return joined;
}

export function requiredList(body: JsonObject, field: string): JsonObject[] {
  const list = body[field];
  if (Array.isArray(list) && list.every(isObject)) return list;
  throw new BadRequest(`"${field}" must be an array of objects`);
}

export function optionalCount(holder: JsonObject, field: string, most: number): number | undefined {
  const value = holder[field] ?? undefined;
  if (value === undefined) return undefined;
  if (typeof value === 'number' && Number.isInteger(value) && value >= 1 && value <= most) return value;
  throw new BadRequest(`"${field}" must be a whole number from 1 to ${most}`);
}

/** OpenAI's own limit. */
const MOST_CHOICES = 128;

export function choicesIn(holder: JsonObject, field: string): Pick<Conversation, 'choices'> {
  const choices = optionalCount(holder, field, MOST_CHOICES);
  return choices ? { choices } : {};
}

/** Every protocol calls a tool's name and description the same. They differ in where its schema is. */
export function toolDefinition({ name, description }: JsonObject, schema: unknown): ToolDefinition {
  return { name: asString(name), description: asString(description), schema: asObject(schema) };
}

export function schemaFields(schema: unknown): string[] {
  return Object.keys(asObject(asObject(schema)['properties']));
}

export const newId = (prefix: string): string => `${prefix}_${randomUUID().replaceAll('-', '')}`;
