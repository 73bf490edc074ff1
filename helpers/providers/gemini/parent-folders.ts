// Keeps Gemini CLI from a .env file above the workspace. Its other searches end at the workspace's .git file.
import path from 'node:path';
import { parseEnv } from 'node:util';
import { textIn } from '../../files/text.js';
import { isolatedEnvironment } from '../../workspace/environment.js';
import { ancestryOf, findIn } from '../parent-folders.js';
import type { Connection, Endpoint } from '../connection.js';

const ENV_FILES = ['.gemini/.env', '.env'];

/**
 * It loads the first such file on the way up, so an empty one at the workspace's root ends the search. It turns to
 * the home only when it has found none, so what the home's file says is then given as variables.
 */
export function shieldFromParents(endpoint: Endpoint): Connection {
  const { root, homeDir } = endpoint;
  const { own, parents } = ancestryOf(endpoint);
  if (findIn(parents, ...ENV_FILES).length === 0) return {};

  const [inHome] = findIn(own, ...ENV_FILES).length > 0 ? [] : findIn([homeDir], ...ENV_FILES);
  const given = inHome ? parseEnv(textIn(inHome)) : {};
  // A file never replaces a variable that is set.
  const set = isolatedEnvironment(endpoint, {});
  const unset = Object.entries(given).filter((entry): entry is [string, string] => !(entry[0] in set));
  return {
    env: Object.fromEntries(unset),
    // In a folder that it does not trust, it looks only for the plain one.
    files: Object.fromEntries(ENV_FILES.map((name) => [path.relative(homeDir, path.join(root, name)), ''])),
  };
}
