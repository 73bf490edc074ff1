import fs from 'node:fs';
import type { SlashCommand } from '../commands/command.js';
import { read, save } from '../files.js';
import { git, gitLines } from '../git.js';

const REPORT = 'CODE_REVIEW.md';

function materialOf(target: string): { files: string[]; text: string } {
  if (fs.existsSync(target)) return { files: [target], text: read(target) };
  if (!/^[^-].*\.\./.test(target))
    throw new Error(`"${target}" is neither a file nor a git range such as HEAD~1..HEAD.`);
  return { files: gitLines('diff', '--name-only', target), text: git('diff', target) };
}

export const codeReview: SlashCommand = {
  summary: `Review a file or a git range into ${REPORT}`,
  usage: ['<file>', '<from>..<to>'],
  async run(session, [target = '']) {
    const { files, text } = materialOf(target);
    if (files.length === 0) return console.log(`Nothing changed in ${target}.`);
    const findings = await session.draft(
      `Review this code. Name each function that has a fault.\n\n${text}`,
      REPORT,
    );
    const reviewed = files.map((file) => `- ${file}`).join('\n');
    save(REPORT, `# Review of ${target}\n\n${reviewed}\n\n## Findings\n\n${findings}`);
    console.log(`Wrote ${REPORT}`);
  },
};
