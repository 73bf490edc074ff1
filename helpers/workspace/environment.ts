import path from 'node:path';
import type { Folders } from './folders.js';

const ON_LINUX = { LANG: 'C.UTF-8', SHELL: '/bin/bash' };

const BY_PLATFORM: Partial<Record<NodeJS.Platform, Record<string, string>>> = {
  darwin: {
    ...ON_LINUX,
    // Not every macOS has C.UTF-8. These sort, and write dates and numbers, as that does.
    ...{ LANG: 'en_US.UTF-8', LC_COLLATE: 'C', LC_TIME: 'C', LC_NUMERIC: 'C' },
    // Apple's bash would open each terminal with three lines about zsh.
    BASH_SILENCE_DEPRECATION_WARNING: '1',
  },
  win32: { LANG: ON_LINUX.LANG },
};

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
  platform = process.platform,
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
    TZ: 'UTC',
    ...(BY_PLATFORM[platform] ?? ON_LINUX),
  };
}
