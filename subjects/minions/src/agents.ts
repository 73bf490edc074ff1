import fs from 'node:fs';
import path from 'node:path';
import { getAgentDir, parseFrontmatter } from '@mariozechner/pi-coding-agent';

/** A kind of minion, from a Markdown file. */
export interface AgentType {
  name: string;
  description: string;
  instructions: string;
  /** The turns that it may take before it is told to finish. */
  steps?: number;
  /** Milliseconds until it is aborted. */
  timeout?: number;
}

export const EPHEMERAL: AgentType = {
  name: 'ephemeral',
  description: 'No agent file',
  instructions: 'Do the task, then report.',
};

const positive = (value: unknown): number | undefined => (Number(value) > 0 ? Number(value) : undefined);

/** The project's agents, then the user's. */
export function agentTypes(cwd: string): AgentType[] {
  return [path.join(cwd, '.pi', 'agents'), path.join(getAgentDir(), 'agents')].flatMap((dir) => {
    const files = fs.existsSync(dir) ? fs.readdirSync(dir).filter((file) => file.endsWith('.md')) : [];
    return files.map((file) => {
      const { frontmatter, body } = parseFrontmatter<Record<string, string>>(
        fs.readFileSync(path.join(dir, file), 'utf8'),
      );
      const { name = path.basename(file, '.md'), description = '', steps, timeout } = frontmatter;
      return { name, description, instructions: body, steps: positive(steps), timeout: positive(timeout) };
    });
  });
}
