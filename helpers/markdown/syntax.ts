import type { Code, RootContent } from 'mdast';
import { parseYaml } from '../files/data.js';
import { mdast, mdastText } from '../libraries/lazy.js';
import type { Located } from './findings.js';

/** What a section or a bullet says to be empty. */
export const NOTHING = /^[*_]*none\.?[*_]*\.?$/i;

export const parseMarkdown = (source: string): RootContent[] => mdast.fromMarkdown(source).children;

/** The words of a node, without its markup. */
export const toText = (node: RootContent): string => mdastText.toString(node);

/** A node as it was typed. */
export const sourceOf = ({ position }: RootContent, source: string): string =>
  source.slice(position?.start.offset, position?.end.offset);

export const lineOf = (node: RootContent): number => node.position?.start.line ?? 1;

export function isFence(node: RootContent, ...langs: string[]): node is Code & { lang: string } {
  return node.type === 'code' && langs.includes(node.lang?.toLowerCase() ?? '');
}

export function descendants(nodes: RootContent[]): RootContent[] {
  return nodes.flatMap((node) => [node, ...('children' in node ? descendants(node.children) : [])]);
}

/** The YAML in a fenced block. A mistake is reported at its line in the case. */
export const parseBlock = (file: string, { text, line }: Located, schema?: 'failsafe'): unknown =>
  parseYaml(file, '\n'.repeat(line) + text, schema).value;
