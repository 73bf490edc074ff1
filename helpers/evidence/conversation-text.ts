import {
  type Message,
  type ModelCall,
  type ModelRequest,
  textOf,
  type ToolCall,
} from '../protocols/conversation.js';
import { shorten } from '../text/pattern.js';
import type { Timeline } from '../timeline/timeline.js';

const LONGEST_PART = 4000;

/** The model calls of a test as a dialogue. Each shows only what its request added to the conversation. */
export function conversationText({ calls, startedAt, secrets }: Timeline): string {
  const part = (label: string, text: string): string[] =>
    text ? [`  ${label}: ${shorten(secrets.mask(text), LONGEST_PART).replaceAll('\n', '\n    ')}`] : [];
  const callLines = (toolCalls: ToolCall[]): string[] =>
    toolCalls.flatMap((call) => part(`model calls ${call.name}`, call.arguments || '{}'));

  const newInput = (request: ModelRequest): string[] => {
    if (request.turn === 1)
      return [...part('user', request.user), ...part('tools offered', request.tools.join(', '))];
    const last = request.messages.findLastIndex((entry: Message) => entry.role === 'assistant');
    return request.messages
      .slice(last + 1)
      .flatMap((entry) => entry.toolResults)
      .flatMap((result) => part(result.isError ? 'tool error' : 'tool result', result.text || '(empty)'));
  };

  const describe = (
    { method, url, status, request, reply, side, error, aborted, ...rest }: ModelCall,
    index: number,
  ): string => {
    const facts = [
      rest.agent,
      `${method} ${new URL(url).pathname}`,
      status ? `status ${status}` : 'no answer',
      `at ${Math.round(rest.startedAt - startedAt)} ms`,
      reply && `${reply.usage.input} tokens in, ${reply.usage.output} out`,
      side && 'side request',
      aborted && 'the client hung up',
    ];
    return [
      `#${index + 1} ${facts.filter(Boolean).join(' · ')}`,
      ...(request && !side ? newInput(request) : []),
      ...(reply ? [...part('model thinks', reply.reasoning), ...part('model', textOf(reply))] : []),
      ...callLines(reply?.toolCalls ?? []),
      ...part('error', error ?? ''),
    ].join('\n');
  };

  return secrets.mask(calls.map(describe).join('\n\n'));
}
