// What the arguments of a terminal's methods and matchers may be.
import os from 'node:os';
import type { Position, Size } from '../screen/frame.js';
import type { Region } from '../screen/search.js';
import { check, checkFields, is, kind, type Shape, WAIT_OPTIONS } from '../text/check.js';
import { isPlainObject } from '../text/json.js';
import type { FindOptions } from './locator.js';
import { Mark } from './mark.js';

/** For waits outside `expect`, which has a timeout of its own. */
export const WAIT_TIMEOUT_MS = 15_000;

export const FIND_OPTIONS: Shape<FindOptions> = {
  scrollback: is.boolean,
  after: is.instance(Mark, 'a mark from terminal.mark()'),
};

export const CLICK_OPTIONS = { ...WAIT_OPTIONS, button: is.oneOf('left', 'middle', 'right') };

export const SIGNAL = kind(
  "a signal's name, such as 'SIGINT'",
  (value) => typeof value === 'string' && Object.hasOwn(os.constants.signals, value),
);

/** It may have more fields, as a cell and the cursor do. */
export const POSITION = kind(
  'a { row, col } of whole numbers',
  (value) => isPlainObject(value) && Number.isInteger(value['row']) && Number.isInteger(value['col']),
);

const SIDE = kind(
  is.integer.wanted,
  (value) => Number.isInteger(value) || Math.abs(Number(value)) === Infinity,
);
const REGION: Shape<Region> = { top: SIDE, bottom: SIDE, left: SIDE, right: SIDE };

export function checkRegion(caller: string, region: Region): void {
  checkFields(caller, region, REGION, { mayBeEmpty: true });
}

export function describeRegion(region: Region): string {
  return JSON.stringify(region).replaceAll('"', '');
}

/** A region may reach over an edge, but one with no cell on the screen can never hold anything. */
export function checkRegionOnScreen(region: Region, { cols, rows }: Size, withScrollback = false): void {
  const overlaps = (first: number, last: number, size: number, least: number): boolean => {
    const edge = (value: number): number => (value < 0 ? size + value : value);
    return Math.max(least, edge(first)) <= Math.min(size - 1, edge(last));
  };
  const { top = -Infinity, bottom = -1, left = 0, right = -1 } = region;
  if (overlaps(top, bottom, rows, withScrollback ? -Infinity : 0) && overlaps(left, right, cols, 0)) return;
  throw new RangeError(`The region ${describeRegion(region)} has no cell on the ${cols}×${rows} screen.`);
}

export function checkOnScreen({ row, col }: Position, { cols, rows }: Size): void {
  if (row >= 0 && row < rows && col >= 0 && col < cols) return;
  throw new RangeError(`Row ${row}, column ${col} is outside the ${cols}×${rows} screen. Both count from 0.`);
}

export function checkSize({ cols, rows }: Size): Size {
  for (const cells of [cols, rows]) check("Each side of a terminal's size", cells, is.integer);
  if (cols >= 2 && rows >= 1 && Math.max(cols, rows) <= 1000) return { cols, rows };
  throw new RangeError(`A terminal cannot be ${cols}×${rows}. Give 2 to 1000 columns and 1 to 1000 rows.`);
}
