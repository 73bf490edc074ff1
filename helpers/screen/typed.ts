// Reads what a person's terminal sends back into keys, so that they can be sent in the modes of another program.
import { encodeKey, encodePaste, PASTE_END, PASTE_START } from './keys.js';
import type { InputModes } from './screen.js';

/** One thing that a person entered. `text` is one character, and `key` a name that `press` takes. */
export interface Typed {
  kind: 'text' | 'key' | 'paste';
  value: string;
}

/* eslint-disable no-control-regex */
const NEXT = /^(?:\x1b\[[0-?]*[ -/]*[@-~]|\x1bO[A-Z]|\x1b[^\x1b]|[^])/u;
const UNFINISHED = /^\x1b\[[0-?]+$/;
const CONTROL = /^[\x00-\x1f\x7f]/;
/* eslint-enable no-control-regex */

let names: Map<string, string> | undefined;

/** Where two chords give the same bytes, the first has them. */
function keyNames(): Map<string, string> {
  const moves = 'ArrowUp ArrowDown ArrowLeft ArrowRight Home End Insert Delete PageUp PageDown'.split(' ');
  const special = [...moves, ...Array.from({ length: 12 }, (_, index) => `F${index + 1}`)];
  const held = ['', 'Shift+', 'Alt+', 'Control+', 'Control+Shift+', 'Alt+Shift+', 'Control+Alt+'];
  const chords = [
    ...['Enter', 'Tab', 'Backspace', 'Escape', 'Shift+Tab', 'Alt+Enter', 'Alt+Backspace', 'Control+Space'],
    ...[...'ABCDEFGHIJKLMNOPQRSTUVWXYZ\\]^_'].map((key) => `Control+${key}`),
    ...held.flatMap((modifiers) => special.map((key) => modifiers + key)),
    ...Array.from({ length: 94 }, (_, index) => `Alt+${String.fromCharCode(33 + index)}`),
  ];
  const entries = chords.flatMap((chord) =>
    [false, true].map(
      (applicationCursorKeys) => [encodeKey(chord, { applicationCursorKeys, kittyFlags: 0 }), chord] as const,
    ),
  );
  return new Map([['\x1b[1~', 'Home'], ['\x1b[4~', 'End'], ...entries.reverse()]);
}

/** `rest` is the start of something, and goes before the next input. A sequence that is no key is dropped. */
export function decodeTyped(input: string): { typed: Typed[]; rest: string } {
  const typed: Typed[] = [];
  let rest = input;
  while (rest && !UNFINISHED.test(rest)) {
    if (rest.startsWith(PASTE_START)) {
      const end = rest.indexOf(PASTE_END);
      if (end < 0) break;
      typed.push({ kind: 'paste', value: rest.slice(PASTE_START.length, end).replace(/\r\n?/g, '\n') });
      rest = rest.slice(end + PASTE_END.length);
      continue;
    }
    const next = NEXT.exec(rest)?.[0] ?? rest;
    const key = (names ??= keyNames()).get(next);
    if (key) typed.push({ kind: 'key', value: key });
    else if (!CONTROL.test(next)) typed.push({ kind: 'text', value: next });
    rest = rest.slice(next.length);
  }
  return { typed, rest };
}

export function encodeTyped({ kind, value }: Typed, modes: InputModes): string {
  if (kind === 'text') return value;
  return kind === 'key' ? encodeKey(value, modes) : encodePaste(value, modes);
}
