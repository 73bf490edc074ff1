import type { Position } from './frame.js';
import { encodeKey } from './keys.js';
import type { InputModes } from './screen.js';

/** The button of a click. */
export type MouseButton = 'left' | 'middle' | 'right';

const BUTTONS = { left: 0, middle: 1, right: 2 };
const [RELEASE, WHEEL_UP, WHEEL_DOWN] = [3, 64, 65];

/** The old encoding spends one byte on each coordinate, and beyond this it would not be ASCII. */
const LAST_LEGACY_CELL = 94;

export function encodeClick(at: Position, button: MouseButton, modes: InputModes): string {
  const press = report(BUTTONS[button], at, modes);
  if (modes.mouseTracking === 'x10') return press;
  return press + (modes.sgrMouse ? press.replace(/M$/, 'm') : report(RELEASE, at, modes));
}

/** Positive `lines` scroll down. */
export function encodeWheel(lines: number, at: Position, modes: InputModes): string {
  // Terminals turn the wheel into arrow keys for a full-screen program that does not follow the mouse.
  const step =
    modes.mouseTracking === 'none' && modes.alternateScreen
      ? encodeKey(lines < 0 ? 'ArrowUp' : 'ArrowDown', modes)
      : report(lines < 0 ? WHEEL_UP : WHEEL_DOWN, at, modes);
  return step.repeat(Math.abs(lines));
}

function report(code: number, { row, col }: Position, modes: InputModes): string {
  if (modes.mouseTracking === 'none') {
    throw new Error(
      'The program has not turned on mouse reporting. Wait until it has drawn its screen, or use keys.',
    );
  }
  if (modes.sgrMouse) return `\x1b[<${code};${col + 1};${row + 1}M`;
  if (Math.max(row, col) > LAST_LEGACY_CELL) {
    throw new Error(
      `The program uses the old mouse encoding, which ends at cell ${LAST_LEGACY_CELL}. Use fewer columns.`,
    );
  }
  return `\x1b[M${String.fromCharCode(32 + code, 33 + col, 33 + row)}`;
}
