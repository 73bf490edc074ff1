import { nearestNames, quote } from '../text/pattern.js';
import type { InputModes } from './screen.js';

type KeyModes = Pick<InputModes, 'applicationCursorKeys' | 'kittyFlags'>;

const [SHIFT, ALT, CONTROL, META] = [1, 2, 4, 8];

/** `ControlOrMeta` is Control everywhere: a terminal does not pass Command on. */
const MODIFIERS = new Map(
  Object.entries({ Shift: SHIFT, Alt: ALT, Control: CONTROL, ControlOrMeta: CONTROL, Meta: META }),
);

const KITTY = { disambiguate: 1, eventTypes: 2, alternates: 4, allKeys: 8, text: 16 };
const KITTY_NUMPAD_ENTER = 57414;

/** Keys sent as `CSI <letter>`, or as `SS3 <letter>` in application mode. */
const CURSOR_KEYS = new Map(
  Object.entries({ ArrowUp: 'A', ArrowDown: 'B', ArrowRight: 'C', ArrowLeft: 'D', Home: 'H', End: 'F' }),
);
const SS3_KEYS = new Map(Object.entries({ F1: 'P', F2: 'Q', F3: 'R', F4: 'S' }));
/** Keys sent as `CSI <number> ~`. */
const TILDE_KEYS = new Map([
  ...Object.entries({ Insert: 2, Delete: 3, PageUp: 5, PageDown: 6 }),
  ...[15, 17, 18, 19, 20, 21, 23, 24].map((code, index) => [`F${index + 5}`, code] as const),
]);

const CHARACTER_KEYS = new Map([
  ...Object.entries({
    Enter: '\r',
    NumpadEnter: '\r',
    Tab: '\t',
    Backspace: '\x7f',
    Escape: '\x1b',
    Space: ' ',
  }),
  ...Object.entries({ Backquote: '`', Minus: '-', Equal: '=', Backslash: '\\', Slash: '/', Quote: "'" }),
  ...Object.entries({ BracketLeft: '[', BracketRight: ']', Semicolon: ';', Comma: ',', Period: '.' }),
  ...[...'abcdefghijklmnopqrstuvwxyz'].map((letter) => [`Key${letter.toUpperCase()}`, letter] as const),
  ...[...'0123456789'].map((digit) => [`Digit${digit}`, digit] as const),
]);

/** The US layout, which Playwright's key names assume. */
const UNSHIFTED = "`1234567890-=[]\\;',./";
const SHIFTED = '~!@#$%^&*()_+{}|:"<>?';

/** What Control makes of the keys outside `@` to `~`, of which it keeps the low five bits. */
const CONTROL_CODES = new Map([
  ...Object.entries({ ' ': 0, '-': 31, '/': 31, '?': 127, '\x7f': 8 }),
  ...Object.entries({ 2: 0, 3: 27, 4: 28, 5: 29, 6: 30, 7: 31, 8: 127 }),
]);

export const [PASTE_START, PASTE_END] = ['\x1b[200~', '\x1b[201~'];

const KEY_NAMES = [CURSOR_KEYS, SS3_KEYS, TILDE_KEYS, CHARACTER_KEYS].flatMap((keys) => [...keys.keys()]);

/** The bytes that a terminal sends for a key or chord such as `Control+C`, in the modes that are on. */
export function encodeKey(chord: string, modes: KeyModes): string {
  const { key, modifiers } = parseChord(chord);
  const kitty = (modes.kittyFlags & (KITTY.disambiguate | KITTY.allKeys)) !== 0;
  const press =
    encodeFunctionKey(key, modifiers, modes, kitty) ?? encodeCharacterKey(key, modifiers, modes, kitty);
  return kitty && modes.kittyFlags & KITTY.eventTypes ? press + releaseOf(press) : press;
}

/** A terminal pastes line ends as carriage returns, and lets no text close the brackets early. */
export function encodePaste(text: string, { bracketedPaste }: InputModes): string {
  const lines = text.replace(/\r?\n/g, '\r');
  return bracketedPaste ? PASTE_START + lines.replaceAll(PASTE_END, '') + PASTE_END : lines;
}

/** Throws on a name that is no key or modifier. */
export function parseChord(chord: string): { key: string; modifiers: number } {
  // A plus at the end is the key itself, as in `Control++`.
  const parts = chord.split(/\+(?!$)/);
  const key = parts.pop() ?? '';
  let modifiers = 0;
  for (const part of parts) {
    const modifier = MODIFIERS.get(part.replace(/(Left|Right)$/, ''));
    if (!modifier) throw unknown('modifier', part, [...MODIFIERS.keys()]);
    modifiers |= modifier;
  }
  if ([...key].length !== 1 && !KEY_NAMES.includes(key)) throw unknown('key', key, KEY_NAMES);
  return { key, modifiers };
}

function unknown(kind: string, name: string, known: string[]): Error {
  const nearest = nearestNames(name, known).join(', ');
  return new Error(
    `Unknown ${kind} ${quote(name)}. The nearest names are: ${nearest}. To enter text, use type().`,
  );
}

function encodeFunctionKey(
  key: string,
  modifiers: number,
  modes: KeyModes,
  kitty: boolean,
): string | undefined {
  // F3's letter would read as a cursor report, so kitty gives it a number.
  const number = kitty && key === 'F3' ? 13 : TILDE_KEYS.get(key);
  if (number) return modifiers ? `\x1b[${number};${modifiers + 1}~` : `\x1b[${number}~`;
  const letter = CURSOR_KEYS.get(key) ?? SS3_KEYS.get(key);
  if (!letter) return undefined;
  if (modifiers) return `\x1b[1;${modifiers + 1}${letter}`;
  return !kitty && (modes.applicationCursorKeys || SS3_KEYS.has(key)) ? `\x1bO${letter}` : `\x1b[${letter}`;
}

function encodeCharacterKey(key: string, modifiers: number, modes: KeyModes, kitty: boolean): string {
  const named = CHARACTER_KEYS.get(key) ?? key;
  const base = UNSHIFTED[SHIFTED.indexOf(named)] ?? named.toLowerCase();
  const typed = modifiers & SHIFT ? (SHIFTED[UNSHIFTED.indexOf(named)] ?? named.toUpperCase()) : named;
  const isControlCharacter = base < ' ' || base === '\x7f';
  const flag = (bit: number): boolean => (modes.kittyFlags & bit) !== 0;

  const isNumpad = key === 'NumpadEnter';
  const ambiguous = base === '\x1b' || isNumpad || (isControlCharacter ? modifiers !== 0 : modifiers > SHIFT);
  if (kitty && (flag(KITTY.allKeys) || ambiguous)) {
    // `Control+C` names the C key, while a capital by itself needs Shift, and so does `_` in any chord.
    const needsShift = SHIFTED.includes(named) || (modifiers === 0 && named !== base);
    const held = needsShift ? modifiers | SHIFT : modifiers;
    const code = isNumpad ? KITTY_NUMPAD_ENTER : base.codePointAt(0);
    const shifted =
      flag(KITTY.alternates) && held & SHIFT && typed !== base ? `:${typed.codePointAt(0)}` : '';
    const text = flag(KITTY.text) && !ambiguous && !isControlCharacter ? `;${typed.codePointAt(0)}` : '';
    return `\x1b[${code}${shifted}${held || text ? `;${held + 1}` : ''}${text}u`;
  }

  const prefix = modifiers & (ALT | META) ? '\x1b' : '';
  if (base === '\t' && modifiers & SHIFT) return `${prefix}\x1b[Z`;
  if (!(modifiers & CONTROL)) return prefix + typed;
  const code = CONTROL_CODES.get(typed) ?? (/^[@-~]$/.test(typed) ? typed.charCodeAt(0) & 0x1f : undefined);
  return prefix + (code === undefined ? typed : String.fromCharCode(code));
}

/** Keys that were sent as plain text have no release. */
function releaseOf(press: string): string {
  const found = press.startsWith('\x1b[') && /^([\d:]*)(?:;(\d+))?(?:;\d+)?([A-Z~u])$/.exec(press.slice(2));
  return found ? `\x1b[${found[1] || 1};${found[2] ?? 1}:3${found[3]}` : '';
}
