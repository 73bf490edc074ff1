// OpenAI's models change files with a tool named `apply_patch`, and several CLIs offer them no other.
import { asString, type JsonObject } from '../text/json.js';
import { isRegularFile, readRegularFile } from '../files/regular-file.js';
import type { NamedCall, ToolKind } from './tools.js';

/** A patch replaces whole lines, so the text is widened to those that it stands in. */
export function patchFor(file: string, oldText: string, newText: string): string {
  const content = isRegularFile(file) ? readRegularFile(file).toString() : '';
  const at = content.indexOf(oldText);
  const before = at < 0 ? '' : content.slice(content.slice(0, at).lastIndexOf('\n') + 1, at);
  const rest = at < 0 ? '' : content.slice(at + oldText.length);
  const isWhole = oldText.endsWith('\n') && /(^|\n)$/.test(before + newText);
  const after = isWhole ? '' : (/^.*\n?/.exec(rest)?.[0] ?? '');
  const lines = (sign: string, text: string): string[] =>
    (before + text + after).match(/.*\n|.+/g)?.map((line) => sign + line.replace(/\n$/, '')) ?? [];
  return [
    '*** Begin Patch',
    `*** Update File: ${file}`,
    '@@',
    ...lines('-', oldText),
    ...lines('+', newText),
    '*** End Patch',
  ].join('\n');
}

/** The patch that makes a file. There is none for a text that lacks its last line break. */
function patchToAdd(file: string, text: string): string | undefined {
  if (!text.endsWith('\n')) return undefined;
  return `*** Begin Patch\n*** Add File: ${file}\n${text.replace(/[^\n]*\n/g, '+$&')}*** End Patch`;
}

/** The patch that does what a call of a CLI's own tools would. `names` are its words for them and their inputs. */
export function asPatch(
  { name, input }: NamedCall,
  names: Record<'write' | 'path' | 'text' | 'old' | 'new', string>,
): string | undefined {
  const field = (key: keyof typeof names): string => asString(input[names[key]]);
  if (name === names.write) return patchToAdd(field('path'), field('text'));
  return name === 'edit' ? patchFor(field('path'), field('old'), field('new')) : undefined;
}

/** A patch counts as a write or an edit of the file that it starts with. */
export function identifyPatch(patch: string): { kind: ToolKind; values: JsonObject } {
  const [, verb, path = ''] = /^\*\*\* (Add|Update|Delete) File: (.*)/m.exec(patch) ?? [];
  return { kind: verb === 'Add' ? 'write' : 'edit', values: { path } };
}

/** The texts of a patch that adds one file, or changes one place in one file. They are named as in `tool`. */
export function textsInPatch(patch: string): JsonObject {
  const [, verb, body = ''] =
    /^\*\*\* Begin Patch\n\*\*\* (Add|Update) File: .*\n(?:@@.*\n)?((?:[-+ ].*\n)+)\*\*\* End Patch\s*$/.exec(
      patch,
    ) ?? [];
  const without = (sign: string): string =>
    body.replace(/^(.)(.*\n)/gm, (_, own, line: string) => (own === sign ? '' : line));
  if (!verb) return {};
  return verb === 'Add' ? { text: without('-') } : { old: without('+'), new: without('-') };
}
