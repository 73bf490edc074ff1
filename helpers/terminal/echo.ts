import { escapeRegExp } from '../text/pattern.js';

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
