// Reads the tool calls in the JavaScript that a model writes for a CLI which offers its tools as functions.
import { asObject, isObject, parseJson } from '../text/json.js';
import type { NamedCall } from './tools.js';

const STRING = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\[^])*`/.source;

const CALL = new RegExp(String.raw`\btools\.(\w+)\(((?:${STRING}|[^()"'\`])*)`, 'g');

const FIELD = new RegExp(String.raw`(\w+)["']?\s*:\s*(${STRING})`, 'g');

function valueOf(literal: string): string {
  const parsed = parseJson(literal);
  if (typeof parsed === 'string') return parsed;
  return literal.slice(1, -1).replace(/\\([^])/g, (_, next: string) => (next === 'n' ? '\n' : next));
}

/** Whether an argument has more than keys and literals, such as a variable. */
function isComputed(argument: string): boolean {
  const bare = argument.replace(new RegExp(STRING, 'g'), (literal) =>
    /^`[^]*\$\{/.test(literal) ? 'x' : '0',
  );
  return /[a-z_$+]/i.test(bare.replace(/\w+\s*:|\b(true|false|null)\b/g, ''));
}

/** The calls that stand in the code. Of an argument that is no JSON, the strings that are written out are read. */
export function callsInCode(code: string): NamedCall[] {
  return [...code.matchAll(CALL)].map(([, id = '', given = '']) => {
    const argument = given.trim();
    const call = { name: id.replace(/^(.+)__/, '$1.'), isComputed: isComputed(argument) };
    if (/^["'`]/.test(argument)) return { ...call, input: {}, text: valueOf(argument) };
    const json = parseJson(argument);
    const fields = [...argument.matchAll(FIELD)].map(([, key = '', literal = '']) => [key, valueOf(literal)]);
    return { ...call, input: isObject(json) ? json : asObject(Object.fromEntries(fields)) };
  });
}
