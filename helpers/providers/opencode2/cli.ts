import type { ProviderCli } from '../cli.js';
import { cli as first } from '../opencode/cli.js';

export const cli: ProviderCli = {
  ...first,
  install: 'npx fleetwright install opencode@2',
  // Its packages for Linux do not say which C library or processor they need, so npm would take all of them.
  npm: { package: '@opencode/cli', tested: '2.2.5', fetchesProgram: true },
  modes: {
    ...first.modes,
    plan: {
      headless: ['--agent', 'plan'],
      // Only `run` has the flag.
      interactive: [],
      cue: { key: 'Shift+Tab', shows: /Plan · / },
    },
  },
  summaryRequest:
    /You MUST summarize the conversation above|Update the existing checkpoint in the conversation/,
  summaryHeading: '## Objective',
  changesParentFolders: undefined,
};
