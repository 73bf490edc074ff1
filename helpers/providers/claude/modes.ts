import type { PermissionModes } from '../cli.js';
import { bothWays, printDecision } from '../modes.js';

/** The flag that skips all permissions is refused for root, so the tools are allowed by name. */
export const COMMON_TOOLS = [
  '--permission-mode',
  'acceptEdits',
  '--allowedTools',
  'Bash,Read,Write,Edit,Agent,Skill',
];
/** The mode in which it asks. */
export const ASKING = ['--permission-mode', 'default'];
const PLAN = ['--permission-mode', 'plan'];

/** Arguments for a hook that answers the permission questions about some tools. */
function answering(matcher: string, command: string): string[] {
  const hooks = [{ type: 'command', command }];
  return ['--settings', JSON.stringify({ hooks: { PermissionRequest: [{ matcher, hooks }] } })];
}

/** For all that has no name which is known beforehand. A question to the user is left to the user. */
const ALLOW_THE_REST = answering('^(?!AskUserQuestion$)', printDecision({ behavior: 'allow' }));

const REFUSAL = printDecision({ behavior: 'deny', message: 'Cannot write while in plan mode.' });

/** Headless, plan mode refuses an edit. In a terminal it would ask. */
const REFUSE_EDITS = answering(
  'Write|Edit|NotebookEdit',
  `if grep -q '"permission_mode":"plan"'; then ${REFUSAL}; fi`,
);

/** Claude Code's permission modes. */
export const modes: PermissionModes = {
  presets: [COMMON_TOOLS, ASKING],
  flags: ['--permission-mode', '--dangerously-skip-permissions'],
  allow: bothWays(...COMMON_TOOLS, ...ALLOW_THE_REST),
  default: bothWays(...ASKING),
  plan: { headless: PLAN, interactive: [...PLAN, ...REFUSE_EDITS] },
};
