import type { JsonObject } from '../text/json.js';
import type { Conversation, Message, ModelRequest, Protocol } from './conversation.js';

/** Blocks that many CLIs put into user messages. A provider lists its own in `injected`. */
const INJECTED = [/<(system[-_]reminder|current_datetime)\b[^>]*>[\s\S]*?<\/\1>/g];

const TAG = /<system[-_]reminder\b[^>]*>|<\/system[-_]reminder>/g;

/**
 * Takes out the blocks whose tags have lines of their own. Such a block may quote an instructions file, which may speak
 * of these tags, or show one.
 */
function withoutBlocks(text: string): string {
  const blocks: [number, number][] = [];
  const open: number[] = [];
  let followsABlock = false;
  for (const { 0: tag, index } of text.matchAll(TAG)) {
    const end = index + tag.length;
    const hasOwnLine = (text[index - 1] ?? '\n') === '\n' && (text[end] ?? '\n') === '\n';
    if (!tag.startsWith('</')) {
      if (hasOwnLine) open.push(index);
      followsABlock = false;
    } else if (hasOwnLine) {
      // One that closes nothing shows that the block before it had not ended.
      const start = open.pop() ?? (followsABlock ? blocks.at(-1)?.[0] : undefined);
      if (start === undefined) continue;
      while ((blocks.at(-1)?.[0] ?? -1) >= start) blocks.pop();
      blocks.push([start, end]);
      followsABlock = true;
    }
  }
  return blocks.reduceRight((rest, [start, end]) => rest.slice(0, start) + rest.slice(end), text);
}

/** What the person typed in a message, if anything. */
export function typedText({ role, text }: Message, injected: RegExp[] = []): string {
  if (role !== 'user' || !text) return '';
  return [...INJECTED, ...injected]
    .reduce((rest, block) => rest.replace(block, ''), withoutBlocks(text))
    .trim();
}

/** Starts the id of a call that the script makes to prepare another. Such a call is no turn. */
export const PREPARATION = 'call_first_';
/** Starts the id of a provider's follow-up call, so that the conversation itself says which answers were no turn. */
export const FOLLOW_UP = 'call_then_';

export const isPreparation = ({ toolCalls }: Message): boolean => !!toolCalls[0]?.id.startsWith(PREPARATION);

/** How one runtime's conversations are read. */
export interface Reading {
  /** Text that it puts into user messages. */
  injected?: RegExp[];
  /** Matches its request for a summary. */
  summaryRequest?: RegExp;
  /** Whether a message that looks typed, with this text, came from the runtime itself. */
  isUntyped?: (text: string, index: number, messages: Message[]) => boolean;
  /** Whether the assistant's text at the end of a conversation with this prompt is the client's own. */
  isPrefill?: (text: string, user: string) => boolean;
}

/** Finds the person's last prompt in a conversation, and how far the model has come with it. */
export function toRequest(
  protocol: Protocol,
  conversation: Conversation & Pick<ModelRequest, 'receivedAt' | 'headers'>,
  body: JsonObject,
  { injected = [], summaryRequest, isUntyped, isPrefill }: Reading = {},
): ModelRequest {
  const { messages, system } = conversation;
  const tools = conversation.toolDefinitions.map(({ name }) => name);
  const request = { ...conversation, protocol, tools, user: '', turn: 1, toolResults: [], body };
  const asksForSummary =
    summaryRequest && [system, messages.at(-1)?.text ?? ''].some((text) => text.search(summaryRequest) >= 0);
  if (asksForSummary || conversation.compacts) return { ...request, compaction: true };

  const index = messages.findLastIndex((entry, at) => {
    const text = typedText(entry, injected);
    return text && !isUntyped?.(text, at, messages);
  });
  const prompt = messages[index];
  const user = prompt ? typedText(prompt, injected) : '';
  const last = messages.at(-1);
  const closing = last?.role === 'assistant' && last.toolCalls.length === 0 ? last.text : '';
  const prefill = closing && isPrefill?.(closing, user) ? closing : undefined;
  const since = messages.slice(index + 1, prefill ? -1 : undefined);
  return {
    ...request,
    ...(prefill && { prefill }),
    user,
    turn: 1 + since.filter((entry) => entry.role === 'assistant' && !isPreparation(entry)).length,
    toolResults: since
      .flatMap((entry) => entry.toolResults)
      .filter(({ callId }) => !callId.startsWith(PREPARATION)),
  };
}
