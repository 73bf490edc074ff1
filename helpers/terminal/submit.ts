// Enters a text and presses Enter, late enough that the program does not take Enter as part of a paste.
import { setTimeout as delay } from 'node:timers/promises';
import { parseChord } from '../screen/keys.js';
import { escapeRegExp } from '../text/pattern.js';
import { WAIT_TIMEOUT_MS } from './arguments.js';
import type { Terminal } from './terminal.js';

export interface SubmitOptions {
  /** How long `submit` waits between the text's echo and Enter. */
  enterDelayMs: number;
  /** Pressed after that wait, each followed by a wait for the screen to change. */
  keysBeforeEnter: string[];
  /** The program shows all text that it takes, as an agent does. It never asks for a password. */
  echoes: boolean;
}

/** After this long without an echo, `submit` looks for the reason. */
const ECHO_TIMEOUT_MS = 1000;
const REDRAW_TIMEOUT_MS = 3000;

const WORD_CHARACTER = /[\p{L}\p{N}]/gu;
/** Enough to tell a text from what else is on the screen, and little enough to fit an input field. */
const ENDING = 8;
/** Fewer may be the bullet of a menu, and no password. */
const FEWEST_DOTS = 3;

/** Matches the end of a text as a program shows it, also where it has broken the line or drawn a border. */
export function echoOf(text: string): RegExp {
  const ending = (text.normalize().match(WORD_CHARACTER) ?? text.match(/\S/gu) ?? []).slice(-ENDING);
  return new RegExp(ending.map(escapeRegExp).join(String.raw`[^\p{L}\p{N}]*`), 'u');
}

/** What agent CLIs show in the place of a long paste, or of the path of an image. */
export const STAND_IN = /\[(paste|image)/i;

/** Pastes the text and waits for its echo. It is pasted again if a pop-up that has been handled since took it. */
async function pasteAndSee(terminal: Terminal, title: string, text: string): Promise<void> {
  const { input, options, record, timeline } = terminal;
  const after = terminal.mark();
  await input.paste(title, text);
  if (!text.trim()) return;
  const handled = input.popUpsHandled;
  const dots = new RegExp(`[*•●]{${Math.max(FEWEST_DOTS, Math.min([...text].length, ENDING))}}`, 'u');
  const patterns = [echoOf(text), STAND_IN, ...(options.echoes ? [] : [dots])];
  const signs = patterns.map((sign) => terminal.locate(sign, { after }));
  const holds = (): boolean => signs.some((sign) => sign.count() > 0);
  const isDone = async (): Promise<boolean> =>
    (await terminal.until({ holds, timeout: ECHO_TIMEOUT_MS })) === 'held' || !!record.exit;

  if (await isDone()) return;
  // In line mode the system has the text, and echoes it unless a password is asked for.
  if (!options.echoes && input.popUpsHandled === handled && input.isInLineMode()) return;
  const timeout = timeline.patience(WAIT_TIMEOUT_MS);
  const end = await terminal.until({ holds: () => holds() || input.popUpsHandled > handled, timeout });
  if (holds() || record.exit) return;
  if (end === 'held') return (await isDone()) ? undefined : pasteAndSee(terminal, title, text);
  const notes = [
    'The text was not echoed, so Enter was not pressed. A pop-up may have the keyboard: answer that with press() or addLocatorHandler().',
    ...(options.echoes ? [] : ["For a prompt that shows nothing, use type(text) and press('Enter')."]),
  ];
  throw new Error(terminal.failure(title, terminal.reason(end, timeout), notes.join('\n')));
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
    await pasteAndSee(terminal, title, text);
    if (enterDelayMs > 0) await delay(enterDelayMs);
    for (const key of keysBeforeEnter) await pressAndSee(terminal, title, key);
    // A program that acts on single keys may be done already.
    if (terminal.record.exit) return;
  }
  await terminal.input.press(title, 'Enter');
}
