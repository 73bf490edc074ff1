import fs from 'node:fs';
import type { SlashCommand } from '../commands/command.js';
import { inProject, read, save } from '../files.js';
import { git } from '../git.js';

export const CONTEXT_FILE = inProject('context', 'FLEET.md');

export const init: SlashCommand = {
  summary: 'Investigate the project and describe it for the agents',
  async run(session) {
    const overviews = ['README.md', 'package.json'].filter((file) => fs.existsSync(file));
    const prompt = [
      'Investigate this project and describe it for a new agent: its purpose, and its main files by path.',
      `Files:\n${git('ls-files')}`,
      ...overviews.map((file) => `${file}:\n${read(file)}`),
    ];
    save(CONTEXT_FILE, await session.draft(prompt.join('\n\n'), inProject('context')));
    console.log(`Wrote ${CONTEXT_FILE}`);
  },
};
