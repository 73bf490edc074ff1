import { asObject, asObjects, asString, isObject, type JsonObject } from '../text/json.js';
import { BadRequest } from './bad-request.js';
import type {
  Conversation,
  Hold,
  Message,
  ModelRequest,
  Protocol,
  Reply,
  StopReason,
} from './conversation.js';

/** One wire protocol, to and from the neutral types. */
export interface Codec {
  protocol: Protocol;
  /** The path that asks for an answer. */
  answerPath: RegExp;
  /** The path that asks only for a count of tokens. */
  countPath?: RegExp;
  parse(body: JsonObject, url: URL): Conversation;
  encode(reply: Reply, request: ModelRequest): unknown;
  /** Server-sent events, with each hold of the reply at its place among them. */
  stream(reply: Reply, request: ModelRequest): Iterable<string | Hold>;
  /** A real provider's answer, from its JSON body or from the data of its events. */
  decode(payloads: JsonObject[]): Reply;
  error(status: number, message: string): unknown;
  models(id: string): unknown;
  tokenCount?(tokens: number): unknown;
}

export function sse(data: unknown, event?: string): string {
  return `${event ? `event: ${event}\n` : ''}data: ${JSON.stringify(data)}\n\n`;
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

/** The stop reason that a protocol spells as `wire`. */
export function stopReasonOf(spellings: Record<StopReason, string>, wire: unknown): StopReason {
  return (Object.keys(spellings) as StopReason[]).find((reason) => spellings[reason] === wire) ?? 'end';
}

export function requiredList(body: JsonObject, field: string): JsonObject[] {
  const list = body[field];
  if (Array.isArray(list) && list.every(isObject)) return list;
  throw new BadRequest(`"${field}" must be an array of objects`);
}

export function schemaFields(schema: unknown): string[] {
  return Object.keys(asObject(asObject(schema)['properties']));
}
