// Finds the command hooks that a CLI may run, and knows one again by the text that its shell is given.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import * as TOML from 'smol-toml';
import type * as Yaml from 'yaml';
import { type DeclaredHook, hooksDeclaredIn } from '../../providers/hooks.js';
import type { Provider } from '../../providers/provider.js';
import { asObject, parseJson } from '../../text/json.js';
import { escapeRegExp } from '../../text/pattern.js';

const require = createRequire(import.meta.url);

/** A declared hook that runs a command. */
export type CommandHook = DeclaredHook & { command: string };

/** As deep as `plugins/cache/<market>/<plugin>/<version>/skills/<name>/SKILL.md`, with room to spare. */
const DEEPEST = 8;
const LARGEST_FILE = 2 ** 20;
const PASSED_OVER = ['node_modules', '.git'];

const STRING_OR_COMMENT = /("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[^]*?\*\//g;

const PARSERS: Record<string, (text: string) => unknown> = {
  '.json': (text) => JSON.parse(text.replace(STRING_OR_COMMENT, '$1')) as unknown,
  '.toml': (text) => TOML.parse(text),
  // A skill or a sub-agent may declare hooks in its front matter.
  '.md': (text) =>
    (require('yaml') as typeof Yaml).parse(/^---\r?\n([^]*?)\n---/.exec(text)?.[1] ?? '', {
      logLevel: 'error',
    }) as unknown,
};

/** The documents in a file, or in the files under a folder, that may hold hooks. */
function documentsAt(place: string, depth = 0): unknown[] {
  try {
    const stats = fs.statSync(place);
    if (stats.isDirectory()) {
      const names = depth < DEEPEST ? fs.readdirSync(place) : [];
      return names
        .filter((name) => !PASSED_OVER.includes(name))
        .flatMap((name) => documentsAt(path.join(place, name), depth + 1));
    }
    const parse = PARSERS[path.extname(place)];
    if (!parse || !stats.isFile() || stats.size > LARGEST_FILE) return [];
    const text = fs.readFileSync(place, 'utf8');
    return /hooks"?\s*[:=.\]]/.test(text) ? [parse(text)] : [];
  } catch {
    // What is missing or broken declares nothing to the CLI either.
    return [];
  }
}

/** The hooks at these places, each of which is a path or, as after `--settings`, a JSON text. */
export function findHooks(places: string[], provider: Provider): DeclaredHook[] {
  return places
    .flatMap((place) => (place.startsWith('{') ? [parseJson(place)] : documentsAt(place)))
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
