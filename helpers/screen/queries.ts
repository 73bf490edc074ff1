import { type ColorScheme, DEFAULT_COLORS, paletteHex } from './style.js';
import type { Xterm } from './xterm.js';

const CELL_PIXELS = { width: 8, height: 16 };

const CAPABILITIES = new Map([
  ['TN', 'xterm-256color'],
  ['name', 'xterm-256color'],
  ['Co', '256'],
  ['colors', '256'],
  ['RGB', '8/8/8'],
]);

/** `#rrggbb` as `rgb:rrrr/gggg/bbbb`. */
const xColor = (hex: string): string => hex.replace(/#(..)(..)(..)/, 'rgb:$1$1/$2$2/$3$3');

/**
 * Answers the questions that xterm leaves open, since programs wait for the answers. It answers those about
 * the cursor, the device attributes, the modes and the size in cells by itself.
 */
export function answerQueries(xterm: Xterm, colorScheme: ColorScheme, reply: (text: string) => void): void {
  const { parser } = xterm;
  const answer = (text: string): true => {
    reply(text);
    return true;
  };

  const { fg, bg } = DEFAULT_COLORS[colorScheme];
  const dynamicColors = [fg, bg, fg];
  for (const first of [10, 11, 12]) {
    parser.registerOscHandler(first, (data) => {
      for (const [index, value] of data.split(';').entries()) {
        const color = dynamicColors[first - 10 + index];
        if (value === '?' && color) reply(`\x1b]${first + index};${xColor(color)}\x1b\\`);
      }
      return true;
    });
  }

  parser.registerOscHandler(4, (data) => {
    for (const [, index] of data.matchAll(/(\d+);\?/g)) {
      reply(`\x1b]4;${index};${xColor(paletteHex(Number(index) % 256))}\x1b\\`);
    }
    return true;
  });

  parser.registerCsiHandler(
    { prefix: '?', final: 'n' },
    ([query]) => query === 996 && answer(`\x1b[?997;${colorScheme === 'dark' ? 1 : 2}n`),
  );

  parser.registerCsiHandler({ prefix: '>', final: 'q' }, () => answer('\x1bP>|fleetwright(1)\x1b\\'));

  parser.registerCsiHandler({ final: 't' }, ([query]) => {
    const { width, height } = CELL_PIXELS;
    if (query === 14) return answer(`\x1b[4;${xterm.rows * height};${xterm.cols * width}t`);
    return query === 16 && answer(`\x1b[6;${height};${width}t`);
  });

  parser.registerDcsHandler({ intermediates: '+', final: 'q' }, (data) => {
    for (const name of data.split(';').filter((part) => /^[0-9a-f]+$/i.test(part))) {
      const value = CAPABILITIES.get(Buffer.from(name, 'hex').toString());
      reply(value ? `\x1bP1+r${name}=${Buffer.from(value).toString('hex')}\x1b\\` : `\x1bP0+r${name}\x1b\\`);
    }
    return true;
  });
}

/** Follows the kitty keyboard protocol, which keeps a stack of flags for each screen. Returns the flags in force. */
export function followKittyKeyboard(xterm: Xterm, reply: (text: string) => void): () => number {
  const stacks = { normal: [0], alternate: [0] };
  const stack = (): number[] => stacks[xterm.buffer.active.type];
  const flags = (): number => stack().at(-1) ?? 0;
  const on = (prefix: string, handle: (first: number, second: number) => void): void => {
    xterm.parser.registerCsiHandler({ prefix, final: 'u' }, ([first, second]) => {
      handle(Number(first ?? 0), Number(second ?? 0));
      return true;
    });
  };

  on('?', () => reply(`\x1b[?${flags()}u`));
  on('>', (pushed) => stack().push(pushed));
  on('<', (count) => stack().splice(Math.max(1, stack().length - (count || 1))));
  on('=', (given, how) => {
    stack()[stack().length - 1] = { 2: flags() | given, 3: flags() & ~given }[how] ?? given;
  });
  xterm.parser.registerEscHandler({ final: 'c' }, () => {
    Object.assign(stacks, { normal: [0], alternate: [0] });
    return false;
  });
  return flags;
}
