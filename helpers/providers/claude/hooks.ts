import { ADAPTER_SECONDS, adaptersFor, COMMON_EVENTS, groupedHooks } from '../hook-scripts.js';
import type { ProviderHooks } from '../hooks.js';
import { nodeCommand } from '../node-command.js';

/** Claude Code's hooks. */
export const hooks: ProviderHooks = {
  events: COMMON_EVENTS,
  otherEvents: [
    ...['PostToolUseFailure', 'PermissionRequest', 'PermissionDenied', 'Notification', 'StopFailure'],
    ...['SubagentStart', 'SubagentStop', 'PostCompact', 'InstructionsLoaded', 'ConfigChange', 'Setup'],
  ],
  shellTools: ['Bash'],
  files(scripts, folders) {
    const { adapters, files } = adaptersFor(scripts, folders, COMMON_EVENTS);
    const settings = groupedHooks(adapters, ({ file }) => ({
      command: nodeCommand(file),
      timeout: ADAPTER_SECONDS,
    }));
    return { ...files, '.claude/settings.json': settings };
  },
  commands: {
    shell: { prefix: 'CLAUDE_CODE_SHELL_PREFIX' },
    declaredIn: [
      ...['settings.json', 'skills', 'agents', 'commands'].flatMap((name) => [
        `~/.claude/${name}`,
        `.claude/${name}`,
      ]),
      '.claude/settings.local.json',
      '~/.claude/plugins',
    ],
    limitMs: (seconds, event) => 1000 * (seconds ?? { SessionEnd: 1.5, UserPromptSubmit: 30 }[event] ?? 600),
  },
};
