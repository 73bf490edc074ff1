// The neutral types between the wire protocols and everything else.
import type { JsonObject } from '../text/json.js';

/** A wire protocol that the gateway speaks. */
export type Protocol = 'anthropic' | 'openai-chat' | 'openai-responses' | 'gemini';

/** A tool that a request offers to the model. */
export interface ToolDefinition {
  name: string;
  /** Empty when the request gives none. */
  description: string;
  /** The JSON Schema of the input. It is `{}` where there is none, as for freeform and server tools. */
  schema: JsonObject;
}

/** The model's request to run a tool. */
export interface ToolCall {
  id: string;
  name: string;
  /** JSON text, as it goes over the wire. A model may get it wrong. */
  arguments: string;
  /** A custom tool of the Responses API, whose input is free text. */
  freeform?: boolean;
}

/** What the subject reported back for one tool call. */
export interface ToolResult {
  callId: string;
  text: string;
  isError: boolean;
}

/** One message. Tool results are part of a user message, whatever the protocol makes of them. */
export interface Message {
  role: 'user' | 'assistant';
  text: string;
  toolCalls: ToolCall[];
  toolResults: ToolResult[];
}

/** What a request says, in the same shape for every protocol. */
export interface Conversation {
  model: string;
  /** All system and developer text, wherever in the request it stood. */
  system: string;
  messages: Message[];
  /** The tools on offer, in the order of the request. */
  toolDefinitions: ToolDefinition[];
  /** The fields of the JSON that the answer must be, when the request sets a schema. */
  outputFields: string[];
  stream: boolean;
  /** How many alternative answers are asked for, when the request says. */
  choices?: number;
  /** It asks the API itself to compact the conversation, so the answer is a summary in a form of its own. */
  compacts?: true;
}

/** What the subject sent to the model. */
export interface ModelRequest extends Conversation {
  protocol: Protocol;
  /** In milliseconds, on the clock of `Date.now()`. */
  receivedAt: number;
  /** Names are in lower case. Keys and secrets are masked. */
  headers: Record<string, string>;
  /** The names in `toolDefinitions`, in the same order. */
  tools: string[];
  /** The last prompt that the person typed, without what the CLI wrapped around it. */
  user: string;
  /** Which answer to that prompt is asked for: 1, then 2 after the first tool results, and so on. */
  turn: number;
  /** The tool results since that prompt, oldest first. */
  toolResults: ToolResult[];
  /** The start of the answer, when the client has written that itself. It is the last of `messages`, and no turn. */
  prefill?: string;
  /** Set when a summary is asked for, to compact the conversation. */
  compaction?: true;
  /** The request as it came. */
  body: JsonObject;
}

/** Token counts. `input` includes cached tokens and `output` includes reasoning, in every protocol. */
export interface Usage {
  input: number;
  output: number;
  /** The part of `input` that was read from a cache. */
  cached?: number;
  /** The part of `input` that was written to a cache. */
  cacheWrite?: number;
  /** The part of `output` that was reasoning. */
  reasoning?: number;
}

/** Why an answer ended: it was complete, it calls tools, it hit the token limit or broke off, or it was refused. */
export type StopReason = 'end' | 'tool-calls' | 'length' | 'refusal';

/** A place in an answer at which it waits. */
export interface Hold {
  /** Resolves when the answer may go on, or the client has gone. */
  pass(hungUp: AbortSignal): Promise<void>;
}

/** One answer of the model. */
export interface Reply {
  /** Each string is one streamed chunk; a hold stops the stream at its place. */
  content: (string | Hold)[];
  reasoning: string;
  toolCalls: ToolCall[];
  stop: StopReason;
  /** A real provider's own reason, such as `pause_turn`, where `stop` is only the nearest to it. */
  stopDetail?: string;
  usage: Usage;
}

/** One HTTP exchange with the gateway, masked. */
export interface ModelCall {
  /** Who called, in a team. */
  agent?: string;
  /** The name of the started program that called. */
  program?: string;
  /** It carried a key that the gateway gave out for this test. @internal */
  hasIssuedKey?: boolean;
  /** It asked a real model for an answer or for embeddings. @internal */
  isLive?: boolean;
  method: string;
  url: string;
  requestHeaders: Record<string, string>;
  /** Missing when the body was no request for an answer. */
  request?: ModelRequest;
  /** Housekeeping of the CLI, such as a title or a probe. */
  side: boolean;
  reply?: Reply;
  /** Why there was no reply. */
  error?: string;
  status: number;
  responseHeaders: Record<string, string>;
  responseBody: string;
  startedAt: number;
  firstByteAt?: number;
  endedAt?: number;
  /** The client hung up before the end. */
  aborted: boolean;
}

export function message(role: Message['role'], parts: Partial<Message>): Message {
  return { role, text: '', toolCalls: [], toolResults: [], ...parts };
}

export function textOf(reply: Reply): string {
  return reply.content.filter((part) => typeof part === 'string').join('');
}

/** A text that costs no tokens. */
export function freeReply(text: string): Reply {
  return { content: [text], reasoning: '', toolCalls: [], stop: 'end', usage: { input: 0, output: 0 } };
}
