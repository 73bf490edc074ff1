import { createRequire } from 'node:module';
import type { Code, RootContent } from 'mdast';
import type * as FromMarkdown from 'mdast-util-from-markdown';
import type * as ToString from 'mdast-util-to-string';

// Loaded on first use: most test files have no cases.
const require = createRequire(import.meta.url);

/** What a section or a bullet says to be empty. */
export const NOTHING = /^[*_]*none\.?[*_]*\.?$/i;

export const parseMarkdown = (source: string): RootContent[] =>
  (require('mdast-util-from-markdown') as typeof FromMarkdown).fromMarkdown(source).children;

/** The words of a node, without its markup. */
export const toText = (node: RootContent): string =>
  (require('mdast-util-to-string') as typeof ToString).toString(node);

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
