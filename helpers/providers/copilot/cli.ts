import { asObject, asString, type JsonObject } from '../../text/json.js';
import { imagesIn, inlined } from '../attachments.js';
import type { ProviderCli } from '../cli.js';
import { bothWays } from '../modes.js';

const TOOLS_AND_PATHS = ['--allow-all-tools', '--allow-all-paths'];

function choicesIn(input: JsonObject): string[] {
  const [first] = Object.values(asObject(asObject(input['requestedSchema'])['properties']));
  return [asObject(first)['enum'] ?? []].flat().map(asString);
}

export const cli: ProviderCli = {
  command: 'copilot',
  install: 'npx fleetwright install copilot',
  npm: { package: '@github/copilot', tested: '1.0.102' },
  headless: (prompt, extra) => [`--prompt=${prompt}`, ...TOOLS_AND_PATHS, ...extra],
  ready: /\/ commands · \? help/,
  // Until the answer begins, Escape gives the prompt back.
  busy: /esc (interrupt|edit prompt)/,
  enterDelayMs: 0,
  permission: { question: /╭─[^╭]*Do you want to[\s\S]*?1\. Yes/, approve: 'Enter', deny: 'Escape' },
  modes: {
    presets: [TOOLS_AND_PATHS],
    flags: ['--plan', '--mode plan', '--mode interactive', '--allow-all', '--yolo'],
    // Unless it is told otherwise, a resumed session stays in plan mode.
    allow: bothWays('--allow-all', '--mode', 'interactive'),
    default: bothWays('--mode', 'interactive'),
    plan: bothWays('--plan'),
  },
  resume: () => ['--continue'],
  // It sends only the name of a text file that is mentioned.
  attach: (files, kind) => ({
    suffix: inlined(files),
    ...(kind === 'headless'
      ? { args: imagesIn(files).map((path) => `--attachment=${path}`) }
      : { cues: imagesIn(files).map((paste) => ({ paste, shows: /\[📷/ })) }),
  }),
  choice: {
    shows: /enter accept/i,
    offered: choicesIn,
    keys: (index) => [...Array<string>(index).fill('ArrowDown'), 'Enter'],
  },
  compact: { command: '/compact', done: /Compacted|Compaction complete/ },
  summaryRequest: /Please create a detailed summary of the conversation so far/,
  folderFlags: ['--plugin-dir'],
  instructionsFile: 'AGENTS.md',
  skillsDir: '.copilot/skills',
  interrupt: ['Control+C'],
  quit: '/exit',
};
