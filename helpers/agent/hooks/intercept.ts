// Gets between a CLI and the shell that it starts for a hook. No hook's file or command is changed, since a CLI
// quotes commands to the model, and drops those that are alike.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { shellWord } from '../../process/command.js';
import type { CommandHooks } from '../../providers/hooks.js';
import { fixedParts } from './declared.js';
import { WATCHER } from './watcher.js';

type Env = Record<string, string>;

/** Where this is set, `check` may keep a shell from running its command. A hook's own shells are to run. */
export const STAND_IN_VARIABLE = 'FLEETWRIGHT_STAND_IN';

/** What a way of intercepting is made from. */
interface Site {
  /** The environment that the CLI would get. */
  env: Env;
  /** Writes a script, and gives its path. */
  write: (name: string, text: string) => string;
  /** Shell code: if `text` is a hook's command, the watcher takes the shell's place and runs `argv`. */
  divert: (text: string, argv: string) => string;
  /** Shell code that succeeds in a shell that the CLI has marked as the model's. */
  isForModel: string;
}

/** Shell code that gives variables the values that they have without us. */
function restore(names: string[], env: Env): string {
  const codeFor = (name: string, value = env[name]): string =>
    value === undefined ? `unset ${name}` : `export ${name}=${shellWord(value)}`;
  return names.map((name) => codeFor(name)).join('; ');
}

/** The CLI's executable may be a shell script itself, which must hand the variables on. */
const IS_THE_CLI = `[ "$PPID" = ${process.pid} ]`;

function byBashEnv({ env, write, divert, isForModel }: Site, ours = ['BASH_ENV']): Env {
  const script = `${IS_THE_CLI} && return
${restore(ours, env)}
shopt -q login_shell || ${isForModel} || ${divert('"${BASH_EXECUTION_STRING-}"', '"$BASH" -c "$BASH_EXECUTION_STRING" "$0"')}
if [ -f "\${BASH_ENV-}" ]; then . "$BASH_ENV"; fi`;
  return { BASH_ENV: write('bash-env', script) };
}

/** For a CLI that may start bash or zsh. Each puts both variables back. */
function byBothEnvs(site: Site): Env {
  const { env, write, divert, isForModel } = site;
  const ours = ['BASH_ENV', 'ZDOTDIR'];
  const script = `${restore(ours, env)}
[[ -o login ]] || ${isForModel} || ${divert('"${ZSH_EXECUTION_STRING-}"', '"${ZSH_ARGZERO:-zsh}" -c "$ZSH_EXECUTION_STRING"')}
if [ -f "\${ZDOTDIR:-$HOME}/.zshenv" ]; then . "\${ZDOTDIR:-$HOME}/.zshenv"; fi`;
  return { ...byBashEnv(site, ours), ZDOTDIR: path.dirname(write('.zshenv', script)) };
}

/** A bash whose input is a socket, as Node makes them, does not read BASH_ENV. */
function byPath({ env, write, divert }: Site): Env {
  const script = `bin=\${0%/*} own=$PATH
case $PATH in *"$bin":*) PATH=\${PATH%%"$bin":*}\${PATH#*"$bin":} ;; esac
if ${IS_THE_CLI}; then real=$(command -v bash); PATH=$own; exec "$real" "$@"; fi
[ "$1" = -c ] && ${divert('"$2"', 'bash "$@"')}
exec bash "$@"`;
  return { PATH: [path.dirname(write('bin/bash', script)), env['PATH']].join(path.delimiter) };
}

/** The prefix also comes before the shell tool's commands, which are for `SHELL` and have no project variable. */
function byPrefix({ env, write, divert }: Site, variable: string): Env {
  const own = env[variable];
  const argv = own ? `${shellWord(own)} "$1"` : '/bin/sh -c "$1"';
  const script = `${restore([variable], env)}
${divert('"$1"', argv)}
${own ? '' : '[ -n "$CLAUDE_PROJECT_DIR" ] || exec "${SHELL:-/bin/bash}" -c "$1"'}
exec ${argv}`;
  return { [variable]: write('prefix', script) };
}

function accountShell(): string {
  try {
    return os.userInfo().shell ?? '';
  } catch {
    // A container's user may have no account. A CLI then falls back on bash.
    return '/bin/bash';
  }
}

/** Why a CLI's command hooks cannot be watched on this machine, if so. */
export function whyUnwatchable({ shell }: CommandHooks, platform = process.platform): string | undefined {
  if (platform === 'win32') return 'command hooks cannot be watched on Windows';
  // For a shell that it does not know, such as fish, Codex takes bash or zsh.
  if (shell !== 'account' || !/\/(sh|pwsh|powershell)$/.test(accountShell())) return undefined;
  return `hooks run in the account's shell, ${accountShell()}, and only bash and zsh can be watched`;
}

/** Writes the scripts for one start under `logDir`, and gives the variables that bring them in. */
export function intercept(
  { shell, toolVariable }: CommandHooks,
  commands: string[],
  logDir: string,
  env: Env,
): Env {
  const runs = path.join(logDir, 'runs');
  fs.mkdirSync(runs, { recursive: true });
  const dir = fs.mkdtempSync(path.join(logDir, 'start-'));
  const watcher = path.join(dir, 'watcher.cjs');
  fs.writeFileSync(watcher, WATCHER);

  const patterns = commands.flatMap((command) => [
    shellWord(command),
    fixedParts(command).map(shellWord).join('*') + (/\s$/.test(command) ? '*' : ''),
  ]);
  const site: Site = {
    env,
    isForModel: toolVariable ? `[ -n "\${${toolVariable}-}" ]` : 'false',
    write(name, text) {
      const file = path.join(dir, name);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, `#!/bin/sh\n${text}\n`, { mode: 0o755 });
      return file;
    },
    // The start is noted here, since the hook may be killed before Node is up.
    divert: (text, argv) => `case ${text} in ${[...new Set(patterns)].join(' | ')})
  if fleetwright_run=$(PATH=/usr/bin:/bin:$PATH mktemp -d ${shellWord(runs)}/$$.XXXXXX 2>/dev/null); then
    printf %s ${text} > "$fleetwright_run/command"
    unset ${STAND_IN_VARIABLE}
    if [ -n "\${NODE_OPTIONS-}" ]; then export FLEETWRIGHT_NODE_OPTIONS="$NODE_OPTIONS" NODE_OPTIONS=; fi
    exec ${shellWord(process.execPath)} ${shellWord(watcher)} "$fleetwright_run" ${argv}
  fi ;;
esac`,
  };
  if (typeof shell === 'object') return byPrefix(site, shell.prefix);
  if (shell === 'bashOnPath') return byPath(site);
  return shell === 'account' ? byBothEnvs(site) : byBashEnv(site);
}
