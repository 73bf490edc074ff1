import { ADAPTER_SECONDS, adaptersFor, COMMON_EVENTS, groupedHooks } from '../hook-scripts.js';
import type { ProviderHooks } from '../hooks.js';
import { nodeCommand } from '../node-command.js';

/** It grants no more to a hook at the end of a session. */
const SESSION_END_SECONDS = 3;

/** Codex's hooks. */
export const hooks: ProviderHooks = {
  events: COMMON_EVENTS,
  otherEvents: ['PermissionRequest', 'PostCompact', 'SubagentStart', 'SubagentStop'],
  shellTools: ['Bash'],
  files(scripts, folders) {
    const { adapters, files } = adaptersFor(scripts, folders, COMMON_EVENTS);
    const declared = groupedHooks(adapters, ({ event, file }) => ({
      command: nodeCommand(file),
      timeout: event === 'sessionEnd' ? SESSION_END_SECONDS : ADAPTER_SECONDS,
    }));
    return { ...files, '.codex/hooks.json': declared };
  },
  commands: {
    shell: 'account',
    toolVariable: 'CODEX_CI',
    declaredIn: [
      ...['hooks.json', 'config.toml'].flatMap((name) => [`~/.codex/${name}`, `.codex/${name}`]),
      '~/.codex/plugins',
    ],
    limitMs: (seconds, event) =>
      1000 * (event === 'SessionEnd' ? Math.min(seconds ?? 1, SESSION_END_SECONDS) : (seconds ?? 600)),
  },
};
