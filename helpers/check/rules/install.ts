// The plugin installs, its manifest leads to files that ship, and it gives the CLI something.
import type { Finding, Rule } from '../finding.js';
import type { Observation } from '../observation.js';
import { hasRun, isTaken, quote } from './evidence.js';
import { fileFault } from './file-faults.js';

function emptiness(seen: Observation): Finding[] {
  const { plugin, parts } = seen;
  if (
    !hasRun(seen) ||
    Object.keys(plugin.dependencies).length > 0 ||
    parts.some((part) => isTaken(seen, part))
  )
    return [];
  const own = parts.filter(({ origin }) => origin !== 'stray');
  // Where the CLI has no list of hooks, one that could not be provoked may well have been taken.
  if (!seen.hasAllHooks && own.some(({ hook }) => hook && seen.events.includes(hook.ownEvent))) return [];
  if (plugin.isBorrowed && own.length > 0)
    return [
      {
        code: 'not-for-this-cli',
        message: 'The plugin was made for another CLI, and this one takes none of its parts.',
      },
    ];
  return [
    {
      code: 'plugin-empty',
      file: plugin.file,
      message: 'The plugin installs, and gives the CLI nothing.',
      fix: 'Put skills/, commands/, agents/ and hooks/ at the top of the plugin, or name them in the manifest.',
    },
  ];
}

export const install: Rule = (seen) => {
  const { brokenCli, refusal, plugin, diagnostics } = seen;
  if (brokenCli !== undefined)
    return [
      {
        code: 'cli-broken',
        message: 'The CLI does not run, even without the plugin.',
        cliSaid: quote(brokenCli),
        fix: 'See what `npx fleetwright doctor` says. If the sandbox keeps something from the CLI, use --no-sandbox.',
      },
    ];
  const whole = {
    id: '',
    kind: 'code',
    name: '',
    file: plugin.file,
    origin: 'named',
    isListed: false,
  } as const;
  const files = plugin.files.flatMap(
    (named) => fileFault(whole, 'The manifest', named, { part: undefined, line: named.line }) ?? [],
  );
  if (refusal === undefined) return [...files, ...emptiness(seen)];

  const absent = Object.keys(plugin.dependencies).find(
    (name) => !plugin.dependencies[name] && refusal.includes(name),
  );
  if (absent)
    return [
      {
        code: 'machine-lacks',
        file: plugin.file,
        message: `The plugin needs the plugin ${absent}, which would have to be downloaded.`,
      },
    ];
  const {
    file = plugin.file,
    line,
    message = '',
  } = diagnostics.find(({ severity }) => severity === 'error') ?? {};
  return [
    {
      code: 'install-refused',
      file,
      line,
      message: 'The CLI refuses to install the plugin.',
      cliSaid: quote(message || refusal),
    },
  ];
};
