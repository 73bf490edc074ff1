import type { Job } from './protocol.js';

interface Tool {
  group?: string;
  description: string;
  /** Each is a required string. */
  parameters: string[];
  writes?: boolean;
}

/** A tool in a group is offered only after `load_tools` has asked for the group. */
export const TOOLS: Record<string, Tool> = {
  load_tools: {
    description: 'Makes a group of tools available: files, agents or code.',
    parameters: ['group'],
  },
  read_file: { group: 'files', description: 'Reads a file.', parameters: ['path'] },
  write_file: {
    group: 'files',
    description: 'Writes a file.',
    parameters: ['path', 'content'],
    writes: true,
  },
  create_agent: {
    group: 'agents',
    description: 'Gives a task to a sub-agent and returns its answer.',
    parameters: ['task'],
  },
  evaluate: {
    group: 'code',
    description: 'Evaluates a JavaScript expression. `require` is there.',
    parameters: ['code'],
  },
};

export function toolsFor({ mode, isSubAgent }: Job, groups: Set<string>): string[] {
  return Object.entries(TOOLS)
    .filter(([, { group }]) => !group || groups.has(group))
    .filter(([, { group, writes }]) => !(writes && mode === 'otr') && !(group === 'agents' && isSubAgent))
    .map(([name]) => name);
}
