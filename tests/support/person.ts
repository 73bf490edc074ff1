import path from 'node:path';
import { expect } from 'fleetwright';

const NO_KEYS = { ANTHROPIC_API_KEY: undefined, OPENAI_API_KEY: undefined, GEMINI_API_KEY: undefined };
export const SLOW = { timeout: 45_000 };

/** Runs a script of Node from a shell that stays, and that says so once its terminal is as it was. */
export function launchInShell(workspace, args, env = {}) {
  const script =
    'trap : INT; before=$(stty -g); "$@"; code=$?; until [ "$(stty -g)" = "$before" ]; do sleep 0.1; done; echo "restored, exit $code"; read _';
  return workspace.launch('sh', ['-c', script, path.basename(args[0]), process.execPath, ...args], {
    cols: 120,
    rows: 40,
    env: { ...NO_KEYS, ...env },
  });
}

export async function expectRestored(terminal, exitCode) {
  await expect(terminal).toShow(`restored, exit ${exitCode}`, SLOW);
  expect(terminal.screen.modes).toMatchObject({ alternateScreen: false, bracketedPaste: false });
  expect(terminal.cursor().visible).toBe(true);
}
