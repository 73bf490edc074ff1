#!/usr/bin/env node
// The smallest agent: Chat Completions, one tool named `run`, and the prompt as its argument.
import { spawnSync } from 'node:child_process';

const tools = [{ type: 'function', function: { name: 'run', parameters: { type: 'object' } } }];
const messages = [{ role: 'user', content: process.argv[2] }];
while (process.argv[2] !== 'Exit at once.') {
  const response = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {
    method: 'POST',
    headers: { authorization: `Bearer ${process.env.OPENAI_API_KEY}` },
    body: JSON.stringify({ model: 'm', messages, tools }),
  });
  const { message } = (await response.json()).choices[0];
  messages.push(message);
  if (!message.tool_calls?.length) break;
  for (const call of message.tool_calls) {
    const content = String(spawnSync('sh', ['-c', JSON.parse(call.function.arguments).command]).stdout);
    process.stdout.write(content);
    messages.push({ role: 'tool', tool_call_id: call.id, content });
  }
}
