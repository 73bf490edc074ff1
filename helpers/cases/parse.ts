import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import type { Code, List, RootContent } from 'mdast';
import type * as FromMarkdown from 'mdast-util-from-markdown';
import type * as ToString from 'mdast-util-to-string';

// Loaded on first use: most test files have no cases.
const require = createRequire(import.meta.url);
const toText = (node: RootContent): string =>
  (require('mdast-util-to-string') as typeof ToString).toString(node);

/** A piece of a case, and the line where it starts. */
export interface Located {
  text: string;
  line: number;
}

export interface Condition extends Located {
  /** The bullets that it is nested in, which a judge needs to understand it. */
  context: string;
}

export interface Case {
  file: string;
  setup: Located[];
  prompt: string;
  /** The `model` blocks. `about` is the rest of the fence's line: text in the prompt that the block answers. */
  scripts: (Located & { about: string })[];
  /** The `values` blocks. */
  values: Located[];
  expected: Condition[];
  cleanup: Located[];
}

/** Something wrong with a case's file. Its stack is the line in that file, so a report shows it. */
export class CaseError extends Error {
  constructor(file: string, line: number, problem: string) {
    super(`${path.relative(process.cwd(), file)}:${line}: ${problem}`);
    this.stack = `Error: ${this.message}\n    at ${file}:${line}:1`;
  }
}

const VERSION = 1;

const SECTIONS = new Map([
  ['setup', 'setup'],
  ['action', 'action'],
  ['actions', 'action'],
  ['expected', 'expected'],
  ['expectedresult', 'expected'],
  ['expectedresults', 'expected'],
  ['cleanup', 'cleanup'],
]);
const SHELLS = new Set(['', 'bash', 'sh', 'shell', 'zsh']);
const NOTHING = /^[*_]*none\.?[*_]*\.?$/i;

const lineOf = (node: RootContent): number => node.position?.start.line ?? 1;
const langOf = (code: Code): string => code.lang?.toLowerCase() ?? '';
const isFence = (node: RootContent, ...langs: string[]): node is Code =>
  node.type === 'code' && langs.includes(langOf(node));

/** The cases in a folder, sorted. A README and hidden files are none. */
export function caseFiles(dir: string): string[] {
  const names = fs.readdirSync(dir).filter((name) => /\.md$/i.test(name) && !/^(readme\b|\.)/i.test(name));
  return names.sort().map((name) => path.join(dir, name));
}

export const caseName = (file: string): string => path.basename(file).replace(/\.md$/i, '');

function readText(file: string): string {
  const bytes = fs.readFileSync(file);
  const utf16 = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  if (!utf16 && (!isUtf8(bytes) || bytes.includes(0)))
    throw new CaseError(file, 1, 'the file is not UTF-8. Save it as UTF-8.');
  // No-break spaces come with text that was copied from a web page.
  return new TextDecoder(utf16 ?? 'utf-8').decode(bytes).replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
}

/** Front matter gives way to as many empty lines, so that line numbers stay right. It may name the format's version. */
function withoutFrontMatter(text: string, file: string): string {
  return text.replace(/^(---|\+\+\+)[ \t]*\n(?:[\s\S]*?\n)?\1[ \t]*$/my, (block) => {
    const version = Number(/^fleetwright\s*[:=]\s*(\d+)/m.exec(block)?.[1] ?? VERSION);
    if (version > VERSION) {
      throw new CaseError(
        file,
        1,
        `the case is of version ${version}, and this fleetwright reads ${VERSION}. Upgrade it.`,
      );
    }
    return block.replace(/[^\n]/g, '');
  });
}

function descendants(nodes: RootContent[]): RootContent[] {
  return nodes.flatMap((node) => [node, ...('children' in node ? descendants(node.children) : [])]);
}

/** A section runs to the next heading that is as high as its own, or that names another section. */
function sectionsOf(nodes: RootContent[]): Map<string, { line: number; nodes: RootContent[] }> {
  const sections = new Map<string, { line: number; nodes: RootContent[] }>();
  let open: { depth: number; nodes: RootContent[] } | undefined;
  for (const node of nodes) {
    const name =
      node.type === 'heading' &&
      SECTIONS.get(
        toText(node)
          .toLowerCase()
          .replace(/[^a-z]/g, ''),
      );
    if (node.type === 'heading' && name) {
      const section = sections.get(name) ?? { line: lineOf(node), nodes: [] };
      sections.set(name, section);
      open = { depth: node.depth, nodes: section.nodes };
    } else if (node.type === 'heading' && open && node.depth <= open.depth) open = undefined;
    else if (node.type !== 'html') open?.nodes.push(node);
  }
  return sections;
}

/** Reads a case. Throws a `CaseError` when it cannot be run as written. */
export function parseCase(file: string): Case {
  const source = withoutFrontMatter(readText(file), file);
  const { children } = (require('mdast-util-from-markdown') as typeof FromMarkdown).fromMarkdown(source);
  const sourceOf = ({ position }: RootContent): string =>
    source.slice(position?.start.offset, position?.end.offset);

  const title = children.find((node) => node.type === 'heading');
  const name = title && /^test\s*:\s*(.+)$/i.exec(toText(title).trim())?.[1];
  if (name?.normalize() !== caseName(file).normalize()) {
    const found = title ? `"${toText(title)}"` : 'missing';
    throw new CaseError(
      file,
      title ? lineOf(title) : 1,
      `the title is ${found}. It must be "# Test: ${caseName(file)}", like the file's name.`,
    );
  }

  const sections = sectionsOf(children);
  const nodesOf = (section: string): RootContent[] => sections.get(section)?.nodes ?? [];
  const block = (code: Code): Located => ({ text: code.value, line: lineOf(code) });
  const commandsIn = (section: string): Located[] =>
    descendants(nodesOf(section))
      .filter((node) => isFence(node, ...SHELLS))
      .filter((code) => !NOTHING.test(code.value.trim()))
      .map(block);
  const proseIn = (section: string): string => {
    const prose = nodesOf(section).filter(
      (node) => !isFence(node, 'model', 'values', ...(section === 'setup' ? SHELLS : [])),
    );
    return prose.map(sourceOf).join('\n\n').trim().replace(NOTHING, '');
  };

  const conditionsIn = (list: List, context: string): Condition[] =>
    list.children.flatMap((item) => {
      const lists = item.children.filter((node) => node.type === 'list');
      const own = item.children
        .filter((node) => node.type !== 'list')
        .map(sourceOf)
        .join(' ');
      const text = own
        .replace(/\s*\n\s*/g, ' ')
        .replace(/^\[[ x]\]\s*|\s*\(PASS\s*\/\s*FAIL\)\.?\s*$/gi, '')
        .trim();
      const nested = lists.flatMap((inner) => conditionsIn(inner, `${context} ${text}`.trim()));
      const onlyIntroduces = nested.length > 0 && /:\W*$/.test(text);
      return onlyIntroduces || !text || NOTHING.test(text)
        ? nested
        : [{ text, line: lineOf(item), context }, ...nested];
    });

  const expected = nodesOf('expected').flatMap((node) =>
    node.type === 'list' ? conditionsIn(node, '') : [],
  );
  if (!proseIn('action')) {
    throw new CaseError(
      file,
      sections.get('action')?.line ?? 1,
      'there is no Action. Add "## Action" with the prompt for the agent.',
    );
  }
  if (expected.length === 0) {
    throw new CaseError(
      file,
      sections.get('expected')?.line ?? 1,
      'there are no conditions. Add "## Expected" with a bullet for each.',
    );
  }

  const setup = commandsIn('setup');
  const all = descendants(children);
  return {
    file,
    setup,
    // A Setup of words alone is something that only the agent can do.
    prompt: [setup.length === 0 && proseIn('setup'), proseIn('action')].filter(Boolean).join('\n\n'),
    scripts: all
      .filter((node) => isFence(node, 'model'))
      .map((code) => ({ ...block(code), about: code.meta?.trim() ?? '' })),
    values: all.filter((node) => isFence(node, 'values')).map(block),
    expected,
    cleanup: commandsIn('cleanup'),
  };
}
