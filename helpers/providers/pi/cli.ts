import type { ProviderCli } from '../cli.js';
import { bothWays } from '../modes.js';
import { ATTACH_VARIABLE } from './session-extension.js';

export const cli: ProviderCli = {
  command: 'pi',
  install: 'npx fleetwright install pi',
  npm: {
    package: '@earendil-works/pi-coding-agent',
    tested: '1.10.0',
    earlier: { package: '@mariozechner/pi-coding-agent', last: '0.73.1' },
  },
  // An argument that starts with - is a flag and one with @ a file, and there is no `--`.
  promptOnStdin: true,
  headless: (_prompt, extra) => [...extra, '--print'],
  // pi draws its input box before it has started its extensions, and drops what is submitted until then.
  // The footer names the provider only afterwards, and only when there is more than one.
  ready: /\(gateway\) \S/,
  busy: /[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏] \S/,
  enterDelayMs: 0,
  modes: { allow: bothWays() },
  resume: () => ['--continue'],
  // In a terminal, a file among the arguments would be sent at once, as a prompt of its own.
  attach: (files, kind) =>
    kind === 'headless'
      ? { args: files.map(({ path }) => `@${path}`) }
      : { env: { [ATTACH_VARIABLE]: JSON.stringify(files) } },
  compact: { command: '/compact', done: /Compacted from/ },
  summaryRequest: /^You are a context summarization assistant/,
  instructionsFile: 'AGENTS.md',
  skillsDir: '.pi/agent/skills',
  interrupt: ['Escape'],
  quit: '/quit',
};
