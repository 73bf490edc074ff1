// Keeps opencode from what lies above the workspace. In a git repository its search ends there, but for the settings
// of its terminal. Anywhere else, as in the home, it goes on to the root of the disk.
import path from 'node:path';
import { settingsIn } from '../../files/data.js';
import { withoutUndefined } from '../../text/json.js';
import { NO_REPOSITORY } from '../../workspace/folders.js';
import { ancestryOf, findIn } from '../parent-folders.js';
import type { Connection, Endpoint } from '../connection.js';

const CONFIG = ['opencode.jsonc', 'opencode.json'];
const TERMINAL_CONFIG = ['tui.jsonc', 'tui.json'];
/** It reads only the first of these that it finds. */
const INSTRUCTIONS = ['AGENTS.md', 'CLAUDE.md', 'CONTEXT.md'];
const SKILLS = ['.claude/skills', '.agents/skills'];

type Place = Pick<Endpoint, 'root' | 'cwd' | 'homeDir'>;

const EMPTY_REPOSITORY = {
  HEAD: 'ref: refs/heads/main\n',
  'objects/.keep': '',
  'refs/.keep': '',
  'info/exclude': '*\n',
};

/** `configDir` is its folder in the home. */
export function shieldFromParents(place: Place, configDir: string): Connection {
  const { root, homeDir } = place;
  const { own, parents } = ancestryOf(place);
  const inRepository = findIn(own, '.git').length > 0;
  if (inRepository || !hasPlugins(parents)) return { env: switches(place, inRepository, configDir) };

  // No switch keeps it from running a plugin, so the workspace's root becomes a repository. With the ceiling, git
  // still finds none from the folders within.
  const gitDir = path.relative(homeDir, path.join(root, NO_REPOSITORY));
  return {
    env: { GIT_CEILING_DIRECTORIES: root, ...switches(place, true, configDir) },
    files: Object.fromEntries(
      Object.entries(EMPTY_REPOSITORY).map(([name, text]) => [path.join(gitDir, name), text]),
    ),
  };
}

const hasKey = (file: string, ...keys: string[]): boolean =>
  Object.keys(settingsIn(file)).some((key) => keys.includes(key));

function hasPlugins(folders: string[]): boolean {
  const configs = findIn(folders, ...CONFIG.flatMap((name) => [name, `.opencode/${name}`]));
  return (
    findIn(folders, '.opencode/plugin', '.opencode/plugins').length > 0 ||
    configs.some((file) => hasKey(file, 'plugin', 'plugins'))
  );
}

/**
 * Its switches turn a search off for the test's own folders too. So each is used only when something above would be
 * found, and the test's files are then named one by one.
 */
function switches(place: Place, inRepository: boolean, configDir: string): Record<string, string> {
  const { homeDir } = place;
  const { own, parents } = ancestryOf(place);
  const reached = inRepository ? [] : parents;
  const hasConfig =
    findIn(parents, ...TERMINAL_CONFIG.flatMap((name) => [name, `.opencode/${name}`])).length > 0 ||
    findIn(reached, ...CONFIG, '.opencode', ...INSTRUCTIONS).length > 0;
  const hasSkills = findIn(reached, ...SKILLS).length > 0;
  if (!hasConfig && !hasSkills) return {};

  // The one in the home is read in any case.
  const [folder] = findIn(
    own.filter((dir) => dir !== homeDir),
    '.opencode',
  );
  const instructions = [
    // OPENCODE_CONFIG_DIR is also where it looks for the home's.
    ...(folder ? findIn([path.join(homeDir, configDir)], 'AGENTS.md') : []),
    ...(INSTRUCTIONS.map((name) => findIn(own, name)).find((found) => found.length > 0) ?? []),
  ];
  return withoutUndefined({
    ...(hasConfig && {
      OPENCODE_DISABLE_PROJECT_CONFIG: '1',
      OPENCODE_CONFIG: findIn(own, ...CONFIG)[0],
      OPENCODE_TUI_CONFIG: findIn(own, ...TERMINAL_CONFIG)[0],
      OPENCODE_CONFIG_DIR: folder,
    }),
    ...(hasSkills && { OPENCODE_DISABLE_EXTERNAL_SKILLS: '1' }),
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      ...(hasConfig && { instructions }),
      ...(hasSkills && { skills: { paths: findIn([...new Set([homeDir, ...own])], ...SKILLS) } }),
    }),
  });
}

/** In a terminal it moves these keys from each config above into a new tui.json, and no switch stops that. */
export function changesParentFolders(folders: string[]): boolean {
  return findIn(folders, ...CONFIG).some((file) => hasKey(file, 'theme', 'keybinds', 'tui'));
}
