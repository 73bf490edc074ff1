// What a plugin's manifest asks its user for.
import { asString } from '../text/json.js';
import { manifestOf } from './candidates.js';
import type { Plugin } from './find.js';

interface PluginOption {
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

/** The entries of `config` that the plugin asks for, each with the key of its option. */
export function answersFor(
  plugin: Plugin,
  config: Record<string, string>,
): { name: string; key: string; value: string }[] {
  const entries = Object.entries(config);
  const options = entries.length > 0 ? optionsOf(plugin) : [];
  return entries.flatMap(([name, value]) =>
    options.flatMap(({ key, title }) => ([key, title].includes(name) ? { name, key, value } : [])),
  );
}
