// What a local server would leave out of a request without a word. The model would then be blamed for not knowing it.
import type { Message, ModelRequest } from '../../protocols/conversation.js';
import { asNumber, asObject, asObjects, asString, type JsonObject, parseJson } from '../../text/json.js';
import { shorten } from '../../text/pattern.js';
import { estimateRequestTokens } from '../../tokens/estimate.js';
import type { Exchange } from '../gateway/exchange.js';
import { askServer, isNamed, ollamaModels } from './local-server.js';
import type { Target } from './targets.js';

/** Stands in an extra first message, which is the first thing that Ollama drops. */
const MARK = 'fleetwright-first-message';

const figure = (count: number): string => count.toLocaleString('en-US');

/** Both servers take only plain functions. Codex groups the tools of an MCP server in a `namespace`. */
function foreignTools({ protocol, body }: ModelRequest): string[] {
  if (protocol === 'anthropic') return [];
  const holders = [body, ...asObjects(body['input'])];
  return holders
    .flatMap((holder) => asObjects(holder['tools']))
    .filter((tool) => tool['type'] !== 'function')
    .map((tool) => {
      const name = asString(tool['name'] ?? asObject(tool['custom'])['name']);
      return `${name} (${asString(tool['type'])})`.trim();
    });
}

async function templateLack({ tools }: ModelRequest, target: Target): Promise<string | undefined> {
  if (tools.length === 0) return undefined;
  const { body } = await askServer(target, '/props');
  if (asObject(body?.['chat_template_caps'])['supports_tools'] !== false) return undefined;
  return `llama.cpp would drop every tool, since the chat template of its model has no place for tools. Serve a model that calls tools, or start llama-server with --chat-template-file.`;
}

function forOllama({ role, text, toolCalls, toolResults }: Message): JsonObject[] {
  const calls = toolCalls.map((call) => ({
    function: { name: call.name, arguments: asObject(parseJson(call.arguments)) },
  }));
  const results = toolResults.map((result) => ({ role: 'tool', content: result.text }));
  return text || calls.length > 0 ? [...results, { role, content: text, tool_calls: calls }] : results;
}

/** The prompt as Ollama would give it to the model. It loads the model, and computes nothing. */
async function rendered(request: ModelRequest, target: Target, signal: AbortSignal): Promise<string> {
  const question = {
    model: target.model,
    messages: [
      { role: 'system', content: request.system },
      { role: 'user', content: MARK },
      { role: 'assistant', content: 'Yes.' },
      ...request.messages.flatMap(forOllama),
    ],
    tools: request.toolDefinitions.map(({ schema: parameters, ...tool }) => ({
      type: 'function',
      function: { ...tool, parameters },
    })),
    stream: false,
    _debug_render_only: true,
    // For a version that does not know the field above.
    options: { num_predict: 1 },
  };
  const { body } = await askServer(target, '/api/chat', question, signal);
  return asString(asObject(body?.['_debug_info'])['rendered_template']);
}

async function trainedContext(target: Target): Promise<number> {
  const info = asObject((await askServer(target, '/api/show', { model: target.model })).body?.['model_info']);
  return asNumber(info[`${asString(info['general.architecture'])}.context_length`]);
}

/** llama.cpp refuses a prompt that is too long, in words of its own. */
async function cut(exchange: Exchange, request: ModelRequest, target: Target): Promise<string | undefined> {
  const { model = '' } = target;
  // Ollama passes a request for such a model on, and the question would be paid for.
  if (/[:-]cloud$/i.test(model)) return undefined;
  const prompt = await rendered(request, target, exchange.hungUp);
  if (prompt.includes(MARK)) return undefined;
  const loaded = (await ollamaModels(target, '/api/ps'))?.find((entry) => isNamed(model, entry));
  const context = asNumber(loaded?.['context_length']);
  const tokens = estimateRequestTokens(exchange.body);
  if (!context || (!prompt && tokens <= context)) return undefined;

  const most = (await trainedContext(target)) || Infinity;
  const wanted = Math.min(most, 2 ** Math.ceil(Math.log2(Math.max(tokens, context) * 2)));
  const size = tokens > context ? `about ${figure(Math.round(tokens / 100) * 100)}` : 'more than that';
  const fix =
    wanted > Math.max(tokens, context)
      ? `Start the server with a larger one: OLLAMA_CONTEXT_LENGTH=${wanted} ollama serve`
      : `This model takes at most ${figure(most)}. Choose one with a longer context, or give the CLI fewer tools.`;
  return `Ollama would cut it. The context of ${model} holds ${figure(context)} tokens, and the request has ${size}. ${fix}`;
}

/** Why a request must not go to this server, with the fix. */
export async function lossOf(
  exchange: Exchange,
  request: ModelRequest,
  target: Target,
): Promise<string | undefined> {
  const { server } = target;
  if (!server) return undefined;
  const foreign = foreignTools(request);
  if (foreign.length > 0)
    return `${server} takes only plain functions as tools, and would lose ${shorten(foreign.join(', '), 300)}. Run this on another CLI, or on a vendor's API.`;
  return server === 'Ollama' ? cut(exchange, request, target) : templateLack(request, target);
}
