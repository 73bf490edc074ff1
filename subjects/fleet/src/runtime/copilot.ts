import type { CopilotSession, PermissionRequest } from '@github/copilot-sdk';
import type { Wish } from '../permissions.js';
import type { Question, Runtime } from './runtime.js';

const LONGEST_ANSWER_MS = 3_600_000;

function wishOf(request: PermissionRequest): Wish {
  if (request.kind === 'read') return { kind: 'read', target: request.path };
  if (request.kind === 'write') return { kind: 'write', target: request.fileName };
  if (request.kind === 'shell') return { kind: 'shell', target: request.fullCommandText };
  return { kind: 'other', target: request.kind };
}

export async function startCopilot(): Promise<Runtime> {
  const { CopilotClient } = await import('@github/copilot-sdk');
  const { COPILOT_PROVIDER_BASE_URL: baseUrl, COPILOT_PROVIDER_API_KEY: apiKey } = process.env;
  const type = process.env['COPILOT_PROVIDER_TYPE'] === 'anthropic' ? 'anthropic' : 'openai';
  const gitHubToken = process.env['COPILOT_GITHUB_TOKEN'];
  const client = new CopilotClient({ gitHubToken, useLoggedInUser: !baseUrl && !gitHubToken });
  await client.start();
  let conversation: CopilotSession | undefined;

  const open = ({ model, effort, system, mcpServers, permit }: Question): Promise<CopilotSession> =>
    client.createSession({
      model: model ?? process.env['COPILOT_MODEL'],
      reasoningEffort: effort,
      provider: baseUrl ? { type, baseUrl, apiKey } : undefined,
      systemMessage: { mode: 'append', content: system },
      mcpServers: Object.fromEntries(
        Object.entries(mcpServers).map(([name, server]) => [name, { ...server, tools: ['*'] }]),
      ),
      streaming: true,
      onPermissionRequest: async (request) => {
        const decision = await permit(wishOf(request));
        return decision.allowed ? { kind: 'approve-once' } : { kind: 'reject', feedback: decision.reason };
      },
    });

  return {
    async ask(question) {
      const { prompt, continues, signal, onText, onUsage } = question;
      const session = continues ? (conversation ??= await open(question)) : await open(question);
      signal.throwIfAborted();
      const interrupt = (): void => void session.abort().catch(() => undefined);
      signal.addEventListener('abort', interrupt);
      const stopListening = session.on((event) => {
        if (event.type === 'assistant.message_delta') onText(event.data.deltaContent);
        if (event.type === 'assistant.usage')
          onUsage(event.data.inputTokens ?? 0, event.data.outputTokens ?? 0);
      });
      try {
        const answer = await session.sendAndWait({ prompt }, LONGEST_ANSWER_MS);
        signal.throwIfAborted();
        return answer?.data.content ?? '';
      } finally {
        stopListening();
        signal.removeEventListener('abort', interrupt);
      }
    },
    stop: async () => void (await client.stop()),
  };
}
