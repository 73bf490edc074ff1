// What the author's own files say about a part.
import { isRegularFile } from '../files/regular-file.js';
import { readText, textIn } from '../files/text.js';
import { type Candidate, manifestOf } from '../plugin/candidates.js';
import { readDocument, sampleOf } from '../plugin/document.js';
import type { Plugin } from '../plugin/find.js';
import { faultOf, filesInCommand, filesMissedBy, wordsOf } from '../plugin/named-files.js';
import type { DeclaredHook } from '../providers/hooks.js';
import { asString, type JsonObject, stringsIn } from '../text/json.js';
import { shorten } from '../text/pattern.js';
import type { SeenPart } from './observation.js';

export type Described = Omit<Candidate, 'origin' | 'file'> & { file?: string };

/** The event and the script, which are the same for each CLI's spelling of one hook. */
export function hookName({ event, ownEvent, command, args = [], type }: DeclaredHook): string {
  const words = [...wordsOf(command ?? type), ...args];
  const at = words.findLastIndex((word) => /[\\/][^\\/]*\.\w+$/.test(word));
  const script = at < 0 ? (command ?? type) : (words[at]?.replace(/^.*[\\/]/, '') ?? '');
  const argument = at < 0 ? undefined : /^[\w-]+$/.exec(words[at + 1] ?? '')?.[0];
  return `${event ?? ownEvent} ${shorten(argument && words.length === at + 2 ? `${script} ${argument}` : script, 40)}`;
}

/** The names of that event in opencode, in pi and in Claude Code's mods. */
const BEFORE_A_TOOL = /['"`]((tool\.)?execute\.before|tool_call|tool\.call)['"`]/;

/** The CLI and the workspace give these. */
const GIVEN =
  /^(\w*PLUGIN_(ROOT|DATA)|\w*PROJECT_DIR|extensionPath|workspacePath|pathSeparator|HOME|PATH|PWD|USER|TMPDIR|XDG_\w+)$/;

/** What a declaration takes from its user: an option of the plugin, or a variable that has no default. */
function settingsFor(plugin: Plugin, declared: JsonObject, isServer: boolean): string[] {
  const texts = stringsIn(declared).join('\n');
  const manifest = manifestOf(plugin);
  const options = [...texts.matchAll(/\$\{user_config\.(\w+)\}/g)]
    .map(([, name = '']) => name)
    .filter((name) => !manifest?.get('userConfig').get(name).get('default').isSet);
  if (!isServer) return options;
  const variables = [...texts.matchAll(/\$\{(?:env:)?(\w+)\}|\$([A-Z]\w+)/g)].map(
    ([, braced, bare = braced]) => bare ?? '',
  );
  const asked = stringsIn(manifest?.get('settings').value, 'envVar');
  const named = stringsIn([declared['env_vars'], declared['bearer_token_env_var']]);
  return [
    ...new Set([...options, ...[...variables, ...named, ...asked].filter((name) => !GIVEN.test(name))]),
  ];
}

function describeDocument(plugin: Plugin, kind: string, file: string): Partial<SeenPart> {
  const { fields, sample, fault, body } = readDocument(file);
  const hint = stringsIn(fields['argument-hint']).join(' ');
  const isOptional = Array.isArray(fields['argument-hint']) || /^(\s*\[[^]*\])?\s*$/.test(hint);
  return {
    ...(kind !== 'command' && typeof fields['name'] === 'string' && { name: fields['name'] }),
    sample,
    fault,
    needsArgument: !isOptional || (!hint && /!`[^`]*\$\d/.test(body) && kind === 'command'),
    isPlain:
      !/![`{]|@\{|```!/.test(body) &&
      Object.keys(fields).every((key) => /^(description|argument-hint|prompt)$/.test(key)),
    isForPeople: String(fields['disable-model-invocation']) === 'true' || 'paths' in fields,
    files: kind === 'skill' ? filesMissedBy(plugin, file, readText(file)) : undefined,
  };
}

export function describe(plugin: Plugin, { kind, file, hook, settings }: Described): Partial<SeenPart> {
  if (hook) {
    const words = hook.args ? [hook.command ?? '', ...hook.args] : wordsOf(hook.command ?? '');
    const sample = hook.prompt && sampleOf(hook.prompt);
    return { files: filesInCommand(plugin, words), settings: settingsFor(plugin, { words }, false), sample };
  }
  if (settings) {
    const url = asString(settings['url'] ?? settings['httpUrl']);
    const start = url ? [url] : stringsIn([settings['command'], settings['args']]);
    return { start, files: filesInCommand(plugin, start), settings: settingsFor(plugin, settings, true) };
  }
  if (!file) return {};
  const fault = faultOf(plugin, file);
  if (fault) return { files: [{ file, fault, isStarted: true }] };
  if (kind === 'code') return { watchesCalls: BEFORE_A_TOOL.test(textIn(file)) };
  return /\.(md|toml)$/.test(file) && isRegularFile(file) ? describeDocument(plugin, kind, file) : {};
}
