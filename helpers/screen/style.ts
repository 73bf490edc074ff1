import type { IBufferCell } from '@xterm/headless';
import { wasUnderlined } from './xterm.js';

/** `default`, one of the 16 names (`red`, `brightRed`), a palette index, or `#rrggbb`. */
export type Color = string | number;

/** The colours and attributes of a cell. */
export interface Style {
  fg: Color;
  bg: Color;
  bold: boolean;
  dim: boolean;
  italic: boolean;
  underline: boolean;
  inverse: boolean;
  strikethrough: boolean;
}

/** The terminal's default colours. */
export type ColorScheme = 'dark' | 'light';

const PLAIN: Style = {
  fg: 'default',
  bg: 'default',
  bold: false,
  dim: false,
  italic: false,
  underline: false,
  inverse: false,
  strikethrough: false,
};

/** The default colours, which a program is told when it asks and which pictures are drawn in. */
export const DEFAULT_COLORS: Record<ColorScheme, { fg: string; bg: string }> = {
  dark: { fg: '#e5e5e5', bg: '#000000' },
  light: { fg: '#000000', bg: '#ffffff' },
};

const NAMED: [name: string, hex: string][] = [
  ['black', '#000000'],
  ['red', '#cd3131'],
  ['green', '#0dbc79'],
  ['yellow', '#e5e510'],
  ['blue', '#2472c8'],
  ['magenta', '#bc3fbc'],
  ['cyan', '#11a8cd'],
  ['white', '#e5e5e5'],
  ['brightBlack', '#666666'],
  ['brightRed', '#f14c4c'],
  ['brightGreen', '#23d18b'],
  ['brightYellow', '#f5f543'],
  ['brightBlue', '#3b8eea'],
  ['brightMagenta', '#d670d6'],
  ['brightCyan', '#29b8db'],
  ['brightWhite', '#ffffff'],
];

const hex = (rgb: number): string => `#${rgb.toString(16).padStart(6, '0')}`;

/** The colour of an entry in the 256-colour palette: 16 names, a 6×6×6 cube, then 24 greys. */
export function paletteHex(index: number): string {
  if (index >= 232) return hex((8 + (index - 232) * 10) * 0x010101);
  const level = (step: number): number => {
    const position = Math.floor((index - 16) / step) % 6;
    return position === 0 ? 0 : 55 + position * 40;
  };
  return NAMED[index]?.[1] ?? hex((level(36) << 16) | (level(6) << 8) | level(1));
}

/** One spelling for each colour, so that `1` and `'red'` compare equal. Throws on what is no colour. */
export function normalizeColor(color: Color): Color {
  if (typeof color === 'number' && Number.isInteger(color) && color >= 0 && color < 256) {
    return NAMED[color]?.[0] ?? color;
  }
  const text = String(color).toLowerCase();
  if (text === 'default' || /^#[0-9a-f]{6}$/.test(text)) return text;
  const name = NAMED.find(([known]) => known.toLowerCase() === text)?.[0];
  if (name) return name;
  const names = NAMED.map(([known]) => known).join(', ');
  throw new Error(`${color} is not a colour. Use default, #rrggbb, a palette index up to 255, or: ${names}.`);
}

/** `undefined` for the default colour. */
export function colorHex(color: Color): string | undefined {
  if (typeof color === 'number') return paletteHex(color);
  return color.startsWith('#') ? color : NAMED.find(([name]) => name === color)?.[1];
}

function colorOf(value: number, isDefault: boolean, isRgb: boolean): Color {
  if (isDefault) return 'default';
  return isRgb ? hex(value) : (NAMED[value]?.[0] ?? value);
}

/** The style that the program gave a cell. */
export function styleOf(cell: IBufferCell): Style {
  const style = emulatorStyleOf(cell);
  if (style === PLAIN) return style;
  // xterm gives the pen's whole style to a cell that a wide character leaves empty. Erasing leaves only a background.
  if (!cell.getChars()) return { ...PLAIN, bg: style.bg };
  return style.underline && !wasUnderlined(cell) ? { ...style, underline: false } : style;
}

/** The style with what xterm adds to it, which snapshots of format 1 hold. */
export function emulatorStyleOf(cell: IBufferCell): Style {
  if (cell.isAttributeDefault()) return PLAIN;
  return {
    fg: colorOf(cell.getFgColor(), cell.isFgDefault(), cell.isFgRGB()),
    bg: colorOf(cell.getBgColor(), cell.isBgDefault(), cell.isBgRGB()),
    bold: cell.isBold() !== 0,
    dim: cell.isDim() !== 0,
    italic: cell.isItalic() !== 0,
    underline: cell.isUnderline() !== 0,
    inverse: cell.isInverse() !== 0,
    strikethrough: cell.isStrikethrough() !== 0,
  };
}

/** `fg=red bold`, or nothing for plain text. */
export function describeStyle(style: Style): string {
  return (Object.keys(PLAIN) as (keyof Style)[])
    .filter((key) => style[key] !== PLAIN[key])
    .map((key) => (style[key] === true ? key : `${key}=${style[key]}`))
    .join(' ');
}
