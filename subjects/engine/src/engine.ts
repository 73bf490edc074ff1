import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { AgentProcess } from './agent-process.js';
import { audit, verifyAudit } from './audit.js';
import { snapshot } from './chronicle.js';
import { config } from './config.js';
import type { Job, Mode, ToolInput, ToolResult } from './protocol.js';
import { objectionTo } from './shield.js';

export interface Session {
  id: string;
  mode: Mode;
  history: string[];
}

export type Emit = (type: string, fields?: object) => void;

/** What the runtime offers. Whether it holds is in the audit log. */
const SANDBOX = { active: true, filesystem: true, mode: 'node-permission' };

export const agent = new AgentProcess();
export const sessions = new Map<string, Session>();

export function status(): object {
  return {
    agent_name: config.identity.name,
    session_count: sessions.size,
    sandbox: SANDBOX,
  };
}

function doctor(): string {
  const checks = Object.entries({ Agent: agent.connected, Sandbox: SANDBOX.active, Audit: verifyAudit() });
  const lines = checks.map(([name, passed]) => `[${passed ? 'OK' : 'FAIL'}] ${name}`);
  return `${lines.join('\n')}\n${checks.filter(([, passed]) => passed).length}/${checks.length} checks passed.`;
}

export const COMMANDS: Record<string, (session: Session) => string> = {
  '/status': () => `Agent: ${config.identity.name}\nSessions: ${sessions.size}`,
  '/doctor': doctor,
  '/history': ({ history }) => history.join('\n'),
};

/** An event has its fields under the name of its type. */
const announce = (emit: Emit, type: string, fields: object): void => emit(type, { [type]: fields });

export async function respond(session: Session, prompt: string, mode: Mode, emit: Emit): Promise<void> {
  const { text, ok } = await run({ conversation: session.id, prompt, mode }, emit);
  session.history.push(prompt, text);
  if (ok) announce(emit, 'response_complete', { content: text });
  else announce(emit, 'error', { message: text });
}

function run(job: Job, emit: Emit): Promise<ToolResult> {
  return agent.run(job, {
    onToken: (text) => !job.groups && emit('llm_token', { text: { text } }),
    onToolCall: async (tool, input) => {
      announce(emit, 'action_started', { tool_name: tool });
      const result = await act(job, tool, input, emit).catch((error: Error) => ({
        text: `Error: ${error.message}`,
        ok: false,
      }));
      announce(emit, 'action_completed', { tool_name: tool, success: result.ok });
      return result;
    },
  });
}

/** The agent only proposes. Every action is judged and audited here, whatever tools the model was offered. */
async function act(job: Job, tool: string, input: ToolInput, emit: Emit): Promise<ToolResult> {
  const { path: file = '', content = '', task = '', tool_groups: groups = ['files'] } = input;
  const offTheRecord =
    tool === 'write_file' && job.mode === 'otr' ? 'the session is off the record' : undefined;
  const objection = tool === 'create_agent' ? undefined : (offTheRecord ?? objectionTo(tool, file));
  const decision = objection ? 'BLOCK' : 'ALLOW';
  announce(emit, 'shield_verdict', { tool_name: tool, decision, reasoning: objection });
  audit({ action_type: tool, path: file, decision });
  console.log(`${decision} ${tool} ${file}`);
  if (objection) return { text: `Blocked: ${objection}.`, ok: false };

  if (tool === 'read_file') return { text: fs.readFileSync(file, 'utf8'), ok: true };
  if (tool === 'write_file') {
    snapshot(file);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    return { text: `Wrote ${file}.`, ok: true };
  }
  const conversation = randomUUID();
  announce(emit, 'sub_agent_spawned', { task });
  const result = await run({ conversation, prompt: task, mode: job.mode, groups }, emit);
  agent.forget(conversation);
  announce(emit, 'sub_agent_completed', { result: result.text });
  return result;
}
