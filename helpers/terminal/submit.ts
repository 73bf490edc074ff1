// Enters a text and presses Enter, late enough that the program does not take Enter as part of a paste.
import { setTimeout as delay } from 'node:timers/promises';
import { parseChord } from '../screen/keys.js';
import { escapeRegExp } from '../text/pattern.js';
import { WAIT_TIMEOUT_MS } from './arguments.js';
import type { Mark } from './mark.js';
import type { Terminal } from './terminal.js';

export interface SubmitOptions {
  /** How long `submit` waits between the text's echo and Enter. */
  enterDelayMs: number;
  /** Pressed after that wait, each followed by a wait for the screen to change. */
  keysBeforeEnter: string[];
  /** The program shows all text that it takes, as an agent does. `submit` then presses no Enter on a text that is not shown. */
  echoes: boolean;
}

/** A prompt for a password echoes nothing, so `submit` goes on after this long. */
const ECHO_TIMEOUT_MS = 1000;
const REDRAW_TIMEOUT_MS = 3000;

const WORD_CHARACTER = /[\p{L}\p{N}]/gu;
/** Enough to tell a text from what else is on the screen, and little enough to fit an input field. */
const ENDING = 8;

/** Matches the end of a text as a program shows it, also where it has broken the line or drawn a border. */
export function echoOf(text: string): RegExp {
  const ending = (text.normalize().match(WORD_CHARACTER) ?? text.match(/\S/gu) ?? []).slice(-ENDING);
  return new RegExp(ending.map(escapeRegExp).join(String.raw`[^\p{L}\p{N}]*`), 'u');
}

/** What agent CLIs show in the place of a long paste, or of the path of an image. */
export const STAND_IN = /\[(paste|image)/i;

async function seeEcho(terminal: Terminal, title: string, text: string, after: Mark): Promise<void> {
  const { echoes } = terminal.options;
  const signs = [echoOf(text), ...(echoes ? [STAND_IN] : [])].map((sign) => terminal.locate(sign, { after }));
  const timeout = echoes ? terminal.timeline.patience(WAIT_TIMEOUT_MS) : ECHO_TIMEOUT_MS;
  const end = await terminal.until({ holds: () => signs.some((sign) => sign.count() > 0), timeout });
  if (end === 'held' || !echoes || terminal.record.exit) return;
  const note =
    'The text was not echoed, so Enter was not pressed. A pop-up may have the keyboard: answer that with press().';
  throw new Error(terminal.failure(title, terminal.reason(end, timeout), note));
}

async function pressAndSee(terminal: Terminal, title: string, key: string): Promise<void> {
  const { screen } = terminal;
  await terminal.input.press(title, key);
  const before = screen.frame();
  // Something else may redraw meanwhile, such as a list of suggestions.
  const caret = /^Arrow(Left|Right)$/.test(key) ? before.caretColumns() : undefined;
  const holds = (): boolean =>
    caret === undefined ? !screen.frame().looksLike(before) : screen.frame().caretColumns() !== caret;
  await terminal.until({ holds, timeout: REDRAW_TIMEOUT_MS });
}

/** Submits text as part of the action `title`. */
export async function submitLine(terminal: Terminal, title: string, text: string): Promise<void> {
  const { enterDelayMs, keysBeforeEnter } = terminal.options;
  if (text) {
    keysBeforeEnter.forEach(parseChord);
    const after = terminal.mark();
    await terminal.input.paste(title, text);
    if (text.trim()) await seeEcho(terminal, title, text, after);
    if (enterDelayMs > 0) await delay(enterDelayMs);
    for (const key of keysBeforeEnter) await pressAndSee(terminal, title, key);
    // A program that acts on single keys may be done already.
    if (terminal.record.exit) return;
  }
  await terminal.input.press(title, 'Enter');
}
