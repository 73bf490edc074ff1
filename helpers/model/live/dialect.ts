// A request as a local server needs it, with nothing lost.
import { contentText, isSystem, joinTexts } from '../../protocols/codec.js';
import type { Protocol } from '../../protocols/conversation.js';
import { asObjects, type JsonObject } from '../../text/json.js';

/** The text of `first` and of each system message in `list`, and the rest of that list. */
function gather(first: unknown, list: unknown): { text: string; rest: JsonObject[] } | undefined {
  const entries = asObjects(list);
  const contents = entries.filter(isSystem).map((entry) => entry['content']);
  if (contents.length === 0) return undefined;
  return {
    text: joinTexts([first, ...contents].map(contentText)),
    rest: entries.filter((entry) => !isSystem(entry)),
  };
}

/**
 * The fields to set in a body. All system text goes to the start, as one: Ollama's chat templates pass over the role
 * `developer`, which Codex uses, and others refuse a second system message or a late one, as Claude Code sends.
 */
export function localChanges(protocol: Protocol, body: JsonObject): JsonObject {
  if (protocol === 'anthropic') {
    const found = gather(body['system'], body['messages']);
    return found ? { system: found.text, messages: found.rest } : {};
  }
  if (protocol === 'openai-responses') {
    const found = gather(body['instructions'], body['input']);
    return found ? { instructions: found.text, input: found.rest } : {};
  }
  const found = gather('', body['messages']);
  return {
    ...(found && { messages: [{ role: 'system', content: found.text }, ...found.rest] }),
    // Ollama knows the limit only by its older name.
    max_tokens: body['max_completion_tokens'] ?? body['max_tokens'],
  };
}
