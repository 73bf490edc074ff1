// Reads the Expected section. Whatever stands there becomes a condition, a doubt or an error.
import type { List, ListItem, RootContent } from 'mdast';
import { quote, shorten, squeeze } from '../text/pattern.js';
import { checkFor } from './checks.js';
import type { Findings, Located } from './findings.js';
import { descendants, isFence, lineOf, NOTHING, sourceOf } from './syntax.js';
import { looksChecked } from './near-miss.js';
import { wordingOf } from './wording.js';

export interface Condition extends Located {
  /** What introduces it, which a judge needs to understand it. */
  context: string;
}

const COMMENT = /<!--[\s\S]*?-->/g;
const MARKERS =
  /^(?:<!--|`{3,}\w*$|<\/?\w+[^>]*>|[\s>#+•◦▪·–—-]|\*(?=\s|[^*]*$)|\d+[.)]|\[.?\])+|(?:<\/\w+>|-->|\s)+$/g;
/** What a person takes for a bullet, and Markdown does not. */
const FALSE_BULLET = /^\s*(?:[•◦▪·–]|[-+](?![-\d])|\*(?=[^*]+$)|\d+[.)](?!\d))/;

/** Words that say that what follows need not hold, or not all of it. */
const CHANGES_SENSE =
  /^(?:not|never|no)\W*$|\b(?:none|neither|either|unless|if|otherwise|except|optional(?:ly)?|false|untrue|forbidden|(?:any|one|two|some|not all) of|at (?:least|most) \w+\W*$|(?:not|never|n['’]t)(?: be)?(?: true| holds?| happen| the case)?\W*$|(?:these|following|below)\b.*\b(?:not|never|fails?))(?:\b|$)/;
const ASKS_FOR_ALL =
  /^(?:all|each|both)(?: of)?(?: these| the following)?(?: must| should)?(?: holds?| (?:is|are|be) true)?:?$/;
const LONGEST_LABEL = 3;

export const shown = (text: string): string => quote(shorten(squeeze(text), 80));

/** The first line, or cell of a table, that is written like a checked bullet. */
export function checkedLineIn(node: RootContent, source: string): Located | undefined {
  for (const [index, typed] of sourceOf(node, source).split('\n').entries()) {
    const cells = typed.split('|');
    const text = [typed, ...cells, cells.join(' ')]
      .map((part) => part.replace(MARKERS, ''))
      .find(looksChecked);
    if (text) return { text, line: lineOf(node) + index };
  }
  return undefined;
}

export function readExpected(nodes: RootContent[], source: string, findings: Findings): Condition[] {
  /** A checked bullet is decided alone, so the words above it must not matter. */
  const checkIntroduction = ({ text, line }: Located, conditions: Condition[], isDropped: boolean): void => {
    if (!conditions.some((condition) => checkFor(condition.text))) return;
    const { shape } = wordingOf(text.replace(MARKERS, ''));
    if (CHANGES_SENSE.test(shape)) {
      findings.refuse(
        line,
        `${shown(text)} changes the sense of the bullets below it, but each of them must hold as it is written. Reword the bullets, as with "does not exist" or "lacks", and take this out.`,
      );
    }
    const isLabel = shape.split(' ').length <= LONGEST_LABEL && !/\b(?:no|not|never|or|any)\b/.test(shape);
    if (isDropped && !isLabel && !ASKS_FOR_ALL.test(shape))
      findings.doubt(
        line,
        `${shown(text)} is not checked; only the bullets below it are. Make it a short label, or a bullet of its own.`,
      );
  };

  const checkComment = (node: RootContent): void => {
    const typed = sourceOf(node, source);
    if (typed.replace(COMMENT, '').includes('<!--'))
      findings.refuse(
        lineOf(node),
        'this comment is not closed, and hides all that follows. End it with -->.',
      );
    const hidden = typed.match(COMMENT) && checkedLineIn(node, source);
    if (hidden) findings.doubt(hidden.line, `${shown(hidden.text)} is in a comment, and is not checked.`);
  };

  /** The source with each comment blanked, so that all else stays in its place. */
  const visible = descendants(nodes)
    .filter((node) => node.type === 'html')
    .reduce((text, node) => {
      checkComment(node);
      const blanked = sourceOf(node, text).replace(COMMENT, (comment) => comment.replace(/[^\n]/g, ' '));
      return text.slice(0, node.position?.start.offset) + blanked + text.slice(node.position?.end.offset);
    }, source);

  const conditionsOf = (item: ListItem, context: string): Condition[] => {
    const line = lineOf(item);
    const own = item.children.filter((node) => node.type !== 'list' && !isFence(node, 'model', 'values'));
    const text = own
      .map((node) => sourceOf(node, visible))
      .join(' ')
      .replace(/\s*\n\s*/g, ' ')
      .replace(/^\s*\[[ x]?\]\s*|\s*\(PASS\s*\/\s*FAIL\)\.?\s*$/gi, '')
      .trim();
    const nested = item.children.flatMap((node) =>
      node.type === 'list' ? conditionsIn(node, `${context} ${text}`.trim()) : [],
    );
    const statement = nested.length > 0 ? text.replace(/:([*_]*)$/, '$1') : text;
    if (checkFor(statement)) {
      if (own.some((node) => node.type === 'code' && (node.lang || node.value.includes('\n'))))
        findings.refuse(line, 'a checked bullet cannot quote a code block. Put each line in backticks.');
      return [{ text: statement, line, context }, ...nested];
    }
    const onlyIntroduces = nested.length > 0 && /:\W*$/.test(text) && !looksChecked(text);
    checkIntroduction({ text, line }, nested, onlyIntroduces);
    return onlyIntroduces || !text || NOTHING.test(text) ? nested : [{ text, line, context }, ...nested];
  };
  const conditionsIn = (list: List, context: string): Condition[] =>
    list.children.flatMap((item) => conditionsOf(item, context));

  const checkStray = (node: RootContent, text: string): void => {
    const lines = node.type === 'paragraph' ? sourceOf(node, visible).split('\n') : [];
    const index = lines.findIndex((typed) => FALSE_BULLET.test(typed));
    const lost =
      checkedLineIn(node, visible) ??
      (index >= 0 && { text: lines[index] ?? '', line: lineOf(node) + index });
    if (lost)
      findings.refuse(
        lost.line,
        `${shown(lost.text)} is not a bullet, so it would not be checked. Start its line with "- ".`,
      );
    if (node.type !== 'heading')
      findings.doubt(
        lineOf(node),
        `${shown(text)} is under Expected but is no bullet, so it is not checked. Make it a bullet, or a <!-- comment -->.`,
      );
  };

  const conditions: Condition[] = [];
  /** The last heading, and the last other text since then. Each introduces the lists that follow. */
  let introductions: { heading?: Located; remark?: Located } = {};
  for (const node of nodes) {
    const typed = sourceOf(node, visible);
    const text = (node.type === 'html' ? typed.replace(/<[^>]*>/g, ' ') : typed).trim();
    if (node.type === 'list') {
      const { heading, remark } = introductions;
      const found = conditionsIn(node, [heading?.text, remark?.text].filter(Boolean).join(' '));
      if (heading) checkIntroduction(heading, found, true);
      // A remark that ends like a sentence is about the case, not about the list.
      if (remark && !/\.\W*$/.test(remark.text)) checkIntroduction(remark, found, false);
      conditions.push(...found);
    } else if (
      text &&
      node.type !== 'thematicBreak' &&
      !isFence(node, 'model', 'values') &&
      !NOTHING.test(text)
    ) {
      checkStray(node, text);
      const located = { text, line: lineOf(node) };
      introductions = node.type === 'heading' ? { heading: located } : { ...introductions, remark: located };
    }
  }
  return conditions;
}
