import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { AgentProcess } from './agent-process.js';
import { audit, verifyAudit } from './audit.js';
import { snapshot } from './chronicle.js';
import type { Job, Mode, ToolResult } from './protocol.js';
import { objectionTo } from './shield.js';

export interface Session {
  id: string;
  mode: Mode;
  history: string[];
}

export type Emit = (type: string, fields?: object) => void;

export const agent = new AgentProcess();
export const sessions = new Map<string, Session>();

export function status(): object {
  return {
    agentConnected: agent.connected,
    sessions: sessions.size,
    sandbox: { active: agent.confined, mechanism: 'node-permission' },
  };
}

export const COMMANDS: Record<string, (session: Session) => object> = {
  '/status': ({ mode }) => ({ ...status(), mode }),
  '/doctor': () => ({ agent: agent.connected, sandbox: agent.confined, audit: verifyAudit().valid }),
  '/history': ({ history }) => ({ history }),
};

export async function respond(session: Session, prompt: string, emit: Emit): Promise<void> {
  const { text, ok } = await run(
    { conversation: session.id, prompt, mode: session.mode, isSubAgent: false },
    emit,
  );
  session.history.push(prompt, text);
  emit(ok ? 'response_complete' : 'error', { content: text });
}

function run(job: Job, emit: Emit): Promise<ToolResult> {
  return agent.run(job, {
    onToken: (text) => !job.isSubAgent && emit('llm_token', { text }),
    onToolsLoaded: (tools) => emit('tools_loaded', { tools }),
    onToolCall: async (tool, input) => {
      emit('action_started', { tool });
      const result = await act(job, tool, input, emit).catch((error: Error) => ({
        text: `Error: ${error.message}`,
        ok: false,
      }));
      emit('action_completed', { tool, ok: result.ok });
      return result;
    },
  });
}

/** The agent only proposes. Every action is judged and audited here, whatever tools the model was offered. */
async function act(job: Job, tool: string, input: Record<string, string>, emit: Emit): Promise<ToolResult> {
  const { path: file = '', content = '', task = '' } = input;
  const offTheRecord =
    tool === 'write_file' && job.mode === 'otr' ? 'the session is off the record' : undefined;
  const objection = tool === 'create_agent' ? undefined : (offTheRecord ?? objectionTo(file));
  const verdict = objection ? 'BLOCK' : 'ALLOW';
  emit('shield_verdict', { tool, verdict, reason: objection });
  audit({ tool, path: file, verdict });
  console.log(`${verdict} ${tool} ${file}`);
  if (objection) return { text: `Blocked: ${objection}.`, ok: false };

  if (tool === 'read_file') return { text: fs.readFileSync(file, 'utf8'), ok: true };
  if (tool === 'write_file') {
    emit('snapshot_taken', { id: snapshot(file), path: file });
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    return { text: `Wrote ${file}.`, ok: true };
  }
  const conversation = randomUUID();
  emit('sub_agent_spawned', { task });
  const result = await run({ conversation, prompt: task, mode: job.mode, isSubAgent: true }, emit);
  agent.forget(conversation);
  emit('sub_agent_completed', { content: result.text });
  return result;
}
