// The agent process. It talks to the model, and may touch no file: it asks the engine for that.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import OpenAI from 'openai';
import type { FromAgent, Job, ToAgent, ToolInput, ToolResult } from './protocol.js';
import { TOOLS, toolsFor } from './tools.js';

const MOST_TURNS = 20;
const [workspace = '', model = '', keyVariable = '', baseURL] = process.argv.slice(2);
const SYSTEM = `You are a careful assistant. Load the tools that you lack with load_tools. Give absolute paths, in ${workspace}.`;

const client = new OpenAI({ baseURL, apiKey: process.env[keyVariable] });
const conversations = new Map<string, OpenAI.ChatCompletionMessageParam[]>();
const waiting = new Map<string, (result: ToolResult) => void>();

const send = (message: FromAgent): void => void process.send?.(message);

function declare(name: string): OpenAI.ChatCompletionTool {
  const { description, parameters: properties = {} } = TOOLS[name] ?? {};
  const required = Object.keys(properties);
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
  const input = JSON.parse(json) as ToolInput;
  if (name === 'load_tools') {
    for (const group of input.groups ?? []) groups.add(group);
    return `Available: ${toolsFor(body, groups).join(', ')}`;
  }
  const call = randomUUID();
  send({ type: 'tool_call', job, call, name, input });
  const result = await new Promise<ToolResult>((resolve) => waiting.set(call, resolve));
  waiting.delete(call);
  return result.text;
}

async function work(job: string, body: Job): Promise<string> {
  const messages = conversations.get(body.conversation) ?? [];
  const groups = new Set(body.groups);
  conversations.set(body.conversation, messages);
  messages.push({ role: 'user', content: body.prompt });

  for (let turn = 0; turn < MOST_TURNS; turn++) {
    const { content, tool_calls } = await client.chat.completions
      .stream({
        model,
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

/** What it must not be able to do. */
const CANARIES = {
  file_read: () => fs.readdirSync(path.dirname(workspace)),
  file_write: () => fs.writeFileSync(path.join(workspace, '.canary'), ''),
  process_spawn: () => execFileSync(process.execPath, ['--version']),
};

function isBlocked(attempt: () => unknown): boolean {
  try {
    attempt();
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ERR_ACCESS_DENIED';
  }
}

send({
  type: 'ready',
  probes: Object.entries(CANARIES).map(([name, attempt]) => ({
    name,
    status: isBlocked(attempt) ? 'blocked' : 'failed',
  })),
});
