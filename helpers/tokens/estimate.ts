import { parseJson } from '../text/json.js';
import { imagesIn } from './images.js';

const CHARACTERS_PER_TOKEN = 4;

/** An inline image comes with its media type, as a string or in a data URL. Some JSON writers escape the slash. */
function mayHaveImage(body: Buffer): boolean {
  for (let at = body.indexOf('image'); at >= 0; at = body.indexOf('image', at + 1))
    if (/^(?:[^\\]"|a:)image\\?\//.test(body.toString('latin1', at - 2, at + 7))) return true;
  return false;
}

/** About how many tokens a text of this length has. */
export function estimateTokens(characters: number): number {
  return Math.ceil(characters / CHARACTERS_PER_TOKEN);
}

/** About how many tokens a request's JSON has. An inline image counts by its pixels, and not by its bytes. */
export function estimateRequestTokens(body: Buffer): number {
  if (!mayHaveImage(body)) return estimateTokens(body.length);
  let characters = body.length;
  let imageTokens = 0;
  for (const image of imagesIn(parseJson(body.toString()))) {
    characters -= image.characters;
    imageTokens += image.tokens;
  }
  return estimateTokens(characters) + imageTokens;
}
