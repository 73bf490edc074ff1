import path from 'node:path';
import fs from 'fs-extra';
import { asObject, isObject, type JsonObject, mapStrings, parseJson } from '../../text/json.js';
import { escapeRegExp } from '../../text/pattern.js';
import {
  type ModelRequest,
  type Reply,
  type StopReason,
  textOf,
  type ToolCall,
  type Usage,
} from '../../protocols/conversation.js';
import { typedText } from '../../protocols/request.js';

const FORMAT = 'fleetwright-recording';
const VERSION = 1;

/** Where a test's recording is, and how it is made. */
export interface RecordingPlace {
  file: string;
  /** The command that records it. */
  command: string;
  /** What differs between runs in prompts and tool results, beyond what is ignored anyway. */
  ignore?: RegExp[];
}

export interface Answer {
  text?: string;
  reasoning?: string;
  /** `input` where the arguments are a JSON object, else `arguments` as text. */
  calls?: (Omit<ToolCall, 'arguments'> & { input?: JsonObject; arguments?: string })[];
  stop?: StopReason;
  /** Missing on an answer that was only seen in a request's history, which is never played. */
  usage?: Usage;
}

export type Step = { user: string } | { toolResult: string } | { model: Answer };

/** Each conversation from its first prompt. A sub-agent or a second run has its own. */
export type Conversations = Step[][];

export function toAnswer(reply: Reply): Answer {
  const calls = reply.toolCalls.map(({ arguments: text, ...call }) => {
    const input = parseJson(text);
    return isObject(input) ? { ...call, input } : { ...call, arguments: text };
  });
  const { reasoning, stop, usage } = reply;
  return {
    text: textOf(reply) || undefined,
    reasoning: reasoning || undefined,
    calls: calls.length > 0 ? calls : undefined,
    stop,
    usage,
  };
}

export function toReply({
  text,
  reasoning = '',
  calls = [],
  stop = 'end',
  usage = { input: 0, output: 0 },
}: Answer): Reply {
  const toolCalls = calls.map(({ input, ...call }) => ({
    ...call,
    arguments: call.arguments ?? JSON.stringify(input ?? {}),
  }));
  return { content: text ? [text] : [], reasoning, toolCalls, stop, usage };
}

/** The conversation so far, without system text and without what the CLI added to prompts. */
export function stepsOf({ messages }: ModelRequest, injected: RegExp[] | undefined): Step[] {
  const results = new Map(
    messages.flatMap((entry) => entry.toolResults).map((result) => [result.callId, result.text]),
  );
  return messages.flatMap((entry): Step[] => {
    const user = typedText(entry, injected);
    if (entry.role === 'user') return user ? [{ user }] : [];
    // Results of parallel calls come back in any order, so they are put in that of the calls.
    const toolResults = entry.toolCalls.map(({ id }) =>
      typedText({ ...entry, role: 'user', text: results.get(id) ?? '' }),
    );
    return [
      { model: { text: entry.text || undefined } },
      ...toolResults.map((toolResult) => ({ toolResult })),
    ];
  });
}

/** Swaps texts in a JSON value, the longest first and each place once. */
export function substitute<T>(value: T, pairs: [from: string, to: string][]): T {
  const table = new Map(pairs.filter(([from]) => from.length > 1));
  if (table.size === 0) return value;
  const any = new RegExp(
    [...table.keys()]
      .sort((a, b) => b.length - a.length)
      .map(escapeRegExp)
      .join('|'),
    'g',
  );
  return mapStrings(value, (text) => text.replace(any, (found) => table.get(found) ?? found));
}

/** Written beside its place and then renamed, so that the file is whole or not there. */
export function writeRecording(file: string, conversations: Conversations): void {
  const draft = `${file}.${process.pid}.tmp`;
  fs.outputFileSync(
    draft,
    `${JSON.stringify({ format: FORMAT, version: VERSION, conversations }, null, 2)}\n`,
  );
  fs.renameSync(draft, file);
}

/** Throws, with the cause, when the file is missing or is no recording that this version can play. */
export function readRecording(file: string): Conversations {
  const name = path.relative(process.cwd(), file);
  if (!fs.existsSync(file)) throw new Error(`There is no recording at ${name}.`);
  const { format, version, conversations } = asObject(
    parseJson(fs.readFileSync(file, 'utf8').replace(/^\uFEFF/, '')),
  );
  if (format === FORMAT && typeof version === 'number' && version > VERSION) {
    throw new Error(
      `${name} is a recording of version ${version}, and this fleetwright reads ${VERSION}. Upgrade it.`,
    );
  }
  const isStep = (step: unknown): boolean =>
    isObject(step) && (typeof (step['user'] ?? step['toolResult']) === 'string' || isObject(step['model']));
  const isWhole =
    Array.isArray(conversations) &&
    conversations.every((steps) => Array.isArray(steps) && steps.every(isStep));
  if (format !== FORMAT || !isWhole) throw new Error(`${name} is damaged, or is not a recording.`);
  return conversations as Conversations;
}
