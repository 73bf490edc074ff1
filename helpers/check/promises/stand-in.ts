// Takes the place of the shell that a CLI starts for the model. It notes each command, and runs none.
// So the CLI and the plugin see a promised command just as it was written, and the machine never does.
import path from 'node:path';
import type { Agent } from '../../agent/agent.js';
import { STAND_IN_VARIABLE, whyUnwatchable } from '../../agent/hooks/intercept.js';
import { textIn } from '../../files/text.js';
import { fs } from '../../libraries/lazy.js';
import { findOnPath, shellWord } from '../../process/command.js';
import { applyConnection } from '../../providers/connection.js';
import { readRunSettings } from '../../settings/settings.js';
import { isolatedEnvironment } from '../../workspace/environment.js';
import { searchPathOf } from '../../workspace/version-managers.js';

/** What the model gets in the place of a command's output. */
export const NOT_RUN = 'fleetwright has not run this command.';

export interface StandIn {
  /** For the start of the CLI. Until `begin`, its shell is a real one. */
  variables: Record<string, string>;
  /** From now on, no command of that start is run. There is no way back. */
  begin(): void;
  /** Its scripts are still there. A CLI that misses its shell falls back on a real one. */
  isWhole(): boolean;
  /** What the shells have been given since this was last called. */
  take(): string;
}

/** Shell code that ends a shell whose command is `text`. A hook of the plugin has lost the variable, and ours is known by its path. */
function stop(text: string, homeDir: string): string {
  const state = `"$${STAND_IN_VARIABLE}"`;
  return `if [ -n "\${${STAND_IN_VARIABLE}-}" ] && [ ! -f ${state}/waiting ]; then
  case ${text} in *${shellWord(path.join(homeDir, '.fleetwright', 'fleetwright-hook-'))}*) ;; *)
    printf '%s\\n' ${text} >> ${state}/given
    echo ${shellWord(NOT_RUN)}
    exit 0 ;;
  esac
fi`;
}

/** One for each session. */
export function standInFor({ folders, provider }: Agent): StandIn {
  const { homeDir } = folders;
  const dir = path.join(homeDir, '.fleetwright', 'shell');
  const { PATH = '' } = isolatedEnvironment(folders, { PATH: searchPathOf(readRunSettings()) });
  const [bash, bashEnv] = [path.join(dir, 'bin', 'bash'), path.join(dir, 'bash-env')];
  const scripts = Object.entries({
    [bash]: `${stop('"$*"', homeDir)}\nexec ${shellWord(findOnPath('bash', PATH) ?? '/bin/bash')} "$@"`,
    [bashEnv]: stop('"${BASH_EXECUTION_STRING-}"', homeDir),
    [path.join(dir, '.zshenv')]: stop('"${ZSH_EXECUTION_STRING-}"', homeDir),
  });
  for (const [file, code] of scripts) fs.outputFileSync(file, `#!/bin/sh\n${code}\n`, { mode: 0o755 });
  const state = fs.mkdtempSync(path.join(dir, 'session-'));
  const [waiting, given] = [path.join(state, 'waiting'), path.join(state, 'given')];
  fs.writeFileSync(waiting, '');
  const searchPath = path.dirname(bash) + path.delimiter + PATH;
  // It would take an unwatched hook's bash for the model's. Left out, it fails its proof, and no command is sent.
  const isLeftOut = provider.hooks?.commands && whyUnwatchable(provider.hooks.commands);
  const connection =
    (!isLeftOut && provider.plugins?.replaceShell?.({ bash, searchPath, bashEnv, zshDir: dir })) || {};
  return {
    variables: { ...applyConnection(connection, homeDir), [STAND_IN_VARIABLE]: state },
    begin: () => fs.rmSync(waiting, { force: true }),
    isWhole: () => scripts.every(([file]) => fs.existsSync(file)),
    take() {
      const text = textIn(given);
      fs.rmSync(given, { force: true });
      return text;
    },
  };
}
