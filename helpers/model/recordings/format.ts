// What a recording holds.
import {
  type ModelRequest,
  type Protocol,
  type Reply,
  type StopReason,
  textOf,
  type ToolCall,
  type Usage,
} from '../../protocols/conversation.js';
import { typedText } from '../../protocols/request.js';
import type { RealModel } from '../../providers/connection.js';
import { parseExact, stringifyExact } from '../../text/exact-json.js';
import { isPlainObject, type JsonObject } from '../../text/json.js';
import type { Wire } from '../gateway/wire.js';
import type { StoredRoute } from './routes.js';
import type { Priced } from '../../tokens/prices.js';

/** The version that is written. */
export const VERSION = 2;

/** Marks the files that were recorded together, one for each run of an eval. */
export interface Take {
  id: string;
  /** In each arm. */
  runs: number;
}

/** Where a test's recording is, and how it is made. */
export interface RecordingPlace {
  file: string;
  /** The command that records it. */
  command: string;
  /** What differs between runs in prompts and tool results, beyond what is ignored anyway. */
  ignore?: RegExp[];
  /** @internal */
  take?: Take;
}

/** What tells apart requests that have the same prompts. */
export interface RequestTraits {
  /** The program's name on the timeline. */
  by?: string;
  model?: string;
  /** The start of the system text. */
  system?: string;
  /** Short hashes of the system text, the tools, and the settings and attachments. */
  hashes?: string;
}

/** An answer as it was sent, and what kind of request it fits. */
export type StoredWire = Wire & { protocol: Protocol; stream: boolean };

/** The model's step. Version 1 has the fields up to `usage`. */
export interface Answer {
  text?: string;
  reasoning?: string;
  /** `input` where the arguments are a JSON object, else `arguments` as text. */
  calls?: (Omit<ToolCall, 'arguments'> & { input?: JsonObject; arguments?: string })[];
  stop?: StopReason;
  /** Missing on an answer that was only seen in a request's history, which is never played. */
  usage?: Usage;
  stopDetail?: string;
  /** In the place of an answer: why none came. */
  missing?: string;
  /** The request that it answered. */
  asked?: RequestTraits;
  /** What it was billed as, where the request does not tell. */
  priced?: Priced;
  wire?: StoredWire;
}

/** The `missing` of an answer that its client did not wait for. */
export const HUNG_UP = 'the client hung up';

/** Stands as the prompt of a request that the API compact, whose answer fits no other. */
const COMPACT = '(compact the conversation)';

/** A prompt, the result of one tool call, or an answer. */
export type Step = { user: string } | { toolResult: string } | { model: Answer };

/** A plugin or a skill, as it was when the test installed it. */
export interface Installed {
  name: string;
  fingerprint: string;
}

/** One file. */
export interface Recording {
  version: number;
  /** What the CLI was told. Version 1 was made with placeholders. */
  choice?: RealModel;
  /** Version 1 does not know. */
  installed?: Installed[];
  /** Each conversation from its first prompt. A sub-agent or a second run has its own. */
  conversations: Step[][];
  /** The requests to other routes, in the order of their answers. */
  routes?: StoredRoute[];
  take?: Take;
}

/** The answer in a step of the model. */
export function answerIn(step: Step | undefined): Answer | undefined {
  return step && 'model' in step ? step.model : undefined;
}

function toCalls(toolCalls: ToolCall[]): Answer['calls'] {
  const calls = toolCalls.map(({ arguments: text, ...call }) => {
    const input = call.freeform ? undefined : parseExact(text);
    return isPlainObject(input) ? { ...call, input } : { ...call, arguments: text };
  });
  return calls.length > 0 ? calls : undefined;
}

/** A reply as a reader of the file wants to see it. */
export function toAnswer(reply: Reply): Answer {
  const { reasoning, stop, stopDetail, usage } = reply;
  return {
    text: textOf(reply) || undefined,
    reasoning: reasoning || undefined,
    calls: toCalls(reply.toolCalls),
    stop,
    stopDetail,
    usage,
  };
}

/** The other way round. */
export function toReply(answer: Answer): Reply {
  const {
    text,
    reasoning = '',
    calls = [],
    stop = 'end',
    stopDetail,
    usage = { input: 0, output: 0 },
  } = answer;
  const toolCalls = calls.map(({ input, ...call }) => ({
    ...call,
    arguments: call.arguments ?? stringifyExact(input ?? {}),
  }));
  return {
    content: text ? [text] : [],
    reasoning,
    toolCalls,
    stop,
    ...(stopDetail && { stopDetail }),
    usage,
  };
}

/** The conversation so far, without system text and without what the CLI added to prompts. */
export function stepsOf(
  { messages, compacts }: ModelRequest,
  injected: RegExp[] | undefined,
  version = VERSION,
): Step[] {
  // Some servers use one id for many calls, so each result is given out once, in the order in which they came.
  const results = new Map<string, string[]>();
  for (const { callId, text } of messages.flatMap((entry) => entry.toolResults).reverse())
    if (!results.get(callId)?.push(text)) results.set(callId, [text]);

  // Version 1 stored the last of them for each.
  const resultOf = (id: string): string | undefined =>
    version === 1 ? results.get(id)?.[0] : results.get(id)?.pop();

  const called = new Set(messages.flatMap((entry) => entry.toolCalls).map(({ id }) => id));
  const steps = messages.flatMap((entry): Step[] => {
    const user = typedText(entry, injected);
    if (entry.role === 'user') {
      // The call may be in a response that only the provider has.
      const strays = entry.toolResults.filter(({ callId }) => version > 1 && !called.has(callId));
      return [...strays.map(({ text }) => ({ toolResult: text })), ...(user ? [{ user }] : [])];
    }
    // Results of parallel calls come back in any order, so they are put in that of the calls.
    const toolResults = entry.toolCalls.map(({ id }) =>
      typedText({ ...entry, role: 'user', text: resultOf(id) ?? '' }),
    );
    return [
      { model: { text: entry.text || undefined, calls: toCalls(entry.toolCalls) } },
      ...toolResults.map((toolResult) => ({ toolResult })),
    ];
  });
  return compacts && version > 1 ? [...steps, { user: COMPACT }] : steps;
}
