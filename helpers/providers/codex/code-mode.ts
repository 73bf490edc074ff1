// For most models that it knows, Codex offers one tool that runs JavaScript, and the other tools as its functions.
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
