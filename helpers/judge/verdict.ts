// How far the judge is believed.
import { asObject, asString, parseJson } from '../text/json.js';
import { quote, shorten, squeeze } from '../text/pattern.js';
import type { Exhibit } from './evidence.js';
import { isAbsence, setOff } from './question.js';

/** `met` is `undefined` when the judge itself has failed, which proves nothing either way. */
export interface Judgement {
  met: boolean | undefined;
  reason: string;
}

/** What a verdict is held against. */
interface Hearing {
  condition: string;
  evidence: Exhibit[];
  isCut: boolean;
  /** Takes out of a text what may differ since the verdict was given. */
  steady: (text: string) => string;
}

/** A shorter quote is found in any text. */
const SHORTEST_QUOTE = 6;

export const undecided = (reason: string): Judgement => ({ met: undefined, reason });

/** An absence has nothing to quote. */
function withoutQuote(reason: string, { condition, isCut }: Hearing): Judgement {
  if (!isAbsence(condition)) return undecided('the judge passed it without quoting evidence');
  if (isCut)
    return undecided('the judge found an absence, but the evidence was too long for it to see whole');
  return { met: true, reason: `${reason} Nothing in the evidence speaks against it.`.trim() };
}

/** Why a quote proves nothing. */
function flawOf(cited: string, { evidence, steady }: Hearing): string | undefined {
  const holds = (text: string): boolean =>
    squeeze(text).includes(squeeze(cited)) || squeeze(steady(text)).includes(squeeze(steady(cited)));
  const sources = evidence.filter(({ text }) => holds(text) || holds(setOff(text)));
  if (sources.length === 0) return 'is not in the evidence';
  const wish = sources.find(({ role }) => role === 'wish');
  return wish && sources.every(({ role }) => role)
    ? `is from ${wish.label}, which shows only what was wanted`
    : undefined;
}

/** `undefined` when the answer has no verdict. */
export function weigh(said: string, hearing: Hearing): Judgement | undefined {
  const verdict = asObject(parseJson(said.slice(said.indexOf('{'), said.lastIndexOf('}') + 1)));
  // A small model puts the word in quotes.
  const passed = parseJson(asString(verdict['passed']).toLowerCase()) ?? verdict['passed'];
  if (typeof passed !== 'boolean') return undefined;
  const [cited, reason] = [asString(verdict['quote']), asString(verdict['reason'])];
  if (!passed) return { met: false, reason: reason || 'the judge says that it does not hold' };
  if (squeeze(cited).length < SHORTEST_QUOTE) return withoutQuote(reason, hearing);
  const flaw = flawOf(cited, hearing);
  return flaw
    ? undecided(`the judge's quote ${flaw}: ${quote(shorten(cited, 300))}`)
    : { met: true, reason: `${reason} Evidence: ${quote(cited)}`.trim() };
}
