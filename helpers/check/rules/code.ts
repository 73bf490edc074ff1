// A module that runs in the CLI's own process loads, throws nothing, and lets harmless work through.
import { about, type Rule } from '../finding.js';
import { errorsAbout, partsOf, quote, saysNo } from './evidence.js';
import { excuse } from './excuse.js';
import { faultyFile } from './file-faults.js';

export const code: Rule = (seen) => {
  const modules = partsOf(seen, 'code');
  const stopped = seen.probes.find(
    ({ role, hadEffect, isError, hookRuns }) =>
      role === 'harmless' && !hadEffect && isError && !hookRuns.some(saysNo),
  );
  return modules.flatMap((part) => {
    const who = `The module ${part.name}`;
    const said = errorsAbout(seen, part);
    const missing = faultyFile(part, 'The package');
    // Without its entry, nothing of a package is installed.
    if (missing) return { ...missing, part: undefined, file: seen.plugin.file };
    if (said)
      return (
        excuse(seen, part, who, said) ??
        about(part, 'code-failed', `${who} fails in the CLI.`, { cliSaid: quote(said) })
      );
    if (!stopped) return [];
    return about(
      part,
      'hook-blocks-harmless',
      `${modules.length > 1 ? 'A module of the plugin' : who} stops ${stopped.label}.`,
      {
        cliSaid: quote(stopped.said),
        fix: 'A handler that throws stops the call too.',
      },
    );
  });
};
