import stringWidth from 'string-width';

/** Blocks of lines with an empty line between them. Empty blocks are left out. */
export const paragraphs = (...blocks: string[][]): string =>
  blocks.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n');

export const GAP = '  ';

/** How wide each column of a table is. Its first row must have them all. */
export function widthsOf(rows: string[][]): number[] {
  return rows[0]?.map((_, column) => Math.max(...rows.map((row) => stringWidth(row[column] ?? '')))) ?? [];
}

/** The lines of a table. No text may be wider than its column. */
export function alignColumns(rows: string[][], widths = widthsOf(rows)): string[] {
  return rows.map((row) =>
    row
      .map((text, column) => text + ' '.repeat((widths[column] ?? 0) - stringWidth(text)))
      .join(GAP)
      .trimEnd(),
  );
}
