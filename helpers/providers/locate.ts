import fs from 'node:fs';
import { findInstalled, findOnPath } from '../process/command.js';
import { RunError } from '../process/run-error.js';
import type { RunSettings } from '../settings/settings.js';
import { variablePart } from '../settings/variables.js';
import type { Provider } from './provider.js';

export type Located = { file: string } | { missing: string };

/** A provider's CLI is the one in `E2E_<NAME>_BIN`, else in node_modules, else on PATH. */
export function locateCli({ name, cli }: Provider, rootDir: string, settings: RunSettings): Located {
  if (!cli) return { missing: `the provider ${name} has no CLI of its own; give it a \`cli\`` };
  const variable = `E2E_${variablePart(name)}_BIN`;
  const chosen = settings.pathIn(variable);
  if (chosen && !fs.existsSync(chosen)) {
    throw new RunError(
      'command-not-found',
      `${variable} is ${chosen}, and there is no such file. Correct it or unset it.`,
    );
  }
  const file =
    chosen ??
    findInstalled(cli.command, rootDir) ??
    findOnPath(cli.command, settings.inherited['PATH'] ?? '');
  return file
    ? { file }
    : { missing: `${cli.command} is not installed. Run \`${cli.install}\`, or set ${variable}.` };
}
