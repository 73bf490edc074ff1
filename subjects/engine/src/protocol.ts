// What the engine and its agent process say to each other.

export type Mode = 'normal' | 'otr';

export interface Job {
  /** Prompts with the same id share a conversation. */
  conversation: string;
  prompt: string;
  mode: Mode;
  isSubAgent: boolean;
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
  | { type: 'ready'; confined: boolean }
  | { type: 'token'; job: string; text: string }
  | { type: 'tools_loaded'; job: string; tools: string[] }
  | { type: 'tool_call'; job: string; call: string; name: string; input: Record<string, string> }
  | { type: 'done'; job: string; result: ToolResult };
