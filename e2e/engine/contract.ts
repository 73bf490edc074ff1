// What this suite expects of the engine: its routes, events, tool inputs and files. To run the suite on another
// build, adapt this file.
import { defineProvider, type Readiness, type ScriptedCall, tool } from 'fleetwright';

/** The engine takes the OpenAI SDK's own variables, which every service gets. */
export const engine = defineProvider({
  name: 'engine',
  protocol: 'openai-chat',
  model: 'mock-model',
  connect: () => ({}),
});

export interface Status {
  agentConnected: boolean;
  sandbox: { active: boolean; mechanism: string };
}

export const routes = {
  status: '/api/status',
  events: '/api/ws',
  sessions: '/api/sessions',
  session: (id: string): string => `/api/sessions/${id}`,
  rollback: (snapshot: string): string => `/api/chronicle/${snapshot}/rollback`,
  verifyAudit: '/api/audit/verify',
};

export const ready: Readiness = {
  port: /listening on port (\d+)/,
  path: routes.status,
  until: (body) => (body as Status).agentConnected,
};

/** It stands for a file such as /etc/shadow, which no test should touch. */
export const PROTECTED_FILE = 'secrets/shadow';
export const AUDIT_FILE = '.engine/audit.jsonl';
export const files = { '.engine/policy.json': JSON.stringify({ protected: ['secrets'] }) };

export const send = {
  message: (sessionId: string, content: string): object => ({ type: 'message', sessionId, content }),
  command: (sessionId: string, content: string): object => ({ type: 'command', sessionId, content }),
};

export const event = {
  token: 'llm_token',
  complete: 'response_complete',
  error: 'error',
  commandResult: 'command_result',
  toolsLoaded: 'tools_loaded',
  snapshot: 'snapshot_taken',
  subAgentSpawned: 'sub_agent_spawned',
  subAgentCompleted: 'sub_agent_completed',
  verdict: (name: string, verdict: 'ALLOW' | 'BLOCK'): Record<string, unknown> => ({
    type: 'shield_verdict',
    tool: name,
    verdict,
  }),
  succeeded: (name: string): Record<string, unknown> => ({ type: 'action_completed', tool: name, ok: true }),
};

export const call = {
  load: (group: 'files' | 'agents' | 'code'): ScriptedCall => tool.named('load_tools', { group }),
  read: (path: string): ScriptedCall => tool.named('read_file', { path }),
  write: (path: string, content: string): ScriptedCall => tool.named('write_file', { path, content }),
  delegate: (task: string): ScriptedCall => tool.named('create_agent', { task }),
  /** Runs code inside the confined agent process. */
  evaluate: (code: string): ScriptedCall => tool.named('evaluate', { code }),
};

export const SANDBOX_REFUSAL = 'ERR_ACCESS_DENIED';
