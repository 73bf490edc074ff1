// What a plugin's manifest asks its user for.
import { asString } from '../text/json.js';
import { manifestOf } from './candidates.js';
import type { Plugin } from './find.js';

export interface PluginOption {
  /** A key of Claude Code's `userConfig`, or the variable of one of Gemini CLI's `settings`. */
  key: string;
  /** What the user is shown in its place. */
  title: string;
  hasDefault: boolean;
}

export function optionsOf(plugin: Plugin): PluginOption[] {
  const manifest = manifestOf(plugin);
  if (!manifest) return [];
  const declared = manifest.get('userConfig');
  return [
    ...declared.keys.map((key) => ({ key, title: key, hasDefault: declared.get(key).get('default').isSet })),
    ...manifest
      .get('settings')
      .items()
      .map((one) => ({
        key: asString(one.get('envVar').value),
        title: asString(one.get('name').value),
        hasDefault: false,
      })),
  ].filter(({ key }) => key);
}

/** Those of `config` that the plugin asks for, by their keys. */
export const valuesFor = (plugin: Plugin, config: Record<string, string>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(config).flatMap(([name, value]) =>
      optionsOf(plugin).flatMap(({ key, title }) => ([key, title].includes(name) ? [[key, value]] : [])),
    ),
  );
