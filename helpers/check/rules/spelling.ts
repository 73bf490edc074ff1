// Parts that a CLI finds only where the file system ignores case.
import type { Rule } from '../finding.js';

export const spelling: Rule = ({ plugin }) =>
  plugin.miscased.map(({ file, wanted }) => ({
    code: 'wrong-case',
    file,
    message: `The CLI looks for ${wanted}. It finds ${file} on macOS and Windows, and not on Linux.`,
    fix: 'Rename it with `git mv`, since git may not notice a change of case.',
  }));
