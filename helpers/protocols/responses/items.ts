// The items of the Responses API, to and from the neutral types.
import type OpenAI from 'openai';
import { asObject, asObjects, asString, isObject, type JsonObject, parseJson } from '../../text/json.js';
import { callIn } from '../answers/openai-responses.js';
import { contentText, joinTexts, newId } from '../codec.js';
import { type Message, message, type ModelRequest, type ToolCall, type ToolResult } from '../conversation.js';

export type Item = OpenAI.Responses.ResponseOutputItem;
type CallResult = Omit<ToolResult, 'callId'>;

/** Starts what a script puts where a real summary is encrypted. */
const SCRIPTED = 'scripted:';

/** The items of a request's `input`. A string stands for one user message. */
export function inputOf({ input }: JsonObject): JsonObject[] {
  return typeof input === 'string' ? [{ role: 'user', content: input }] : asObjects(input);
}

const plainOutcome = ({ output }: JsonObject): CallResult => ({ text: contentText(output), isError: false });

/** A failure is put into the text too, since rules and recordings go by that. */
function shellOutcome({ output }: JsonObject): CallResult {
  const commands = asObjects(output).map(({ stdout, stderr, outcome }) => {
    const { type, exit_code: code } = asObject(outcome);
    const exit = typeof code === 'number' && code !== 0 ? `exit code ${code}` : '';
    return { printed: [stdout, stderr].map(asString), failure: type === 'timeout' ? 'timed out' : exit };
  });
  return {
    text: joinTexts(commands.flatMap(({ printed, failure }) => [...printed, failure])),
    isError: commands.some(({ failure }) => failure),
  };
}

function patchOutcome({ output, status }: JsonObject): CallResult {
  const isError = status === 'failed';
  return { text: asString(output) || (isError ? 'failed' : ''), isError };
}

/** The items that answer a call. Each is named after its call's type. */
const OUTCOMES = new Map([
  ['function_call_output', plainOutcome],
  ['custom_tool_call_output', plainOutcome],
  ['local_shell_call_output', plainOutcome],
  ['computer_call_output', plainOutcome],
  ['shell_call_output', shellOutcome],
  ['apply_patch_call_output', patchOutcome],
]);

export function parseItem(item: JsonObject): Message | [] {
  const type = asString(item['type']);
  if (OUTCOMES.has(`${type}_output`)) return message('assistant', { toolCalls: [callIn(item)] });
  const outcome = OUTCOMES.get(type)?.(item);
  // The output of a local shell has its call's id under `id`.
  if (outcome)
    return message('user', {
      toolResults: [{ callId: asString(item['call_id'] ?? item['id']), ...outcome }],
    });
  if (type === 'agent_message') {
    // What one agent sends another is passed on as the model wrote it, which a real one does encrypted.
    const parts = asObjects(item['content']).map((part) =>
      asString(part['text'] ?? part['encrypted_content']),
    );
    return message('user', { text: parts.join('') });
  }
  const { role } = item;
  return role === 'user' || role === 'assistant' ? message(role, { text: contentText(item['content']) }) : [];
}

export function compactionItem(summary: string): Item {
  return { type: 'compaction', id: newId('cmp'), encrypted_content: SCRIPTED + summary };
}

/** The summary in an item from `compactionItem`. A real one cannot be read. */
export function summaryIn({ type, encrypted_content: content }: JsonObject): string {
  const text = type === 'compaction' ? asString(content) : '';
  return text.startsWith(SCRIPTED) ? text.slice(SCRIPTED.length) : '';
}

/** The built-in tools that the client runs. Their calls are items of their own, with the input in a field. */
const BUILT_IN = new Map<string, (input: JsonObject) => JsonObject>([
  [
    'shell',
    (input) => ({
      id: newId('sh'),
      action: { timeout_ms: null, max_output_length: null, ...input },
      environment: null,
    }),
  ],
  ['apply_patch', (operation) => ({ id: newId('apc'), operation })],
]);

export function callItem({ id, name, arguments: text, freeform }: ToolCall, { body }: ModelRequest): Item {
  const builtIn = asObjects(body['tools']).some(({ type }) => type === name) && BUILT_IN.get(name);
  const input = builtIn && parseJson(text);
  if (builtIn && isObject(input))
    return { type: `${name}_call`, call_id: id, status: 'completed', ...builtIn(input) } as Item;

  const dot = name.lastIndexOf('.');
  const named = {
    call_id: id,
    name: name.slice(dot + 1),
    namespace: dot > 0 ? name.slice(0, dot) : undefined,
  };
  if (freeform) return { type: 'custom_tool_call', id: newId('ctc'), ...named, input: text };
  return { type: 'function_call', id: newId('fc'), status: 'completed', ...named, arguments: text };
}

/** An input item as the API gives it back: with an id, and a message with its type and a list of parts. */
export function asListed(item: JsonObject, id: string): JsonObject {
  const { role, content } = item;
  if (!role) return { id, ...item };
  const part = role === 'assistant' ? { type: 'output_text', annotations: [] } : { type: 'input_text' };
  const parts = typeof content === 'string' ? [{ ...part, text: content }] : content;
  return { id, type: 'message', status: 'completed', ...item, content: parts };
}
