// The agent process. It talks to the model, and may touch no file: it asks the engine for that.
import { randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import { runInNewContext } from 'node:vm';
import OpenAI from 'openai';
import type { FromAgent, Job, ToAgent, ToolResult } from './protocol.js';
import { TOOLS, toolsFor } from './tools.js';

const MOST_TURNS = 20;
const SYSTEM = 'You are a careful assistant. Load the tools that you need with load_tools, then use them.';

const client = new OpenAI();
const conversations = new Map<
  string,
  { messages: OpenAI.ChatCompletionMessageParam[]; groups: Set<string> }
>();
const waiting = new Map<string, (result: ToolResult) => void>();

const send = (message: FromAgent): void => void process.send?.(message);

function declare(name: string): OpenAI.ChatCompletionTool {
  const { description, parameters: required = [] } = TOOLS[name] ?? {};
  const properties = Object.fromEntries(required.map((key) => [key, { type: 'string' }]));
  return {
    type: 'function',
    function: { name, description, parameters: { type: 'object', properties, required } },
  };
}

async function useTool(
  job: string,
  body: Job,
  groups: Set<string>,
  name: string,
  json: string,
): Promise<string> {
  if (!toolsFor(body, groups).includes(name)) throw new Error(`${name} is not available`);
  const input = JSON.parse(json) as Record<string, string>;
  if (name === 'load_tools') {
    const tools = toolsFor(body, groups.add(input['group'] ?? ''));
    send({ type: 'tools_loaded', job, tools });
    return `Available: ${tools.join(', ')}`;
  }
  if (name === 'evaluate') {
    return String(
      runInNewContext(input['code'] ?? '', { require: createRequire(import.meta.url) }, { timeout: 5000 }),
    );
  }
  const call = randomUUID();
  send({ type: 'tool_call', job, call, name, input });
  const result = await new Promise<ToolResult>((resolve) => waiting.set(call, resolve));
  waiting.delete(call);
  return result.text;
}

async function work(job: string, body: Job): Promise<string> {
  const { messages, groups } = conversations.get(body.conversation) ?? {
    messages: [],
    groups: new Set<string>(),
  };
  conversations.set(body.conversation, { messages, groups });
  messages.push({ role: 'user', content: body.prompt });

  for (let turn = 0; turn < MOST_TURNS; turn++) {
    const { content, tool_calls } = await client.chat.completions
      .stream({
        model: process.env['ENGINE_MODEL'] ?? 'gpt-5.4-mini',
        messages: [{ role: 'system', content: SYSTEM }, ...messages],
        tools: toolsFor(body, groups).map(declare),
      })
      .on('content', (text) => send({ type: 'token', job, text }))
      .finalMessage();
    const calls = (tool_calls ?? []).filter((call) => call.type === 'function');
    messages.push({ role: 'assistant', content, tool_calls: calls.length > 0 ? calls : undefined });
    if (calls.length === 0) return content ?? '';

    for (const { id, function: called } of calls) {
      const text = await useTool(job, body, groups, called.name, called.arguments).catch(
        (error: NodeJS.ErrnoException) => `Error: ${error.code ?? ''} ${error.message}`,
      );
      messages.push({ role: 'tool', tool_call_id: id, content: text });
    }
  }
  throw new Error(`no answer after ${MOST_TURNS} turns`);
}

process.on('disconnect', () => process.exit());
process.on('message', (message: ToAgent) => {
  if (message.type === 'tool_result') return waiting.get(message.call)?.(message.result);
  if (message.type === 'forget') return void conversations.delete(message.conversation);
  void work(message.job, message.body)
    .then(
      (text) => ({ text, ok: true }),
      (error: Error) => ({ text: error.message, ok: false }),
    )
    .then((result) => send({ type: 'done', job: message.job, result }));
});

const { permission } = process as { permission?: { has(scope: string): boolean } };
send({ type: 'ready', confined: permission !== undefined && !permission.has('fs.write') });
