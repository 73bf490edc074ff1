/** A bullet, reduced to what tells its form. */
interface Wording {
  /** Its words in lower case, with `§` for each quoted text. */
  shape: string;
  quoted: string[];
  /** A text in quotes holds Markdown, so what is typed and what is shown differ. */
  ambiguous: boolean;
}

const QUOTED = new RegExp(
  [
    /(`+)(.+?)\1(?!`)/,
    /["“”„]([^"“”]+)["“”]/,
    /«\s?(.+?)\s?»/,
    // An apostrophe has a letter on its inner side.
    /(?<![\p{L}\p{N}])['‘‚](.+?)['’‘](?![\p{L}\p{N}])/u,
    /§/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gu',
);
const MARKUP = /`|&#?\w+;|^([*_]).+\1$/;
const ESCAPE = /\\[!-/:-@[-`{-~]/;

export function wordingOf(bullet: string): Wording {
  const quoted: string[] = [];
  const inQuotes: string[] = [];
  const shape = bullet
    .replace(QUOTED, (_whole, _ticks, code?: string, double?: string, angled?: string, single?: string) => {
      const typed = double ?? angled ?? single;
      const span = code ?? /^`([^`]+)`$/.exec(typed ?? '')?.[1];
      const text = span?.replace(/^ (.*) $/, '$1') ?? typed;
      if (text === undefined) return '¶';
      if (span === undefined) inQuotes.push(text);
      quoted.push(text);
      return '§';
    })
    .toLowerCase()
    .replace(/[*_\p{Cf}]|\\$/gu, '')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/^(the|a) |[.;,]$/g, '');
  // In a regular expression, a backslash is meant.
  const ambiguous = inQuotes.some(
    (text) => MARKUP.test(text) || (ESCAPE.test(text) && !/ match/.test(shape)),
  );
  return { shape, quoted, ambiguous };
}
