import { imagesIn, inlined } from '../attachments.js';
import type { ProviderCli } from '../cli.js';
import { bothWays } from '../modes.js';
import { byNumber, labelsIn } from '../questions.js';
import { changesParentFolders } from './parent-folders.js';

export const cli: ProviderCli = {
  command: 'opencode',
  install: 'npx fleetwright install opencode',
  npm: { package: 'opencode-ai', tested: '1.19.5' },
  // It puts quotes around an argument that holds a space, and sends them to the model.
  promptOnStdin: true,
  headless: (_prompt, extra) => ['run', '--auto', ...extra],
  // The hints under the input box wrap beside a long path, so only the first word of one is matched.
  ready: /gateway.*\n\s*╹▀+[\s\S]*ctrl\+p/,
  busy: /esc\s+(again to )?interrupt/,
  enterDelayMs: 0,
  permission: { question: /Permission required[\s\S]*?Allow once/, approve: 'Enter', deny: 'Escape' },
  modes: {
    presets: [['--auto']],
    flags: ['--auto', '--agent plan'],
    allow: bothWays('--auto'),
    default: bothWays(),
    plan: bothWays('--agent', 'plan'),
  },
  resume: () => ['--continue'],
  // In a terminal, a text file is attached only by picking it from a list that is searched as one types.
  attach: (files, kind) =>
    kind === 'headless'
      ? { args: files.map(({ path }) => `--file=${path}`) }
      : { suffix: inlined(files), cues: imagesIn(files).map((paste) => ({ paste, shows: /\[Image \d+\]/ })) },
  choice: { shows: /enter submit/, offered: labelsIn, keys: byNumber },
  compact: { command: '/compact', done: /Compaction · .* · \d/ },
  summaryRequest: /Here is the conversation so far:/,
  changesParentFolders,
  instructionsFile: 'AGENTS.md',
  skillsDir: '.config/opencode/skills',
  interrupt: ['Escape', 'Escape'],
  quit: '/exit',
};
