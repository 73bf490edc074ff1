// Writes a CLI's config without losing what the test has put there.
import { parseData } from '../files/data.js';
import { isRegularFile } from '../files/regular-file.js';
import { readText } from '../files/text.js';
import { fs, toml } from '../libraries/lazy.js';
import { isObject, type JsonObject } from '../text/json.js';

/** An object is merged under what the file has. A text is written only where there is no file yet. */
export function writeConfig(file: string, content: string | JsonObject): void {
  if (!fs.existsSync(file))
    fs.outputFileSync(file, typeof content === 'string' ? content : print(file, content));
  else if (typeof content !== 'string' && isRegularFile(file)) mergeUnder(file, content);
}

const print = (file: string, value: unknown): string =>
  file.endsWith('.toml') ? toml.stringify(value) : JSON.stringify(value, null, 2);

function mergeUnder(file: string, content: JsonObject): void {
  let existing: unknown;
  try {
    existing = parseData(file, readText(file)).value;
  } catch {
    // The test may have broken it on purpose.
    return;
  }
  if (!isObject(existing)) return;
  const merged = print(file, mergeJson(content, existing));
  if (merged !== print(file, existing)) fs.writeFileSync(file, merged);
}

/** The lists under these names are the words of one command, which make no sense when joined. */
const COMMAND_LINES = ['args', 'command'];

/** Two entries of a list that agree in the first of these that both have describe the same thing. */
const IDENTITIES = ['id', 'name'];

/** Objects are merged and lists joined; anywhere else `over` wins. `name` is the field that holds both. */
function mergeJson(under: unknown, over: unknown, name = ''): unknown {
  if (Array.isArray(under) && Array.isArray(over))
    return COMMAND_LINES.includes(name) ? over : joinLists(under, over);
  if (!isObject(under) || !isObject(over)) return over === undefined ? under : over;
  const keys = new Set([...Object.keys(over), ...Object.keys(under)]);
  return Object.fromEntries([...keys].map((key) => [key, mergeJson(under[key], over[key], key)]));
}

/** All of `over` stays, in its order and with its repeats. An entry gets from its twin only the fields it lacks. */
function joinLists(under: unknown[], over: unknown[]): unknown[] {
  const merged = over.map((item) => {
    const twin = under.find((other) => isSameEntry(item, other));
    return isObject(twin) && isObject(item) ? { ...twin, ...item } : item;
  });
  return [...merged, ...under.filter((item) => !over.some((other) => isSameEntry(item, other)))];
}

function isSameEntry(one: unknown, other: unknown): boolean {
  if (isObject(one) && isObject(other)) {
    const field = IDENTITIES.find((key) => one[key] !== undefined && other[key] !== undefined);
    if (field) return JSON.stringify(one[field]) === JSON.stringify(other[field]);
  }
  return JSON.stringify(one) === JSON.stringify(other);
}
