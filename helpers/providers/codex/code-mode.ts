// For most models that it knows, Codex offers one tool that runs JavaScript, and the other tools as its functions.
import { asObject, isObject, parseJson } from '../../text/json.js';
import type { NamedCall } from '../tools.js';

export const EXEC = 'functions.exec';

/** Prints a result as the tool would have given it when called by itself. */
const PRINT = `if (result?.content) for (const part of result.content) part.type === 'image' ? image(part) : text(part.text ?? part);
else if (typeof result?.output === 'string') text('Process exited with code ' + result.exit_code + '\\nOutput:\\n' + result.output);
else if (result?.image_url) image(result);
else text(result);`;

export function asCode({ name, input, text }: NamedCall): NamedCall {
  const call = `tools.${name.replace('.', '__').replace(/\W/g, '_')}(${JSON.stringify(text ?? input)})`;
  return { name: EXEC, input: {}, text: `const result = await ${call};\n${PRINT}` };
}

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
