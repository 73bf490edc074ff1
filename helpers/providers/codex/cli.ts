import { pathToFileURL } from 'node:url';
import { imagesIn, inlined } from '../attachments.js';
import type { ProviderCli } from '../cli.js';
import { bothWays, printDecision } from '../modes.js';
import { byNumber, labelsIn } from '../questions.js';

/** Its sandbox needs kernel features that many CI machines lack. */
const NO_SANDBOX = ['--sandbox', 'danger-full-access'];
const READ_ONLY = ['--sandbox', 'read-only'];
const ASKING = [...READ_ONLY, '--ask-for-approval', 'on-request'];
const NEVER_ASKING = ['--ask-for-approval', 'never'];
/** With no sandbox it still asks about MCP tools and `rm -rf`. Told never to ask, it refuses those. */
function allowing(matcher: string): string[] {
  const hook = `{type="command",command=${JSON.stringify(printDecision({ behavior: 'allow' }))}}`;
  return [...NO_SANDBOX, '--config', `hooks.PermissionRequest=[{matcher="${matcher}",hooks=[${hook}]}]`];
}
const ANY_COMMAND = allowing('^Bash$');
/** Nobody is there to trust a test's hook. */
const TRUST_HOOKS = '--dangerously-bypass-hook-trust';

export const cli: ProviderCli = {
  command: 'codex',
  install: 'npx fleetwright install codex',
  npm: { package: '@openai/codex', tested: '0.177.3' },
  headless: (prompt, extra) => [
    'exec',
    '--skip-git-repo-check',
    ...ANY_COMMAND,
    TRUST_HOOKS,
    ...extra,
    '--',
    prompt,
  ],
  interactive: [...ASKING, TRUST_HOOKS],
  // The line with the model comes when it has loaded, and the hint only while the input is empty.
  ready: /^› .*\n+ +\S+ \w+ ·[\s\S]*\? for shortcuts/m,
  busy: /esc to interrupt/,
  enterDelayMs: 0,
  permission: {
    question: /Would you like to [\s\S]*?1\. Yes/,
    approve: 'Enter',
    deny: 'Escape',
    pressAgainMs: 500,
  },
  modes: {
    presets: [ANY_COMMAND, ASKING],
    flags: [
      ...['--sandbox', '-s', '--ask-for-approval', '-a'],
      ...['--approve-for-me', '--dangerously-bypass-approvals-and-sandbox', '--yolo'],
    ],
    allow: bothWays(...allowing('.*')),
    default: { headless: READ_ONLY, interactive: ASKING },
    // Its Plan mode only instructs the model, so it is the sandbox that refuses a write.
    plan: {
      headless: { lacks: 'codex has its Plan mode only in a terminal' },
      interactive: [...READ_ONLY, ...NEVER_ASKING],
      cue: { key: 'Shift+Tab', shows: /Plan mode/ },
    },
  },
  resume: (kind) => ['resume', '--last', ...(kind === 'interactive' ? ['--include-non-interactive'] : [])],
  // It attaches only images. In a terminal, one among the arguments would be sent at once.
  attach: (files, kind) => ({
    suffix: inlined(files),
    ...(kind === 'headless'
      ? { args: imagesIn(files).map((path) => `--image=${path}`) }
      : {
          cues: imagesIn(files).map((path) => ({ paste: pathToFileURL(path).href, shows: /\[Image #\d+\]/ })),
        }),
  }),
  choice: { shows: /enter to submit/, offered: labelsIn, keys: byNumber, pressAgainMs: 500 },
  compact: { command: '/compact', done: /Context compacted/ },
  summaryRequest: /You are performing a CONTEXT CHECKPOINT COMPACTION/,
  sandboxProbe: ['sandbox', '--', '/bin/sh', '-c', ':'],
  instructionsFile: 'AGENTS.md',
  skillsDir: '.agents/skills',
  interrupt: ['Escape'],
  quit: '/quit',
};
