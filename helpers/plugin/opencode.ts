// Which major versions of opencode a plugin is written for. Neither loads a plugin of the other.
import path from 'node:path';
import { isFolder } from '../files/paths.js';
import { isRegularFile } from '../files/regular-file.js';
import { textIn } from '../files/text.js';
import { entriesIn } from '../files/walk.js';
import { asObject, asString, type JsonObject, stringsIn } from '../text/json.js';
import { defaultKeysOf, UNREAD } from './default-export.js';

/** The package of each version's plugin API, and the keys of a default export that it calls. */
const APIS = [
  { major: 1, library: '@opencode-ai/plugin', keys: ['server'] },
  { major: 2, library: '@opencode/plugin', keys: ['setup', 'effect'] },
];

export const PLUGIN_FOLDERS = ['.opencode/plugins', '.opencode/plugin'];
export const MODULE = /(?<!\.d)\.[cm]?[jt]s$/;

const majorsWhere = (holds: (api: (typeof APIS)[number]) => boolean): number[] =>
  APIS.filter(holds).map(({ major }) => major);

const dependedOn = (manifest: JsonObject): number[] =>
  majorsWhere(({ library }) =>
    ['dependencies', 'peerDependencies', 'devDependencies'].some(
      (list) => library in asObject(manifest[list]),
    ),
  );

/** Whether the manifest alone says that it is such a package. */
export const namesOpencode = (manifest: JsonObject): boolean =>
  dependedOn(manifest).length > 0 ||
  [manifest['keywords']].flat().includes('opencode-plugin') ||
  /opencode/.test(asString(manifest['main']));

/** The one module that opencode loads of a package, if that is a plugin. It need not exist. */
export function packageEntry(dir: string, manifest: JsonObject): string | undefined {
  const { exports, main } = manifest;
  const targets = [asObject(exports)['./server'], main, asObject(exports)['.'] ?? exports];
  const named = stringsIn(targets).find((file) => !file.endsWith('.d.ts'));
  const usual = ['index.js', 'index.ts'].map((name) => path.join(dir, name)).find(isRegularFile);
  const entry = named ? path.join(dir, named) : usual;
  if (!entry || namesOpencode(manifest)) return entry;
  // OpenCode 2 brings its plugin API along, so a package need not depend on it.
  const keys = (Object.keys(manifest).length > 0 && defaultKeysOf(entry)) || [];
  return keys.includes('id') && keys.includes('setup') ? entry : undefined;
}

/** What a module exports decides. Where that cannot be read, what it imports and what its package depends on do. */
export function majorsOfModule(file: string | undefined, manifest: JsonObject): number[] {
  const keys = (file && defaultKeysOf(file)) || [UNREAD];
  const exported = majorsWhere((api) => api.keys.some((key) => keys.includes(key)));
  if (exported.length > 0 && !keys.includes(UNREAD)) return exported;
  const text = file ? textIn(file) : '';
  const imported = majorsWhere(({ library }) => new RegExp(`['"]${library}['"/]`).test(text));
  const isOwnFile = PLUGIN_FOLDERS.some((folder) => file?.includes(path.normalize(`${folder}/`)));
  const hinted = [
    ...exported,
    ...imported,
    ...(isOwnFile && imported.length > 0 ? [] : dependedOn(manifest)),
  ];
  return hinted.length > 0 ? hinted : [1];
}

/** There are none for a folder that is no plugin of opencode. */
export function majorsIn(dir: string, manifest: JsonObject = {}): number[] {
  const entry = packageEntry(dir, manifest);
  if (entry) return majorsOfModule(entry, manifest);
  const folders = PLUGIN_FOLDERS.map((folder) => path.join(dir, folder)).filter(isFolder);
  const modules = folders
    .flatMap(entriesIn)
    .flatMap((one) => [one, path.join(one, 'index.js'), path.join(one, 'index.ts')])
    .filter((file) => MODULE.test(file) && isRegularFile(file));
  if (modules.length > 0) return modules.flatMap((file) => majorsOfModule(file, manifest));
  return folders.length > 0 || namesOpencode(manifest) ? majorsOfModule(undefined, manifest) : [];
}
