import { levenshtein } from '../libraries/lazy.js';

/** A string matches as a substring; a regular expression as written. */
export type Pattern = string | RegExp;

export function matches(text: string, pattern: Pattern): boolean {
  // search() ignores the lastIndex that a global expression keeps between calls.
  return typeof pattern === 'string' ? text.includes(pattern) : text.search(pattern) !== -1;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** An expression that finds every match, with the `more` flags too. */
export function everywhere(pattern: Pattern, more = ''): RegExp {
  if (typeof pattern === 'string') return new RegExp(escapeRegExp(pattern), `g${more}`);
  return new RegExp(pattern, [...new Set(`${pattern.flags.replace('y', '')}g${more}`)].join(''));
}

/** One line, with single spaces. */
export const squeeze = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** A pattern as it would be typed in a test. */
export function quote(pattern: Pattern): string {
  if (typeof pattern !== 'string') return String(pattern);
  return `'${JSON.stringify(pattern).slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
}

export function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/** How far `text` is from holding `pattern`: 0 when it does, 1 when nothing is alike. */
export function remoteness(text: string, pattern: Pattern): number {
  if (matches(text, pattern)) return 0;
  const wanted = (typeof pattern === 'string' ? pattern : pattern.source).toLowerCase().slice(0, 80);
  const found = text.toLowerCase().slice(0, 2000);
  // The fewest edits that turn each start of `wanted` into a piece of `found` that ends at the current character.
  const edits = Array.from({ length: wanted.length + 1 }, (_, length) => length);
  let best = wanted.length;
  for (let at = 0; at < found.length; at++) {
    let [diagonal, cost] = [0, 0];
    for (let length = 1; length <= wanted.length; length++) {
      const before = edits[length] ?? 0;
      cost = Math.min(before + 1, cost + 1, diagonal + Number(wanted[length - 1] !== found[at]));
      edits[length] = cost;
      diagonal = before;
    }
    best = Math.min(best, cost);
  }
  return (best + 0.5) / (wanted.length + 0.5);
}

/** Whether a name looks like another one that was mistyped, or spelt in another style, as `toolName` for `tool_name`. */
export function isSlipFor(typed: string, known: string): boolean {
  const bare = (name: string): string => name.toLowerCase().replace(/[\W_]/g, '');
  return (
    typed !== known &&
    levenshtein.distance(bare(typed), bare(known)) <= Math.min(2, Math.floor(known.length / 4))
  );
}

/** The names closest to a mistyped one, best first. */
export function nearestNames(name: string, names: string[], count = 3): string[] {
  const score = (candidate: string): number => {
    const [typed, known] = [name.toLowerCase(), candidate.toLowerCase()];
    return known.includes(typed) ? 0.5 : levenshtein.distance(typed, known);
  };
  return names.toSorted((a, b) => score(a) - score(b)).slice(0, count);
}
