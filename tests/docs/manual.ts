import fs from 'node:fs';
import path from 'node:path';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { toString } from 'mdast-util-to-string';
import { repo } from '../support/inline-project.js';

export const read = (name) => fs.readFileSync(path.join(repo, name), 'utf8');

/** The pages whose examples are run. */
export const MANUAL = [
  'README.md',
  ...fs.readdirSync(path.join(repo, 'docs')).map((name) => `docs/${name}`),
].filter((name) => name.endsWith('.md'));

export const PAGES = [...MANUAL, 'CHANGELOG.md', 'CONTRIBUTING.md'];

const descendants = (node) => [node, ...(node.children ?? []).flatMap(descendants)];
const nodesIn = (page, ...types) =>
  descendants(fromMarkdown(read(page))).filter(({ type }) => types.includes(type));

/** The code blocks of a page. `file` is where a block goes in the page's project, if it is a file. */
export const blocksIn = (page) =>
  nodesIn(page, 'code').map(({ lang, meta, value, position }) => {
    const { line } = position.start;
    const title = /title="([^"]+)"/.exec(meta ?? '')?.[1];
    const file = title ?? (lang === 'ts' ? `e2e/line-${line}.spec.ts` : undefined);
    return { lang, file, code: `${value}\n`, place: `${page}:${line}` };
  });

/** The lines of a page's `sh` blocks, with continued lines joined, and with no comments. */
export const commandsIn = (page) =>
  blocksIn(page)
    .filter(({ lang, file }) => lang === 'sh' && !file)
    .flatMap(({ code }) => code.replace(/\s*\\\n\s*/g, ' ').split('\n'))
    .map((line) => line.replace(/(^|\s+)# .*/, '').trim())
    .filter(Boolean);

export const linksIn = (page) =>
  nodesIn(page, 'link', 'image', 'definition')
    .map(({ url }) => url)
    .filter((url) => !/^https?:/.test(url));

/** The anchors that GitHub gives a page's headings. */
export function anchorsIn(page) {
  const slugs = nodesIn(page, 'heading').map((heading) =>
    toString(heading)
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier ? `${slug}-${earlier}` : slug;
  });
}
