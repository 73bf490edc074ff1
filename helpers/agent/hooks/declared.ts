// Finds the command hooks that a CLI may run, and knows one again by the text that its shell is given.
import fs from 'node:fs';
import { settingsIn } from '../../files/data.js';
import { parseDocument } from '../../files/front-matter.js';
import { readText } from '../../files/text.js';
import { walk } from '../../files/walk.js';
import { type DeclaredHook, hooksDeclaredIn } from '../../providers/hooks.js';
import type { Provider } from '../../providers/provider.js';
import { asObject, type JsonObject, parseJson } from '../../text/json.js';
import { escapeRegExp } from '../../text/pattern.js';

/** A declared hook that runs a command. */
export type CommandHook = DeclaredHook & { command: string };

/** As deep as `plugins/cache/<market>/<plugin>/<version>/skills/<name>/SKILL.md`, with room to spare. */
const DEEPEST = 8;
const LARGEST_FILE = 2 ** 20;

/** What a file holds, if it may declare hooks. A skill or a sub-agent may do that in its front matter. */
function documentsIn(file: string): JsonObject[] {
  try {
    if (!/\.(json|toml|md)$/.test(file) || fs.statSync(file).size > LARGEST_FILE) return [];
    const text = readText(file);
    if (!/hooks"?\s*[:=.\]]/.test(text)) return [];
    return [file.endsWith('.md') ? parseDocument(text).fields : settingsIn(file)];
  } catch {
    // What cannot be read declares nothing to the CLI either.
    return [];
  }
}

/** The hooks at these places, each of which is a path or, as after `--settings`, a JSON text. */
export function findHooks(places: string[], provider: Provider): DeclaredHook[] {
  return places
    .flatMap((place) =>
      place.startsWith('{') ? [parseJson(place)] : walk(place, { linksTo: DEEPEST }).flatMap(documentsIn),
    )
    .flatMap((document) => hooksDeclaredIn({ hooks: asObject(document)['hooks'] }, provider));
}

export const isCommandHook = (hook: DeclaredHook): hook is CommandHook =>
  hook.type === 'command' && hook.command !== undefined;

/** The parts of a command that stay as they are when a CLI fills in variables such as `${CLAUDE_PLUGIN_ROOT}`. */
export function fixedParts(command: string): string[] {
  return command.trim().split(/\$\{[^}]*\}|\$\w+/);
}

/** The hooks that may have become the text `ran`, the likeliest first. */
export function hooksBehind(ran: string, hooks: CommandHook[]): CommandHook[] {
  const likeness = ({ command }: CommandHook): number =>
    command === ran ? ran.length + 1 : fixedParts(command).join('').length;
  return hooks
    .filter(({ command }) =>
      new RegExp(`^${fixedParts(command).map(escapeRegExp).join('[^]*')}$`).test(ran.trim()),
    )
    .sort((one, other) => likeness(other) - likeness(one));
}
