// The keys of the object that a module exports by default, read from its text. A plugin's code runs only in its CLI.
import path from 'node:path';
import { isRegularFile } from '../files/regular-file.js';
import { textIn } from '../files/text.js';
import { escapeRegExp } from '../text/pattern.js';

/** Stands for the keys that a spread brings from where they cannot be read. */
export const UNREAD = '...';
/** How many names and files are followed. Two modules may export each other. */
const MOST_STEPS = 6;

const COMMENT = /\/\/.*|\/\*[^]*?\*\//.source;
const STRING = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\[^])*`/.source;
const PATTERN = /(?<=[(,=:!&|?] *)\/(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+\//.source;
const TOKEN = new RegExp(String.raw`${COMMENT}|${STRING}|${PATTERN}|\.\.\.|[\w$]+|\S`, 'g');
const DEPTHS: Record<string, number> = { '{': 1, '(': 1, '[': 1, '}': -1, ')': -1, ']': -1 };

const EXPORTED = /(?:^|[;}])[ \t]*(?:export\s+default\b|module\.exports\s*=)\s*/m;
/** A bundler's `export { plugin as default }`, or `export { default } from './plugin.js'`. */
const LISTED = /\bexport\s*\{(?:[^}]*,)?\s*(?:([\w$]+)\s+as\s+)?default\b[^}]*\}(?:\s*from\s*['"](.*?)['"])?/;

interface Source {
  file: string;
  text: string;
  steps: number;
}

/** `rest` starts at its opening brace. */
function keysOfObject(rest: string, source: Source): string[] {
  const keys: string[] = [];
  let [depth, awaitsKey] = [0, false];
  for (const { 0: token, index } of rest.matchAll(TOKEN)) {
    if (/^\/[/*]|^async$/.test(token)) continue;
    if (awaitsKey && token === UNREAD)
      keys.push(...(keysOfValue(rest.slice(index + token.length), source) ?? [UNREAD]));
    else if (awaitsKey) keys.push(token.replace(/['"]/g, ''));
    depth += Object.hasOwn(DEPTHS, token) ? (DEPTHS[token] ?? 0) : 0;
    if (depth === 0) break;
    awaitsKey = depth === 1 && (token === ',' || index === 0);
  }
  return keys;
}

/** Of an object, a call that wraps one, or a name for either. */
function keysOfValue(rest: string, source: Source): string[] | undefined {
  const [wrapper = ''] = /^(?:\s*(?!async\b|function\b)[\w$.]+\()?\s*/.exec(rest) ?? [];
  const value = rest.slice(wrapper.length);
  if (value.startsWith('{')) return keysOfObject(value, source);
  const name = /^(?!async\b|function\b)[\w$]+(?![\w$.(])/.exec(value)?.[0];
  return name ? keysOfName(name, source) : undefined;
}

function keysOfName(name: string, { file, text, steps }: Source): string[] | undefined {
  if (steps > MOST_STEPS) return undefined;
  const word = escapeRegExp(name);
  const declared = new RegExp(String.raw`(?:\b(?:const|let|var)\s+|,)${word}\s*(?::[^=\n]+)?=`).exec(text);
  if (declared)
    return keysOfValue(text.slice(declared.index + declared[0].length), { file, text, steps: steps + 1 });
  const from = new RegExp(String.raw`\bimport\s+${word}\s+from\s*['"](.*?)['"]`).exec(text)?.[1];
  return from ? keysFrom(from, file, steps) : undefined;
}

/** TypeScript names its own files as the JavaScript that they become. */
function keysFrom(specifier: string, importer: string, steps: number, name?: string): string[] | undefined {
  const base = path.resolve(path.dirname(importer), specifier);
  const file = [base, base.replace(/js$/, 'ts'), `${base}.js`, `${base}.ts`].find(isRegularFile);
  if (!file || !specifier.startsWith('.') || steps > MOST_STEPS) return undefined;
  return name
    ? keysOfName(name, { file, text: textIn(file), steps: steps + 1 })
    : defaultKeysOf(file, steps + 1);
}

/** `undefined` where the default export is missing, is no object, or is made at run time. */
export function defaultKeysOf(file: string, steps = 0): string[] | undefined {
  const source = { file, text: textIn(file), steps };
  const [, name, from] = LISTED.exec(source.text) ?? [];
  if (from) return keysFrom(from, file, steps, name);
  if (name) return keysOfName(name, source);
  const exported = EXPORTED.exec(source.text);
  return exported ? keysOfValue(source.text.slice(exported.index + exported[0].length), source) : undefined;
}
