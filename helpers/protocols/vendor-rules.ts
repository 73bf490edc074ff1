// What a vendor refuses with a 400, whatever the model. Each rule is in its documentation or in public reports of the
// error. Limits that differ between models are left out, since a script answers for any model.
import { asObject, asObjects, asString, type JsonObject } from '../text/json.js';
import type { Conversation, ModelRequest, Protocol } from './conversation.js';

/** Gives the place in the request that breaks the rule. */
type Finder = (request: ModelRequest) => string | undefined;

/** A rule about each item of a list in the body. */
const inList =
  (list: string, isBroken: (item: JsonObject, isLast: boolean) => boolean): Finder =>
  ({ body }) => {
    const items = asObjects(body[list]);
    const index = items.findIndex((item, at) => isBroken(item, at === items.length - 1));
    return index < 0 ? undefined : `${list}.${index}`;
  };

const inBlocks = (type: string, isBroken: (block: JsonObject) => boolean): Finder =>
  inList('messages', ({ content }) =>
    asObjects(content).some((block) => block['type'] === type && isBroken(block)),
  );

const inParts = (field: string): Finder =>
  inList('contents', ({ parts }) =>
    asObjects(parts).some((part) => part[field] && !asObject(part[field])['name']),
  );

function repeated(names: string[]): string | undefined {
  const seen = new Set<string>();
  return names.find((name) => seen.size === seen.add(name).size);
}

const callsOf = ({ messages }: Conversation) => messages.flatMap(({ toolCalls }) => toolCalls);
const isEmpty = (value: unknown): boolean => value === '' || (Array.isArray(value) && value.length === 0);
const isMisnamed = (name: unknown): boolean => typeof name === 'string' && !/^[\w-]+$/.test(name);

function isBlank({ content }: JsonObject): boolean {
  const texts = typeof content === 'string' ? [content] : asObjects(content).map(({ text }) => text);
  return texts.length > 0 && texts.every((text) => typeof text === 'string' && /^\s+$/.test(text));
}

const TOOL_NAME = "a tool's name may hold only letters, digits, _ and -";

const RULES: Record<Protocol, { vendor: string; rules: Record<string, Finder> }> = {
  anthropic: {
    vendor: 'Anthropic',
    rules: {
      'text content blocks must be non-empty': inBlocks('text', ({ text }) => text === ''),
      'text content blocks must contain non-whitespace text': inList('messages', isBlank),
      'all messages must have non-empty content, except for a final assistant message': inList(
        'messages',
        ({ role, content }, isLast) =>
          isEmpty(content) && (role === 'user' || (role === 'assistant' && !isLast)),
      ),
      'a thinking block must have its signature': inBlocks('thinking', ({ signature }) => !signature),
      'tool_use ids must be unique': (request) => repeated(callsOf(request).map(({ id }) => id)),
      'tool names must be unique': ({ tools }) => repeated(tools.filter(Boolean)),
      [TOOL_NAME]: inList('tools', ({ name }) => isMisnamed(name)),
    },
  },
  // Many servers that speak this protocol take any name for a tool.
  'openai-chat': {
    vendor: 'OpenAI',
    rules: {
      'tool_calls must not be an empty array': inList(
        'messages',
        (entry) => Array.isArray(entry['tool_calls']) && isEmpty(entry['tool_calls']),
      ),
      'a tool call must have a name': (request) => callsOf(request).find(({ name }) => !name)?.id,
    },
  },
  'openai-responses': {
    vendor: 'OpenAI',
    rules: {
      'a tool call must have a name': inList(
        'input',
        ({ type, name }) => type === 'function_call' && !asString(name),
      ),
      [TOOL_NAME]: inList('tools', ({ type, name }) => type === 'function' && isMisnamed(name)),
    },
  },
  gemini: {
    vendor: 'Google',
    rules: {
      'contents.parts must not be empty': inList('contents', ({ parts = [] }) => isEmpty(parts)),
      'a functionCall must have a name': inParts('functionCall'),
      'a functionResponse must have a name': inParts('functionResponse'),
    },
  },
};

/** Every vendor wants tool calls and results to pair up. */
function pairingFault(conversation: Conversation): string | undefined {
  const calls = callsOf(conversation);
  const results = conversation.messages.flatMap((entry) => entry.toolResults);
  const answered = new Set(results.map((result) => result.callId));
  const unanswered = calls.find((call) => !answered.has(call.id));
  if (unanswered) return `the tool call ${unanswered.id} (${unanswered.name}) has no result`;
  const called = new Set(calls.map((call) => call.id));
  const stray = results.find((result) => !called.has(result.callId));
  return stray && `the tool result for ${stray.callId} answers no tool call`;
}

/** Who would refuse this request, and by which rule. */
export function refusalOf(request: ModelRequest): { vendor: string; reason: string } | undefined {
  const { vendor, rules } = RULES[request.protocol];
  for (const [rule, find] of Object.entries(rules)) {
    const place = find(request);
    if (place !== undefined) return { vendor, reason: `${place}: ${rule}` };
  }
  const reason = pairingFault(request);
  return reason ? { vendor: 'a real provider', reason } : undefined;
}
