import type { ProviderCli } from '../cli.js';
import { bothWays } from '../modes.js';
import { byNumber, labelsIn } from '../questions.js';
import { attach } from './attach.js';

export const cli: ProviderCli = {
  command: 'gemini',
  install: 'npx fleetwright install gemini',
  npm: { package: '@google/gemini-cli', tested: '0.72.0' },
  headless: (prompt, extra) => [`--prompt=${prompt}`, '--yolo', ...extra],
  // The input shows while it is still starting. Nothing is printed above it until that is over.
  ready: /^\s*\S.*\n[\s\S]*\? for shortcuts[\s\S]*Type your message/,
  busy: /esc to cancel|Queued \(press/,
  // Enter is a line break until 40 ms after a paste and the render that follows, which takes long on a busy machine.
  // Two redraws after that time show that the render is over.
  enterDelayMs: 50,
  keysBeforeEnter: ['ArrowLeft', 'ArrowRight'],
  permission: {
    question: /╭─[^╭]*(Apply this change|Allow execution of)[\s\S]*?1\. Allow once/,
    approve: 'Enter',
    deny: 'Escape',
  },
  modes: {
    presets: [['--yolo']],
    flags: ['--approval-mode', '--yolo', '-y'],
    allow: bothWays('--yolo'),
    default: bothWays('--approval-mode', 'default'),
    plan: bothWays('--approval-mode', 'plan'),
  },
  resume: () => ['--resume', 'latest'],
  attach,
  choice: { shows: /Enter to select/, offered: labelsIn, keys: byNumber },
  compact: { command: '/compress', done: /Chat history compressed/ },
  summaryRequest: /generate the updated <state_snapshot>|Critically evaluate the <state_snapshot>/,
  instructionsFile: 'GEMINI.md',
  skillsDir: '.gemini/skills',
  interrupt: ['Escape'],
  // Its slash commands load later, with no sign but that they are suggested. Until then it cannot even quit.
  probe: { key: '/', shows: /Exit the cli|Clear the screen|Show version info/, pressAgainMs: 1000 },
  // Enter on /quit can pick a suggestion from before the list has been filtered.
  quit: ['Control+C', 'Control+C'],
};
