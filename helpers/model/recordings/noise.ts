// What differs between two runs of the same test.

const UUID = '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}';
/** An id is one of these. */
export const WORD = new RegExp(`${UUID}(?![0-9a-z])|[0-9a-z]+`, 'gi');

const ID_LABEL = '(?:session|chunk|shell|task|agent|process|background|cell|job|with)[ _-]?id';

/** Ids that show by their form or by what stands before them. Each pattern matches just the id. */
export const IDS = [
  new RegExp(`(?<![0-9a-z])${UUID}(?![0-9a-z])`, 'gi'),
  // Claude Code's ids of background commands may be all letters.
  /\b(?<=background (?:with ID|\(ID): |<task[-_]id>)[0-9a-z]+/g,
  // A digit or hex tells an id from a word, as in "session id expired".
  new RegExp(
    String.raw`(?<![0-9a-z])(?=[a-z]*\d|[a-f]{6})(?<=(?<![0-9a-z])(?:p[gp]?ids?|${ID_LABEL})\W{1,4}(?:[a-z]+[_-]){0,3})[0-9a-z]+`,
    'gi',
  ),
  // A git hash may be all digits.
  /\b(?=[0-9a-f]{7,64}\b)(?<=^\[[^\]\n]{1,100} |^commit |^index |^index \w{7,64}\.\.|^Updating (?:\w{7,64}\.\.)?|HEAD is now at )\w+/gm,
];

const MONTH =
  '(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)';
const WEEKDAY = '(?:(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?,? {1,2})?';
const DAY = String.raw`(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?\b`;
const YEAR = String.raw`(?:,? (?:19|20)\d\d\b)?`;
const SECONDS = String.raw`:[0-6]\d(?:[.,]\d+)?`;
const ZONE = String.raw`(?:Z| ?[+-]\d\d:?\d\d| (?:UTC|GMT|[A-Z]{1,2}[SDE]T)\b)?`;
const CLOCK = String.raw`(?:[01]?\d|2[0-3]):[0-5]\d(?:${SECONDS})?(?: ?[AP]M\b)?`;
const THEN_A_TIME = `(?:(?:,| at)? {1,2}${CLOCK}${YEAR}${ZONE}${YEAR})?`;

/** Dates, times and durations. Nothing repeats them, so they are only passed over. */
export const TIMES = [
  String.raw`(?<![\d-])(?:19|20)\d\d-(?:0[1-9]|1[0-2])-[0-3]\d(?!\d)(?:[T ]\d\d[:-]\d\d(?:[:-]\d\d(?:[.,-]\d+)?)?${ZONE})?`,
  // In `23 Jan  5 10:15` from `ls -l`, the first number is a size.
  String.raw`\b${WEEKDAY}(?:${MONTH} {1,2}${DAY}|${DAY} ${MONTH}\b(?! {1,2}\d\d? ))${YEAR}${THEN_A_TIME}`,
  // Not a line and a column, as in `a.ts:10:15` or `10:15  error`.
  String.raw`(?<![\w:.])(?:(?:[01]?\d|2[0-3]):[0-5]\d(?:${SECONDS}(?: ?[AP]M)?| ?[AP]M)|(?<!line )(?:[01]\d|2[0-3]):[0-5]\d(?! +(?:error|warning)))(?![\w:])`,
  String.raw`(?<![\w.])(?:\d+h ?)?(?:\d+m ?)?\d+(?:\.\d+)? ?(?:[mµn]?s|secs?|(?:milli)?seconds?)\b`,
  // Codex counts the tokens of an output that has noise in it.
  String.raw`\b(?:duration_(?:ms|seconds)|token count)\W{1,3}\d[\d.]*`,
].map((source) => new RegExp(source, 'g'));

/** In a question to the judge, starts the part that is not compared. */
export const UNCOMPARED = '=== the prompts, the conversation and the logs follow ===';
/** The same in a recording whose questions have no mark before each line of evidence. */
export const UNCOMPARED_IN_FIRST_FORM = '=== the conversation and the logs follow ===';

/** That part, and what a CLI adds to a result in some runs only, as Qwen Code does when it cannot read a commit. */
export const ASIDES = new RegExp(
  String.raw`\n\n(?:AI attribution note skipped: .*|(?:${UNCOMPARED}|${UNCOMPARED_IN_FIRST_FORM})[^]*)`,
  'g',
);

/** Claude Code has the user's number in the name of its temp folder. */
export const USER_NUMBER = /(?<=[\\/]claude-)\d+(?=[\\/])/g;

const DAY_MS = 86_400_000;

/** Seconds or milliseconds since 1970: the new one is of today, and the old one is before it. */
function areClockReadings(before: string, now: string): boolean {
  if (before.length !== now.length || !/^[12]\d{9}(\d{3})?$/.test(now)) return false;
  const [then, today] = [before, now].map((digits) => Number(digits.padEnd(13, '0'))) as [number, number];
  return Math.abs(today - Date.now()) < DAY_MS && then <= today && then > Date.UTC(2025, 0);
}

/**
 * Whether two different words that nothing marks as ids are ids all the same. `lead` is what stands before them, and
 * `isFromGit` says that a git command has printed them.
 */
export function areIds(before: string, now: string, lead: string, isFromGit: boolean): boolean {
  const both = before + now;
  if (!/^[0-9a-f]+$/i.test(both) || Math.min(before.length, now.length) < 6) return false;
  const isColour = lead.endsWith('#') || /colou?r\W*$/i.test(lead);
  if (isColour && before.length <= 8) return false;
  if (/[a-f]/i.test(both)) return /\d/.test(both);
  // Two numbers are a change, but one git hash in 27 is all digits.
  return areClockReadings(before, now) || (isFromGit && both.length === 14 && !/[\w.,=] ?$/.test(lead));
}
