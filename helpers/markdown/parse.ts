import type { Code, RootContent } from 'mdast';
import { FileError } from '../files/file-error.js';
import { splitFrontMatter } from '../files/front-matter.js';
import { isRegularFile } from '../files/regular-file.js';
import { readSource } from '../files/text.js';
import { type Condition, readExpected } from './expected.js';
import { caseName } from './files.js';
import { Findings, type Located } from './findings.js';
import { descendants, isFence, lineOf, NOTHING, parseMarkdown, sourceOf, toText } from './syntax.js';
import { checkSection, type SectionName, sectionsOf } from './sections.js';

export interface Case {
  file: string;
  setup: Located[];
  prompt: string;
  promptLine: number;
  /** The `model` blocks. `about` is the rest of the fence's line: text in the prompt that the block answers. */
  scripts: (Located & { about: string })[];
  /** The `values` blocks. */
  values: Located[];
  expected: Condition[];
  cleanup: Located[];
  /** What is in the file and is not used. */
  doubts: Located[];
}

const VERSION = 1;
const SHELLS = ['', 'bash', 'sh', 'shell', 'zsh'];

/** Front matter gives way to as many empty lines, so that line numbers stay right. It may name the format's version. */
function readCase(file: string): string {
  if (!isRegularFile(file)) throw new FileError(file, 1, 'this is not a regular file.');
  // No-break spaces come with text that was copied from a web page.
  const { head = '', body } = splitFrontMatter(readSource(file).replaceAll('\u00a0', ' '));
  const version = Number(/^fleetwright\s*[:=]\s*(\d+)/m.exec(head)?.[1] ?? VERSION);
  if (version <= VERSION) return head.replace(/[^\n]/g, '') + body;
  throw new FileError(
    file,
    1,
    `the case is of version ${version}, and this fleetwright reads ${VERSION}. Upgrade it.`,
  );
}

/** Reads a case. Throws a `FileError` when it cannot be run as written. */
export function parseCase(file: string): Case {
  const source = readCase(file);
  const children = parseMarkdown(source);

  const title = children.find((node) => node.type === 'heading');
  const name = title && /^test\s*:\s*(.+)$/i.exec(toText(title).trim())?.[1];
  const findings = new Findings(file);
  if (name?.normalize() !== caseName(file).normalize()) {
    const found = `the title is ${title ? `"${toText(title)}"` : 'missing'}.`;
    const wanted = `"# Test: ${caseName(file)}"`;
    const line = title ? lineOf(title) : 1;
    if (!name) findings.refuse(line, `${found} It must be ${wanted}, like the file's name.`);
    findings.doubt(
      line,
      `${found} The test is named after its file, so write ${wanted}, or rename the file.`,
    );
  }

  const sections = sectionsOf(children);
  const named = (wanted: SectionName) => sections.filter((section) => section.name === wanted);
  const nodesOf = (section: SectionName): RootContent[] => named(section).flatMap(({ nodes }) => nodes);
  const startOf = (section: SectionName): number =>
    named(section).map(({ heading }) => lineOf(heading))[0] ?? 1;
  const block = (code: Code): Located => ({ text: code.value, line: lineOf(code) });
  const commandsIn = (section: SectionName): Located[] =>
    descendants(nodesOf(section))
      .filter((node) => isFence(node, ...SHELLS))
      .filter((code) => !NOTHING.test(code.value.trim()))
      .map(block);
  const proseIn = (section: SectionName): string =>
    nodesOf(section)
      .filter(
        (node) =>
          node.type !== 'html' && !isFence(node, 'model', 'values', ...(section === 'Setup' ? SHELLS : [])),
      )
      .map((node) => sourceOf(node, source))
      .join('\n\n')
      .trim()
      .replace(NOTHING, '');

  if (!proseIn('Action'))
    findings.refuse(startOf('Action'), 'there is no Action. Add "## Action" with the prompt for the agent.');
  for (const section of sections) checkSection(section, source, findings);
  const expected = named('Expected').flatMap(({ nodes }) => readExpected(nodes, source, findings));
  if (expected.length === 0)
    findings.refuse(
      startOf('Expected'),
      'there are no conditions. Add "## Expected" with a bullet for each.',
    );

  const setup = commandsIn('Setup');
  const all = descendants(children);
  return {
    file,
    setup,
    // A Setup of words alone is something that only the agent can do.
    prompt: [setup.length === 0 && proseIn('Setup'), proseIn('Action')].filter(Boolean).join('\n\n'),
    promptLine: startOf('Action'),
    scripts: all
      .filter((node) => isFence(node, 'model'))
      .map((code) => ({ ...block(code), about: code.meta?.trim() ?? '' })),
    values: all.filter((node) => isFence(node, 'values')).map(block),
    expected,
    cleanup: commandsIn('Cleanup'),
    doubts: findings.doubts,
  };
}
