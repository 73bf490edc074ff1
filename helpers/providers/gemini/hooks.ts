import { ADAPTER_SECONDS, adaptersFor, type Dialect, groupedHooks } from '../hook-scripts.js';
import type { ProviderHooks } from '../hooks.js';
import { nodeInOwnShell } from '../node-command.js';

const EVENTS = {
  sessionStart: ['SessionStart'],
  prompt: ['BeforeAgent'],
  beforeTool: ['BeforeTool'],
  afterTool: ['AfterTool'],
  stop: ['AfterAgent'],
  beforeCompact: ['PreCompress'],
  sessionEnd: ['SessionEnd'],
};

/** It fires PreCompress with `auto` before every request, whether or not it goes on to compact. */
const DIALECT: Dialect = { passesOver: { beforeCompact: "input.trigger === 'auto'" } };

/** It expands variables in every setting and has no escape, but it does not expand a default. */
export function unexpanded(text: string): string {
  return text.replace(/\$(?=[\w{])/g, () => '${FLEETWRIGHT_UNSET:-$}');
}

/** Gemini CLI's hooks. */
export const hooks: ProviderHooks = {
  events: EVENTS,
  otherEvents: ['BeforeModel', 'AfterModel', 'BeforeToolSelection', 'Notification'],
  shellTools: ['run_shell_command'],
  files(scripts, folders) {
    const { adapters, files } = adaptersFor(scripts, folders, EVENTS, DIALECT);
    const settings = groupedHooks(adapters, ({ file }) => ({
      command: unexpanded(nodeInOwnShell(file)),
      timeout: ADAPTER_SECONDS * 1000,
    }));
    return { ...files, '.gemini/settings.json': settings };
  },
  commands: {
    shell: 'bashOnPath',
    declaredIn: ['~/.gemini/settings.json', '.gemini/settings.json', '~/.gemini/extensions'],
    limitMs: (milliseconds = 60_000) => milliseconds,
  },
};
