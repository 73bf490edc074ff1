// Files that are found only where the file system ignores case. There, the run itself shows no fault.
import type { Finding, Rule } from '../finding.js';
import { isTaken, partsOf, theHook } from './evidence.js';
import { fileFault } from './file-faults.js';

export const spelling: Rule = (seen) => {
  const started = partsOf(seen, 'hook', 'mcp')
    .filter((part) => isTaken(seen, part))
    .flatMap((part) => {
      const named = part.files?.find(({ fault, isStarted }) => isStarted && fault === 'case');
      return (named && fileFault(part, part.hook ? theHook(part) : `The server ${part.name}`, named)) ?? [];
    });
  const places = seen.plugin.miscased.map(({ file, wanted }): Finding => ({
    code: 'wrong-case',
    file,
    message: `The CLI looks for ${wanted}. It finds ${file} on macOS and Windows, and not on Linux.`,
    fix: 'Rename it with `git mv`, since git may not notice a change of case.',
  }));
  return [...started, ...places];
};
