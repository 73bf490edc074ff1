import path from 'node:path';
import { readRunSettings } from '../../helpers/settings/settings.js';
import { builtPackage, CODE_CACHE, NO_GATEWAY, test as base } from '../support/inline-project.js';

/** `fleetwright(args)` runs the command with the machine's own temp folder, and not the test's short one. `before` starts it. */
export const test = base.extend({
  fleetwright: async ({ workspace }, use) => {
    const main = path.join(await builtPackage(), 'helpers/bin/main.js');
    const machine = { TMPDIR: process.env.TMPDIR, E2E_AGENTS_DIR: readRunSettings().agentsDir };
    await use((args, before = []) => {
      const [file, ...rest] = [...before, process.execPath, main, ...args];
      return workspace.run(file, rest, { env: { ...NO_GATEWAY, ...CODE_CACHE, ...machine } });
    });
  },
});

/** The rows of `check --json` as "agent kind name", each with its code, or `ok`. */
export const rowsOf = ({ stdout }) =>
  Object.fromEntries(
    JSON.parse(stdout).checks.map(({ agent, kind, name, code = 'ok' }) => [`${agent} ${kind} ${name}`, code]),
  );
