// The plugin's own files that a command or a skill names, and what its users find there.
import fs from 'node:fs';
import path from 'node:path';
import type { RootContent } from 'mdast';
import { isWithin } from '../files/paths.js';
import { isRegularFile, readRegularFile } from '../files/regular-file.js';
import { mdast } from '../libraries/lazy.js';
import type { Plugin } from './find.js';
import { isShipped } from './parts.js';
import { storedInOtherCase } from './spelling.js';

export interface NamedFile {
  /** Absolute. */
  file: string;
  fault?: 'missing' | 'case' | 'ignored' | 'unpacked' | 'outside' | 'not-executable' | 'crlf';
  /** It is the program of a command, or the script that the program is given. */
  isStarted?: boolean;
  /** The command has its path with no variable in front. */
  isRelative?: boolean;
  line?: number;
}

/** The variables in which CLIs give a plugin its own folder. */
export const ROOT = String.raw`\$(?:\{(?:\w*PLUGIN_ROOT|extensionPath)\}|\w*PLUGIN_ROOT\b)`;

export function faultOf(plugin: Plugin, file: string): NamedFile['fault'] {
  if (!isWithin(plugin.dir, file)) return 'outside';
  if (storedInOtherCase(plugin.dir, file)) return 'case';
  if (!fs.existsSync(file)) return 'missing';
  return isShipped(plugin, file) ? undefined : 'ignored';
}

/** The words of a shell command, without their quotes. */
export const wordsOf = (command: string): string[] =>
  (command.match(/(?:"[^"]*"|'[^']*'|[^\s"';&|<>()])+/g) ?? []).map((word) => word.replace(/["']/g, ''));

export function filesInCommand(plugin: Plugin, given: string[]): NamedFile[] {
  const words = given.filter((word) => !/^-|^\w+=/.test(word)).map((word) => word.replaceAll('${/}', '/'));
  return words.flatMap((word, index): NamedFile | [] => {
    const [, rooted] = new RegExp(`^${ROOT}/([^$*?]+)$`).exec(word) ?? [];
    const isRelative =
      !rooted && /^[\w.][^$*?]*\.\w+$/.test(word) && isRegularFile(path.join(plugin.dir, word));
    if (!rooted && !isRelative) return [];
    const file = path.join(plugin.dir, rooted ?? word);
    const isStarted =
      index === 0 ||
      (index === 1 && /^(\S*\/)?((ba|z)?sh|node|python[\d.]*|ruby|perl|bun|deno)$/.test(words[0] ?? ''));
    const found = { file, isStarted, isRelative, fault: faultOf(plugin, file) };
    if (found.fault || !isStarted || !isRegularFile(file)) return found;
    const [firstLine = ''] = readRegularFile(file).toString('latin1', 0, 200).split('\n');
    if (firstLine.endsWith('\r') && (index === 0 ? firstLine.startsWith('#!') : /sh$/.test(words[0] ?? '')))
      return { ...found, fault: 'crlf' };
    const mayRun = index > 0 || process.platform === 'win32' || fs.statSync(file).mode & 0o100;
    return mayRun ? found : { ...found, fault: 'not-executable' };
  });
}

/** A skill that only explains may give any path as an example. This one sends the model there. */
const SENDS = /\b(read|see|run|load|follow|consult|execute|open)\s+(the\s+)?$/i;
const OWN_PATH = new RegExp(
  String.raw`^(?:${ROOT}/|\$\{CLAUDE_SKILL_DIR\}/|\{baseDir\}/|(?:\./)?(?=references/))([\w./-]+\.\w+)$`,
);

function pathsIn(nodes: RootContent[]): { target: string; line?: number }[] {
  return nodes.flatMap((node, index) => {
    const line = node.position?.start.line;
    const before = nodes[index - 1];
    if (node.type === 'link' || node.type === 'definition') {
      const url = node.url.replace(/#.*/, '');
      const target = OWN_PATH.exec(url)?.[1] ?? /^[\w.][\w./-]*\.\w+$/.exec(url)?.[0];
      return target ? { target, line } : [];
    }
    const isSent = node.type === 'inlineCode' && before?.type === 'text' && SENDS.test(before.value);
    const target = isSent && OWN_PATH.exec(node.value)?.[1];
    return target ? { target, line } : 'children' in node ? pathsIn(node.children) : [];
  });
}

/** The files that a skill points to, and that are neither beside it nor at the top of the plugin. */
export function filesMissedBy(plugin: Plugin, skillFile: string, text: string): NamedFile[] {
  if (!/\]\(|\]:|`/.test(text)) return [];
  const missed = pathsIn(mdast.fromMarkdown(text).children).flatMap(({ target, line }): NamedFile | [] => {
    const places = [path.dirname(skillFile), plugin.dir].map((dir) => path.join(dir, target));
    const faults = places.map((file) => faultOf(plugin, file));
    return faults.every(Boolean) ? { file: places[0] ?? '', fault: faults[0], line } : [];
  });
  return [...new Map(missed.toReversed().map((one) => [one.file, one])).values()].reverse();
}
