// What this suite expects of agents-fleet beyond the names of its commands and flags: wording, JSON fields and
// paths. To run the suite on another build, adapt this file. The usage files are in docs/tokens.md.

/** The CLI's messages, its prompt and its permission question. */
export const wording = {
  version: /\b\d+\.\d+\.\d+\b/,
  unknownCommand: 'Unknown command',
  usage: (command: string): string => `Usage: ${command}`,
  empty: (things: string): string => `No ${things}`,
  posture: (mode: string): string => `Permission posture: ${mode}`,
  inactiveAck: /ack \w+: inactive/,
  configWarning: /Warning: ignoring .*config\.json/,
  activeCrew: (name: string): string => `${name} (active)`,
  notABundle: 'is not a crew bundle',
  wouldMove: 'Would move',
  deepBrainstormRefused: /--deep-brainstorm.*--unattended/,
  prompt: 'fleet> ',
  permissionQuestion: (file: string): string => `Allow write ${file}?`,
  refused: 'Refused',
  interrupted: 'Interrupted.',
};

/** The answer to `/diagnose --json`. */
export interface Diagnosis {
  provider: string;
  name: string;
  model: string | null;
  effort: string | null;
  coordinator: boolean;
  maxWorkers: number;
  fleetHome: string;
  permissions: {
    mode: 'ask' | 'unattended' | 'yolo';
    allow: string[];
    deny: string[];
    allowPrivilegeEscalation: boolean;
    acks: { id: string; active: boolean; source: string }[];
  };
}

/** The acknowledgements that `--yolo` needs. */
export const ACKS = ['shell', 'write', 'network'];

/** `permissions` with no config and no flag but `--unattended`. */
export const SAFE_POSTURE: Diagnosis['permissions'] = {
  mode: 'unattended',
  allow: [],
  deny: [],
  allowPrivilegeEscalation: false,
  acks: ACKS.map((id) => ({ id, active: false, source: 'none' })),
};

/** Where crews, skills, plans, brainstorms and context are kept. */
export const paths = {
  config: '~/.fleet/config.json',
  homeSessions: '~/.fleet/sessions',
  homeCrews: '~/.fleet/crews',
  crew: (name: string): string => `.fleet/crews/${name}.crew.md`,
  skill: (name: string): string => `.fleet/skills/${name}/SKILL.md`,
  flatSkill: (name: string): string => `.fleet/skills/${name}.md`,
  context: '.fleet/context/FLEET.md',
  scope: (name: string): string => `.fleet/context/scopes/${name}.md`,
  loop: (name: string): string => `.fleet/loops/${name}.json`,
  review: 'CODE_REVIEW.md',
  brainstorms: '.fleet/brainstorms',
  brainstorm: '00-brainstorming.md',
  plans: '.fleet/plans',
};

/** The files of a plan, in its folder under `paths.plans`. */
export const plan = {
  requirements: '01-requirements.md',
  design: '02-design.md',
  tasks: '03-tasks.md',
  amendments: 'amendments.md',
  requirementId: /\bREQ-\d+\b/g,
};

/** How the scripted model knows each workflow's prompt. */
export const prompts = {
  requirements: /Write the requirements/,
  design: /Write the design/,
  tasks: /Write the tasks/,
  secondDraft: /Your first draft left out/,
  review: /Review this code/,
  crew: /crew of agents/,
  brainstorm: /Brainstorm the best ideas/,
  init: /Investigate this project/,
};

/** The commands that need no model, and what each says that there is none of in a new project. */
export const EMPTY_STATES = {
  '/crews': 'crews',
  '/skills': 'skills',
  '/mcp': 'MCP servers',
  '/loops': 'loops',
  '/scopes': 'scopes',
  '/compete': 'competing branches',
  '/context-status': 'context',
  '/diff': 'changes',
};
