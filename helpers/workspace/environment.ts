import path from 'node:path';
import type { Folders } from './folders.js';

/**
 * The variables by which agent CLIs find their own folders. On Windows, Codex asks the system and not `USERPROFILE`.
 * Every program gets them, since any may start such a CLI.
 */
export function agentHomes(homeDir: string): Record<string, string> {
  return {
    CODEX_HOME: path.join(homeDir, '.codex'),
    COPILOT_HOME: path.join(homeDir, '.copilot'),
    GEMINI_CLI_HOME: homeDir,
    PI_CODING_AGENT_DIR: path.join(homeDir, '.pi', 'agent'),
    QWEN_HOME: path.join(homeDir, '.qwen'),
  };
}

/** The whole environment of a child: the few inherited variables, and the rest made for this workspace. */
export function isolatedEnvironment(
  folders: Folders,
  inherited: Record<string, string>,
): Record<string, string> {
  const { homeDir, fleetHome, artifactsDir, tempDir } = folders;
  return {
    ...inherited,
    PATH: [inherited['PATH'], path.dirname(process.execPath)].filter(Boolean).join(path.delimiter),
    HOME: homeDir,
    USERPROFILE: homeDir,
    USER: 'fleetwright',
    LOGNAME: 'fleetwright',
    FLEET_HOME: fleetHome,
    E2E_ARTIFACTS_DIR: artifactsDir,
    XDG_CONFIG_HOME: path.join(homeDir, '.config'),
    XDG_CACHE_HOME: path.join(homeDir, '.cache'),
    XDG_DATA_HOME: path.join(homeDir, '.local', 'share'),
    XDG_STATE_HOME: path.join(homeDir, '.local', 'state'),
    APPDATA: path.join(homeDir, 'AppData', 'Roaming'),
    LOCALAPPDATA: path.join(homeDir, 'AppData', 'Local'),
    TMPDIR: tempDir,
    TMP: tempDir,
    TEMP: tempDir,
    LANG: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
    TZ: 'UTC',
    ...(process.platform === 'win32' ? {} : { SHELL: '/bin/bash' }),
    // Apple's bash would open each terminal with three lines about zsh.
    ...(process.platform === 'darwin' ? { BASH_SILENCE_DEPRECATION_WARNING: '1' } : {}),
  };
}
