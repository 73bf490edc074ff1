import { ADAPTER_SECONDS, adaptersFor, COMMON_EVENTS, type Dialect, groupedHooks } from '../hook-scripts.js';
import type { ProviderHooks } from '../hooks.js';
import { nodeCommand } from '../node-command.js';

/** It also fires its prompt event when it sends a tool's result or a stop hook's reason. */
const DIALECT: Dialect = { passesOver: { prompt: 'input.submitted_prompt === undefined' } };

/** Qwen Code's hooks. */
export const hooks: ProviderHooks = {
  events: COMMON_EVENTS,
  otherEvents: [
    ...['PostToolUseFailure', 'PermissionRequest', 'Notification', 'StopFailure'],
    ...['SubagentStart', 'SubagentStop', 'PostCompact'],
  ],
  shellTools: ['run_shell_command'],
  files(scripts, folders) {
    const { adapters, files } = adaptersFor(scripts, folders, COMMON_EVENTS, DIALECT);
    const settings = groupedHooks(adapters, ({ file }) => ({
      command: nodeCommand(file),
      timeout: ADAPTER_SECONDS,
    }));
    return { ...files, '.qwen/settings.json': settings };
  },
  commands: {
    shell: 'bashOnPath',
    declaredIn: [
      ...['settings.json', 'skills', 'agents'].flatMap((name) => [`~/.qwen/${name}`, `.qwen/${name}`]),
      '~/.qwen/extensions',
    ],
    // It reads a large number as milliseconds, which were its unit once.
    limitMs: (timeout = 60) => (timeout >= 1000 ? timeout : timeout * 1000),
  },
};
