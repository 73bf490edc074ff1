import { ADAPTER_SECONDS, adaptersFor, type Dialect } from '../hook-scripts.js';
import type { ProviderHooks } from '../hooks.js';
import { nodeCommand, nodeInPowerShell } from '../node-command.js';

/** It takes Claude Code's names too. */
const EVENTS = {
  sessionStart: ['sessionStart', 'SessionStart'],
  prompt: ['userPromptSubmitted', 'UserPromptSubmit'],
  beforeTool: ['preToolUse', 'PreToolUse'],
  afterTool: ['postToolUse', 'PostToolUse'],
  stop: ['agentStop', 'Stop'],
  beforeCompact: ['preCompact', 'PreCompact'],
  sessionEnd: ['sessionEnd', 'SessionEnd'],
};

/** It takes a hook's reason only as JSON on standard output. */
const DIALECT: Dialect = {
  blocks: {
    prompt: "{ decision: 'block', reason }",
    beforeTool: "{ permissionDecision: 'deny', permissionDecisionReason: reason }",
    stop: "{ decision: 'block', reason }",
  },
};

/** Its own payloads do not name their event. The first of these fields that one has tells it. */
const TELLING_FIELDS = Object.entries({
  toolResult: 'postToolUse',
  errorContext: 'errorOccurred',
  error: 'postToolUseFailure',
  toolArgs: 'preToolUse',
  stopReason: 'agentStop',
  trigger: 'preCompact',
  source: 'sessionStart',
  transformedPrompt: 'userPromptTransformed',
  prompt: 'userPromptSubmitted',
  reason: 'sessionEnd',
});

/** Copilot CLI's hooks. */
export const hooks: ProviderHooks = {
  events: EVENTS,
  otherEvents: [
    ...['postToolUseFailure', 'permissionRequest', 'notification', 'errorOccurred'],
    ...['subagentStart', 'subagentStop', 'preMcpToolCall', 'userPromptTransformed'],
  ],
  shellTools: ['bash', 'powershell'],
  files(scripts, folders) {
    const { adapters, files } = adaptersFor(scripts, folders, EVENTS, DIALECT);
    const entries = adapters.map(({ ownEvent, file }) => {
      const commands = { bash: nodeCommand(file), powershell: nodeInPowerShell(file) };
      return [ownEvent, [{ type: 'command', ...commands, timeoutSec: ADAPTER_SECONDS }]] as const;
    });
    const declared = { version: 1, hooks: Object.fromEntries(entries) };
    return { ...files, '.copilot/hooks/fleetwright-scripts.json': declared };
  },
  commands: {
    shell: 'bash',
    declaredIn: [
      ...['hooks', 'settings.json', 'config.json', 'installed-plugins'].map((name) => `~/.copilot/${name}`),
      ...['.github/hooks', '.github/copilot', '.claude/settings.json', '.claude/settings.local.json'],
    ],
    limitMs: (seconds = 30) => seconds * 1000,
    eventOf: (input) => TELLING_FIELDS.find(([field]) => field in input)?.[1],
  },
};
