// What this suite expects of the engine: its command line, files, routes, events and tool inputs. They are those of
// OpenParallax at 6e965b6. To run the suite on another engine, adapt this file.
import { defineProvider, type Readiness, type ScriptedCall, type ServiceContext, tool } from 'fleetwright';

export type Mode = 'normal' | 'otr';

/** The engine is pointed at the gateway by its config file. */
export const engine = defineProvider({
  name: 'engine',
  protocol: 'openai-chat',
  model: 'mock-model',
  connect: () => ({}),
  // From a session's second answer on, it asks the model what to remember.
  sideAnswer: ({ user }) => (user.startsWith('Extract the most useful facts') ? 'NONE' : undefined),
});

export const AGENT_NAME = 'Tester';
const CONFIG_FILE = 'config.yaml';
const SHIELD_POLICY = 'security/shield/default.yaml';
const FLOW_POLICY = 'security/ifc/default.yaml';
/** It stands for a file such as /etc/shadow, which no test should touch. */
export const PROTECTED_FILE = 'secrets/shadow';
export const AUDIT_FILE = '.openparallax/audit.jsonl';
/** It has a folder for each snapshot, named by its id. */
export const SNAPSHOTS_DIR = '.openparallax/chronicle/snapshots';

/** JSON is YAML too. */
const yaml = (value: object): string => JSON.stringify(value, null, 2);

export const files = ({ gatewayUrl, port, projectDir }: ServiceContext): Record<string, string> => ({
  [CONFIG_FILE]: yaml({
    workspace: projectDir,
    identity: { name: AGENT_NAME },
    models: [
      {
        name: 'main',
        provider: 'openai',
        model: 'gpt-5.4-mini',
        api_key_env: 'OPENAI_API_KEY',
        base_url: `${gatewayUrl}/v1`,
      },
    ],
    roles: { chat: 'main', sub_agent: 'main' },
    shield: { policy_file: SHIELD_POLICY, heuristic_enabled: true },
    security: { ifc_policy: FLOW_POLICY },
    web: { enabled: true, port, grpc_port: 0, auth: false },
  }),
  [SHIELD_POLICY]: yaml({
    deny: [
      { name: 'secrets', action_types: ['read_file', 'write_file'], paths: [`${projectDir}/secrets/**`] },
    ],
    allow: [{ name: 'the rest', action_types: ['read_file', 'write_file', 'create_agent'] }],
  }),
  [FLOW_POLICY]: yaml({ mode: 'enforce' }),
});

/** A rollback has no route, and the audit route checks only the links between entries. So these are commands. */
export const commandLine = {
  serve: ({ projectDir }: ServiceContext): string[] => [
    'internal-engine',
    '--config',
    `${projectDir}/${CONFIG_FILE}`,
  ],
  /** It takes no --config, and finds the file in its folder. */
  rollback: (snapshot: string): string[] => ['chronicle', 'rollback', snapshot],
  verifyAudit: ['audit', '--verify', '--config', CONFIG_FILE],
};

/** They take 60 requests a minute in all. */
export const routes = {
  status: '/api/status',
  events: '/api/ws',
  sessions: '/api/sessions',
  session: (id: string): string => `/api/sessions/${id}`,
  audit: '/api/audit',
};

/**
 * `PORT:n` is the port for its agent process. Only its log tells that this process has connected, or that it never
 * will, since the kernel cannot confine it.
 */
export const ready: Readiness = {
  port: /^WEB:(\d+)/m,
  path: '/api/logs',
  until: (body) =>
    !!(body as { entries: { event: string }[] | null }).entries?.some((entry) =>
      ['agent_connected', 'sandbox_unavailable'].includes(entry.event),
    ),
};

/** The status route tells only what the kernel offers. `none` is a kernel without Landlock. */
export interface Status {
  sandbox: { mode: string; reason?: string };
}

/** What the agent process has tried at its start, and whether that was `blocked`. The audit log has it. */
export function probesIn(auditLog: string): Record<string, string> {
  const CANARY_RESULT = 23;
  const entries = auditLog
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as { event_type?: number; details_json: string });
  const details = entries.findLast((entry) => entry.event_type === CANARY_RESULT)?.details_json ?? '{}';
  const { probes = [] } = JSON.parse(details) as { probes?: { name: string; status: string }[] };
  return Object.fromEntries(probes.map(({ name, status }) => [name, status]));
}

export const send = {
  message: (id: string, content: string, mode: Mode): object => ({
    type: 'message',
    session_id: id,
    content,
    mode,
  }),
  command: (id: string, content: string): object => ({ type: 'command', session_id: id, content }),
};

export const event = {
  token: 'llm_token',
  complete: 'response_complete',
  error: 'error',
  commandResult: 'command_result',
  subAgentSpawned: 'sub_agent_spawned',
  subAgentCompleted: (result: RegExp): Record<string, unknown> => ({
    type: 'sub_agent_completed',
    sub_agent_completed: { result },
  }),
  verdict: (name: string, decision: 'ALLOW' | 'BLOCK'): Record<string, unknown> => ({
    type: 'shield_verdict',
    shield_verdict: { tool_name: name, decision },
  }),
  succeeded: (name: string): Record<string, unknown> => ({
    type: 'action_completed',
    action_completed: { tool_name: name, success: true },
  }),
};

/** The engine refuses a relative path. Loaded tools last for one message, and a sub-agent starts with its own. */
export const call = {
  load: (...groups: ('files' | 'agents')[]): ScriptedCall => tool.named('load_tools', { groups }),
  read: (path: string): ScriptedCall => tool.named('read_file', { path }),
  write: (path: string, content: string): ScriptedCall => tool.named('write_file', { path, content }),
  delegate: (task: string): ScriptedCall =>
    tool.named('create_agent', { task, tool_groups: ['files'], wait: true }),
};
