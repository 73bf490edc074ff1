import type { Config } from '../config.js';
import type { Decision, Wish } from '../permissions.js';
import type { Flags } from '../session.js';

export interface Question extends Pick<Flags, 'model' | 'effort'> {
  prompt: string;
  system: string;
  /** Part of the person's one conversation, and not a new one. */
  continues: boolean;
  mcpServers: Config['mcpServers'];
  signal: AbortSignal;
  permit: (wish: Wish) => Promise<Decision>;
  onText: (text: string) => void;
  onUsage: (input: number, output: number) => void;
}

/** An agent SDK, as far as this CLI needs it. */
export interface Runtime {
  /** Resolves to the final text. */
  ask(question: Question): Promise<string>;
  stop(): Promise<void>;
}
