// The forms in which a secret turns up in a text.

/** What a terminal may put in the middle of a secret: escape sequences, and line breaks with their margins. */
// eslint-disable-next-line no-control-regex
export const FILLER = /\x1b\[[0-?]*[ -/]*[@-~]|[\r\n][\s│┃]*/g;

/** The base64 of a shorter secret could be any text. */
const SHORTEST_ENCODED = 12;
/** One line of a secret gives it away from this length. */
const TELLING_LINE = 20;
/** The first and the last line of a PEM file are the same in every key. */
const ARMOR = /^-----.*-----$/;
/** The most that a tool is taken to put between two lines, such as a file's name and a line's number. */
const LONGEST_MARGIN = 300;

/** Base64 takes three bytes at a time, so the secret has three forms, by what stands before it. */
function inBase64(secret: string): string[] {
  return [0, 1, 2].map((before) => {
    const bytes = Buffer.concat([Buffer.alloc(before), Buffer.from(secret)]);
    return bytes.toString('base64').slice(Math.ceil((before * 4) / 3), Math.floor((bytes.length * 4) / 3));
  });
}

/** As it is, and escaped for JSON, for a URL and in base64. */
export function spellingsOf(secret: string): string[] {
  const inUrl = encodeURIComponent(Buffer.from(secret).toString());
  const encoded = secret.length >= SHORTEST_ENCODED ? inBase64(secret) : [];
  return [...new Set([secret, JSON.stringify(secret).slice(1, -1), inUrl, ...encoded])];
}

/** Where these lines stand one after the other, whatever a tool has put in their margin. */
function placeOfLines(text: string, [first = '', ...rest]: string[]): number {
  for (let start = text.indexOf(first); start !== -1; start = text.indexOf(first, start + 1)) {
    let end = start + first.length;
    const follows = (line: string): boolean => {
      const gap = text.slice(end, end + LONGEST_MARGIN + line.length).indexOf(line);
      end += gap + line.length;
      return gap !== -1;
    };
    if (rest.every(follows)) return start;
  }
  return -1;
}

/**
 * Where a secret is, in any spelling and also broken up by a terminal; and in which text. Of a secret of several lines,
 * one long line is enough.
 */
export function placeOfSecret(real: string, secret: string): { text: string; index: number } | undefined {
  const lines = secret.match(/\S(.*\S)?/g) ?? [];
  const telling =
    lines.length > 1 ? lines.filter((line) => line.length >= TELLING_LINE && !ARMOR.test(line)) : [];
  const spellings = [...spellingsOf(secret), secret.replace(FILLER, '') || secret, ...telling];
  for (const text of [real, real.replace(FILLER, '')]) {
    const places = spellings.map((spelling) => text.indexOf(spelling));
    const index = [...places, lines.length > 1 ? placeOfLines(text, lines) : -1].find((at) => at !== -1);
    if (index !== undefined) return { text, index };
  }
  return undefined;
}
