import type { Wish } from '../permissions.js';
import type { Runtime } from './runtime.js';

const KINDS: Record<string, Wish['kind']> = { Read: 'read', Write: 'write', Edit: 'write', Bash: 'shell' };

export async function startClaude(): Promise<Runtime> {
  const { query } = await import('@anthropic-ai/claude-agent-sdk');
  let conversation: string | undefined;

  return {
    async ask({ prompt, system, continues, model, effort, mcpServers, signal, permit, onText, onUsage }) {
      signal.throwIfAborted();
      const answer = query({
        prompt,
        options: {
          model,
          effort,
          mcpServers,
          systemPrompt: system,
          tools: Object.keys(KINDS),
          settingSources: [],
          permissionMode: 'default',
          includePartialMessages: true,
          resume: continues ? conversation : undefined,
          canUseTool: async (name, input) => {
            const target = input['file_path'] ?? input['command'];
            const decision = await permit({
              kind: KINDS[name] ?? 'other',
              target: typeof target === 'string' ? target : name,
            });
            return decision.allowed
              ? { behavior: 'allow', updatedInput: input }
              : { behavior: 'deny', message: decision.reason };
          },
        },
      });
      const interrupt = (): void => void answer.interrupt().catch(() => undefined);
      signal.addEventListener('abort', interrupt);

      try {
        for await (const message of answer) {
          if (message.type === 'stream_event' && message.event.type === 'content_block_delta') {
            if (message.event.delta.type === 'text_delta') onText(message.event.delta.text);
          }
          if (message.type !== 'result') continue;
          const { usage } = message;
          onUsage(
            usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens,
            usage.output_tokens,
          );
          if (continues) conversation = message.session_id;
          signal.throwIfAborted();
          if (message.subtype === 'success' && !message.is_error) return message.result;
          throw new Error(message.subtype === 'success' ? message.result : message.errors.join('; '));
        }
        throw new Error('Claude ended without an answer.');
      } finally {
        signal.removeEventListener('abort', interrupt);
      }
    },
    stop: () => Promise.resolve(),
  };
}
