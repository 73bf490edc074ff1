import { type Pattern, quote } from '../text/pattern.js';
import type { Frame } from './frame.js';
import { nearestLine, search } from './search.js';

const NARROWEST_BOX = 44;

/** The screen in a box, cut to the part that has text. */
export function boxedScreen(frame: Frame): string {
  const rows = frame
    .text()
    .split('\n')
    .map((text, index) => {
      const last = frame.cells(index).findLast((cell) => cell.text.trim());
      return { text, width: last ? last.col + last.width : 0 };
    });
  const width = Math.max(NARROWEST_BOX, ...rows.map((row) => row.width));
  return [
    `${`┌─ ${frame.state.cols}×${frame.state.lines.length} `.padEnd(width + 3, '─')}┐`,
    ...rows.map((row) => `│ ${row.text}${' '.repeat(width - row.width)} │`),
    `└${'─'.repeat(width + 2)}┘`,
  ].join('\n');
}

/** Where a person should look when `pattern` was not found. */
export function hintFor(
  pattern: Pattern,
  frame: Frame,
  fullFrame: Frame,
  searchedScrollback: boolean,
): string {
  const onScreen = search(frame, pattern)[0];
  if (onScreen) return `The text is on row ${onScreen.position().row}, but the locator leaves it out.`;
  if (search(fullFrame, pattern).length > 0) {
    return searchedScrollback
      ? 'The text is in the scrollback, but the locator leaves it out.'
      : 'The text has scrolled off the screen. Pass { scrollback: true } to search there too.';
  }
  const nearest = nearestLine(frame, pattern);
  return nearest ? `Nearest text, on row ${nearest.row}: ${quote(nearest.text)}` : '';
}
