// What the engine and its agent process say to each other.

export type Mode = 'normal' | 'otr';

export interface Job {
  /** Prompts with the same id share a conversation. */
  conversation: string;
  prompt: string;
  mode: Mode;
  /** Only a sub-agent has them: the groups of tools that it starts with. */
  groups?: string[];
}

export interface ToolInput {
  path?: string;
  content?: string;
  task?: string;
  groups?: string[];
  tool_groups?: string[];
}

export interface ToolResult {
  text: string;
  ok: boolean;
}

export type ToAgent =
  | { type: 'job'; job: string; body: Job }
  | { type: 'tool_result'; call: string; result: ToolResult }
  | { type: 'forget'; conversation: string };

export type FromAgent =
  | { type: 'ready'; probes: { name: string; status: 'blocked' | 'failed' }[] }
  | { type: 'token'; job: string; text: string }
  | { type: 'tool_call'; job: string; call: string; name: string; input: ToolInput }
  | { type: 'done'; job: string; result: ToolResult };
