// Its config names a local plugin only as a folder, and does not look at that folder's `main` as it would for npm.
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { textIn } from '../../files/text.js';

/** The folder in the home that has one folder for each module of an installed plugin. */
export const STAND_INS = '.fleetwright/opencode';

/** A module that exports what a plugin's file does. */
export const standInFor = (file: string): string =>
  `import * as plugin from ${JSON.stringify(pathToFileURL(file).href)};\nexport default plugin.default;\n`;

/** The other way. Some releases list a plugin by its folder, and some by the index in that. */
export function fileBehind(listed: string): string | undefined {
  const index = path.basename(listed) === 'index.js' ? listed : path.join(listed, 'index.js');
  const url = /^import \* as plugin from "(.*)";/.exec(textIn(index))?.[1];
  return url && fileURLToPath(url);
}
