import { levenshtein } from '../libraries/lazy.js';
import { isCheckedShape } from './checks.js';
import { wordingOf } from './wording.js';

const SUBJECTS =
  'file files folder directory output stdout stderr exit exits exited exitcode tool tools result results input'.split(
    ' ',
  );

/** The words of the checked forms, and what people write in their place. */
const VOCABULARY = [
  ...SUBJECTS,
  ...`the a an and or nor neither either both but for in of to with from by it its no not never also still then
    is are was were be been has have had does do did should must shall will can cannot may
    isnt arent wasnt doesnt dont didnt shouldnt mustnt hasnt
    exist exists existed present absent missing created deleted removed
    contain contains contained hold holds match matches matched matching lack lacks
    include includes included equal equals show shows print prints mention mentions say says start starts end ends
    text string word line regex regexp pattern agent model offered available code status return returns
    call calls called used invoked time times once twice exactly at least most more less fewer than only
    before after zero nonzero non one two three four five six seven eight nine ten`.split(/\s+/),
];

/** Where a remark starts. After ", and" the sentence goes on. */
const REMARK = /\s*(?:[(,;:.!#→✓✔✅]|\s[-–—+•/])(?! (?:and|but|with|which) )/gu;

/** Words that say nothing about their subject. */
const NO_VERB = /^(?:§|files?|tools?|results?|output|for|of|in|the)$/;

/** A letter that is wrong, missing or extra, or two that are swapped. A short word is too near to others. */
function isTypoOf(word: string, known: string): boolean {
  const sorted = (text: string): string => [...text].sort().join('');
  if (Math.min(word.length, known.length) < 4) return false;
  return (
    levenshtein.distance(word, known) === 1 ||
    (levenshtein.distance(word, known) === 2 && sorted(word) === sorted(known))
  );
}

const isAmong = (list: string[], word: string): boolean =>
  list.some((known) => word === known || isTypoOf(word, known));

/** Whether a text is in a checked form, or is plainly meant to be. Any other text is prose. */
export function looksChecked(text: string): boolean {
  const { shape } = wordingOf(text.replace(/~~|<\/?\w+\s*\/?>/g, ''));
  const words = shape
    .replace(/['’]/g, '')
    // A path or a number is a text that nobody has quoted.
    .replace(/\S*(?:\d|\w[./]\w|[{`"])\S*/g, '§')
    .match(/§|\p{L}+/gu);
  if (!words) return false;

  const isExact = words.includes('§') || words.some((word) => word.startsWith('exit')) || shape.endsWith(':');
  const isAllKnown = words.every((word) => word === '§' || isAmong(VOCABULARY, word));
  const hasSubject = words.some((word) => isAmong(SUBJECTS, word)) || (words[0] === '§' && words.length > 1);
  const hasVerb = words.length > 1 && !words.every((word) => NO_VERB.test(word));
  if (isExact && isAllKnown && hasSubject && hasVerb) return true;

  const parts = shape.split(' ');
  const withOneQuoted = parts.map((_, index) => parts.with(index, '§').join(' '));
  const beforeRemark = [...shape.matchAll(REMARK)].map(({ index }) => shape.slice(0, index));
  return [shape, ...withOneQuoted, ...beforeRemark].some(isCheckedShape);
}
