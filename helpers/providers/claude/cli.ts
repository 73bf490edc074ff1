import { mentioned } from '../attachments.js';
import type { ProviderCli } from '../cli.js';
import { byNumber, labelsIn } from '../questions.js';
import { ASKING, COMMON_TOOLS, modes } from './modes.js';
import { resume } from './resume.js';

export const cli: ProviderCli = {
  command: 'claude',
  install: 'npx fleetwright install claude',
  npm: { package: '@anthropic-ai/claude-code', tested: '2.1.358' },
  headless: (prompt, extra) => ['-p', ...COMMON_TOOLS, ...extra, '--', prompt],
  interactive: ASKING,
  ready: /^❯\s[\s\S]*(mode on|for shortcuts|edits on)/,
  // The spinner's line is drawn a frame before the hint.
  busy: /esc to interrupt|^[·✢✳✶✻✽*] \S+…/m,
  enterDelayMs: 0,
  permission: {
    question: /^─+\n(?:(?!─{20}).*\n)*.*Do you want to[\s\S]*?1\. Yes/,
    approve: 'Enter',
    deny: 'Escape',
    pressAgainMs: 300,
  },
  modes,
  resume,
  attach: (files) => ({ suffix: mentioned(files, (path) => `@"${path}"`) }),
  choice: { shows: /[Ee]nter to select/, offered: labelsIn, keys: byNumber, pressAgainMs: 300 },
  compact: { command: '/compact', done: /Compacted/ },
  summaryRequest: /CRITICAL: Respond with TEXT ONLY/,
  folderFlags: ['--plugin-dir'],
  instructionsFile: 'CLAUDE.md',
  skillsDir: '.claude/skills',
  interrupt: ['Escape'],
  quit: '/exit',
};
