// Keeps OpenCode 2 from what lies above the workspace. It searches up to the root of the disk, even in a git repository.
import path from 'node:path';
import { readText } from '../../files/text.js';
import { isRegularFile } from '../../files/regular-file.js';
import { entriesIn, walk } from '../../files/walk.js';
import { withoutUndefined } from '../../text/json.js';
import type { Connection, Endpoint } from '../connection.js';
import { CONFIG } from '../opencode/gateway.js';
import { ancestryOf, findIn } from '../parent-folders.js';
import { standInFor } from './stand-in.js';

const CONFIGS = ['opencode.jsonc', 'opencode.json'];
const SKILLS = ['.claude/skills', '.agents/skills'];
const inOwnFolder = (...names: string[]): string[] => names.map((name) => `.opencode/${name}`);

/** What no setting can name goes into the home. */
function filesOf(own: string[]): Record<string, string> {
  const documents = findIn(own, ...inOwnFolder('agent', 'agents', 'command', 'commands')).flatMap((dir) =>
    walk(dir)
      .filter((file) => file.endsWith('.md'))
      .map((file) => [path.join(CONFIG, path.relative(path.dirname(dir), file)), readText(file)] as const),
  );
  const modules = pluginsIn(own)
    .filter((file) => /\.[jt]s$/.test(file) && isRegularFile(file))
    .map(
      (file) => [path.join(CONFIG, 'plugins', `project-${path.basename(file)}`), standInFor(file)] as const,
    );
  return Object.fromEntries([...documents, ...modules].reverse());
}

const pluginsIn = (own: string[]): string[] =>
  findIn(own, ...inOwnFolder('plugin', 'plugins')).flatMap((dir) => entriesIn(dir));

/**
 * Its one switch turns the search off for the test's own folders too. So it is used only when something above would be
 * found, and the test's files are then named one by one.
 */
export function shieldFromParents(place: Pick<Endpoint, 'root' | 'cwd'>): Connection {
  const { own, parents } = ancestryOf(place);
  if (findIn(parents, ...CONFIGS, ...SKILLS, '.opencode').length === 0) return {};
  return {
    env: withoutUndefined({
      OPENCODE_DISABLE_PROJECT_CONFIG: '1',
      OPENCODE_CONFIG: findIn(own, ...inOwnFolder(...CONFIGS), ...CONFIGS)[0],
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        instructions: findIn(own, 'AGENTS.md'),
        skills: findIn(own, ...SKILLS, ...inOwnFolder('skill', 'skills')),
        plugins: pluginsIn(own).filter((entry) => !isRegularFile(entry)),
      }),
    }),
    files: filesOf(own),
  };
}
