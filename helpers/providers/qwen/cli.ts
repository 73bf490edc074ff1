import { escapedMention, mentioned } from '../attachments.js';
import type { ProviderCli } from '../cli.js';
import { bothWays } from '../modes.js';
import { byNumber, labelsIn } from '../questions.js';

export const cli: ProviderCli = {
  command: 'qwen',
  install: 'npx fleetwright install qwen',
  npm: { package: '@qwen-code/qwen-code', tested: '0.24.4' },
  headless: (prompt, extra) => [`--prompt=${prompt}`, '--yolo', ...extra],
  ready: /Type your message/,
  busy: /esc to cancel/,
  permission: {
    question: /(Apply this change|Allow execution)[\s\S]*?1\. Yes/,
    approve: '1',
    deny: 'Escape',
  },
  modes: {
    presets: [['--yolo']],
    flags: ['--approval-mode', '--yolo', '-y'],
    allow: bothWays('--yolo'),
    default: bothWays('--approval-mode', 'default'),
    plan: bothWays('--approval-mode', 'plan'),
  },
  resume: () => ['--continue'],
  attach: (files) => ({ suffix: mentioned(files, escapedMention) }),
  choice: { shows: /Enter to select|Enter: Select/, offered: labelsIn, keys: byNumber },
  compact: { command: '/compress', done: /Chat history compressed/ },
  summaryRequest: /Then, produce the <state_snapshot> XML/,
  instructionsFile: 'QWEN.md',
  skillsDir: '.qwen/skills',
  // It puts an interrupted prompt back into the input.
  interrupt: ['Escape', 'Control+U'],
  quit: '/quit',
};
