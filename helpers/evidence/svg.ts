import type { Frame } from '../screen/frame.js';
import { CELL, FONT, fontCss, spansOf } from '../screen/spans.js';
import { DEFAULT_COLORS } from '../screen/style.js';

const MARGIN = 10;

/** Text as XML content. Characters that XML does not allow at all become U+FFFD. */
function escapeXml(text: string): string {
  return text
    .replace(/[^\t\n\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, '\ufffd')
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function pictureSize({ state: { cols, lines } }: Frame): { width: number; height: number } {
  return {
    width: Math.ceil(cols * CELL.width) + 2 * MARGIN,
    height: lines.length * CELL.height + 2 * MARGIN,
  };
}

/** A picture of the screen. Drawing it needs no browser. */
export function screenSvg(frame: Frame): string {
  const { lines, colorScheme } = frame.state;
  const across = (columns: number): string => (columns * CELL.width).toFixed(1);

  const shapes = lines.flatMap((_, row) =>
    spansOf(frame, row).flatMap(({ text, col, width, style, fg, bg, isCursor }) => {
      const y = row * CELL.height;
      const box = `x="${across(col)}" y="${y}" width="${across(width)}" height="${CELL.height}"`;
      const fit = width > 2 ? ` textLength="${across(width)}"` : '';
      return [
        bg ? `<rect ${box} fill="${bg}"/>` : [],
        isCursor ? `<rect ${box} fill="none" stroke="${fg}"/>` : [],
        text.trim()
          ? `<text x="${across(col)}" y="${y + 13}"${fit} style="fill:${fg};${fontCss(style)}">${escapeXml(text)}</text>`
          : [],
      ].flat();
    }),
  );

  const { width, height } = pictureSize(frame);
  const size = `width="${width}" height="${height}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} xml:space="preserve" style="font:${FONT}">`,
    '<style>text { white-space: pre }</style>',
    `<rect width="100%" height="100%" fill="${DEFAULT_COLORS[colorScheme].bg}"/>`,
    `<g transform="translate(${MARGIN} ${MARGIN})">`,
    ...shapes,
    '</g></svg>',
  ].join('\n');
}
