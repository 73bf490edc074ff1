// Markdown in which a subject's text stays text.

/** On one line. */
export const markdownText = (text: string): string =>
  text
    .replace(/\p{Cc}+/gu, ' ')
    .replace(/[\\`*_[\]|~$!#]/g, '\\$&')
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;');

/** The lines of a table whose first row is its header. */
export function markdownTable(rows: string[][]): string[] {
  const [header = [], ...body] = rows.map((row) => row.map(markdownText));
  return rows.length > 0
    ? [header, header.map(() => '---'), ...body].map((row) => `| ${row.join(' | ')} |`)
    : [];
}

/** Its fence is longer than any in the text. */
export function codeBlock(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}
