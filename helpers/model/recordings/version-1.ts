// The rules by which version 1 was written and played. They forgive more, and its files rely on that.
import { mapStrings } from '../../text/json.js';
import { escapeRegExp, everywhere } from '../../text/pattern.js';
import type { Places } from '../../workspace/placeholders.js';
import type { Rules } from './rules.js';

/** Ids that a tool makes up. A model may repeat one in a later call, so replay carries the new one over. */
const RANDOM_ID =
  /(?<![0-9a-z])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\d*[a-f])[0-9a-f]{6,}|\d{8,})(?![0-9a-z])/gi;

/** What differs between two runs of the same test: dates, times, durations, process ids and ids. */
const VOLATILE = [
  /\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z| ?[+-]\d\d:?\d\d)?)?/g,
  /\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\w*,? +)?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\w* +\d\d?\b/g,
  /\b\d\d?:\d\d(?::\d\d(?:\.\d+)?)?\b/g,
  /\b\d+(?:\.\d+)? ?(?:ms|s|secs?|seconds?)\b/g,
  /\b(?:pid|pgid|chunk id|duration_ms|token count)\W{1,3}\w+/gi,
  RANDOM_ID,
];

/** Swaps texts in a JSON value, the longest first and each place once. */
function substitute<T>(value: T, pairs: [from: string, to: string][]): T {
  const table = new Map(pairs.filter(([from]) => from.length > 1));
  if (table.size === 0) return value;
  const any = new RegExp(
    [...table.keys()]
      .sort((a, b) => b.length - a.length)
      .map(escapeRegExp)
      .join('|'),
    'g',
  );
  return mapStrings(value, (text) => text.replace(any, (found) => table.get(found) ?? found));
}

const pairsOf = ({ machine, own }: Places): [string, string][] =>
  Object.entries({ ...Object.fromEntries(machine), ...own });

/** `ignore` are the patterns of `replayIgnore`. */
export function version1Rules(ignore: RegExp[] | undefined): Rules {
  const ignored = [...(ignore ?? []).map((one) => everywhere(one)), ...VOLATILE];
  const stable = (text: string): string =>
    ignored.reduce((rest, pattern) => rest.replace(pattern, '*'), text.replaceAll('\r\n', '\n'));
  return {
    stable,
    hide: (steps, places) => substitute(steps, pairsOf(places)),
    fill: (answer, places, ids) =>
      substitute(answer, [...pairsOf(places).map(([text, name]): [string, string] => [name, text]), ...ids]),
    compare(recorded, now, ids) {
      const [before, after] = [stable(recorded), stable(now)];
      if (before !== after) {
        let same = 0;
        while (before[same] === after[same]) same++;
        return [same, same];
      }
      const [olds = [], news = []] = [recorded, now].map((text): string[] => text.match(RANDOM_ID) ?? []);
      if (olds.length === news.length) olds.forEach((id, at) => ids.set(id, news[at] ?? id));
      return undefined;
    },
  };
}
