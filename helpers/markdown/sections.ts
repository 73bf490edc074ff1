import type { Heading, RootContent } from 'mdast';
import { levenshtein } from '../libraries/lazy.js';
import { checkedLineIn, shown } from './expected.js';
import type { Findings } from './findings.js';
import { isFence, lineOf, toText } from './syntax.js';

export type SectionName = 'Setup' | 'Action' | 'Expected' | 'Cleanup';

/** A heading and what stands under it. A section of the author's own has no name. */
interface Section {
  name: SectionName | undefined;
  heading: Heading;
  nodes: RootContent[];
  /** Its heading is a lower one within Expected, so the author may take it for a part of that. */
  underExpected: boolean;
}

const NAMES = new Map<string, SectionName>([
  ['setup', 'Setup'],
  ['action', 'Action'],
  ['actions', 'Action'],
  ['expected', 'Expected'],
  ['expectedresult', 'Expected'],
  ['expectedresults', 'Expected'],
  ['cleanup', 'Cleanup'],
]);

const lettersOf = (heading: Heading): string =>
  toText(heading)
    .toLowerCase()
    .replace(/[^a-z]/g, '');

/** The section that a heading is meant to start, when it is misspelt or has more words. */
function resembledBy(heading: Heading): SectionName | undefined {
  const letters = lettersOf(heading);
  if (/^test\s*:/i.test(toText(heading))) return undefined;
  if (/\bexpect|^\W*assert/i.test(toText(heading))) return 'Expected';
  const isNear = (known: string): boolean =>
    letters.startsWith(known) || (letters[0] === known[0] && levenshtein.distance(letters, known) <= 2);
  return [...NAMES].find(([known]) => isNear(known))?.[1];
}

/** A section runs to the next heading that is as high as its own, or that names another section. */
export function sectionsOf(nodes: RootContent[]): Section[] {
  const sections: Section[] = [];
  let expectedDepth = Infinity;
  for (const node of nodes) {
    const open = sections.at(-1);
    const name = node.type === 'heading' ? NAMES.get(lettersOf(node)) : undefined;
    if (node.type === 'heading' && (name || !open?.name || node.depth <= open.heading.depth)) {
      sections.push({ name, heading: node, nodes: [], underExpected: node.depth > expectedDepth });
      if (node.depth <= expectedDepth) expectedDepth = name === 'Expected' ? node.depth : Infinity;
    } else open?.nodes.push(node);
  }
  return sections;
}

/** Finds conditions and commands in a section that is not read for them. */
export function checkSection(
  { name, heading, nodes, underExpected }: Section,
  source: string,
  findings: Findings,
): void {
  if (name === 'Expected') return;
  const title = shown(toText(heading));
  const resembled = name ? undefined : resembledBy(heading);
  const content = nodes.filter((node) => node.type !== 'html' && !isFence(node, 'model', 'values'));
  // What goes to the agent may well say what it is to achieve.
  const isPrompt = (name === 'Setup' || name === 'Action') && !underExpected;
  const lowerExpected = content.findIndex(
    (node) => node.type === 'heading' && resembledBy(node) === 'Expected',
  );
  const unread = isPrompt ? (lowerExpected < 0 ? [] : content.slice(lowerExpected)) : [heading, ...content];
  const [lost] = unread.flatMap((node) =>
    name && node.type === 'code' ? [] : (checkedLineIn(node, source) ?? []),
  );

  if (!resembled && lost?.line === lineOf(heading))
    findings.refuse(
      lost.line,
      `${title} is a heading, so it would not be checked. Make it a bullet under Expected.`,
    );
  if (resembled === 'Expected' && (lost || content.some((node) => node.type === 'list'))) {
    findings.refuse(
      lineOf(heading),
      `${title} is not the Expected section, so nothing in it would be checked. Name it "Expected", or make it a lower heading within that section.`,
    );
  }
  if (lost)
    findings.doubt(
      lost.line,
      `${shown(lost.text)} is not checked, since it stands under ${title} and not under Expected.`,
    );
  else if (resembled && content.length > 0)
    findings.doubt(
      lineOf(heading),
      `${title} is not the ${resembled} section, and is ignored. Name it "${resembled}" if it is meant to be.`,
    );
}
