// OpenCode 2 offers the tools of MCP servers and of plugins as functions, for JavaScript that the tool `execute` runs.
import type { ModelRequest } from '../../protocols/conversation.js';
import { escapeRegExp } from '../../text/pattern.js';
import { callsInCode } from '../code-calls.js';
import { contextOf } from '../offered.js';
import type { NamedCall } from '../tools.js';

export const EXECUTE = 'execute';

/** Each step of a path is `.name` or `["name"]`. */
const CALL = /\btools((?:\.[\w$]+|\[["'][\w-]+["']\])+)\(/g;

/** A long catalogue names each group of tools, and only some of the tools. One that came late is named in a message. */
function isInCatalogue(name: string, request: ModelRequest): boolean {
  const group = escapeRegExp(name.split('.', 1).join());
  const entry = String.raw`^- ${group} \(\d+ tools?\b|^ +- tools(\.|\[")${group}["(.[]`;
  return new RegExp(entry, 'm').test(contextOf(request));
}

export function asCode({ name, input }: NamedCall, request: ModelRequest): NamedCall | undefined {
  if (!request.tools.includes(EXECUTE) || !isInCatalogue(name, request)) return undefined;
  const path = name.split('.').map((step) => `[${JSON.stringify(step)}]`);
  return { name: EXECUTE, input: { code: `return await tools${path.join('')}(${JSON.stringify(input)});` } };
}

/** The calls that stand in the code. Codex writes them alike, but with one word for a path, so each gets a number. */
export function callsIn(code: string): NamedCall[] {
  const names: string[] = [];
  const numbered = code.replace(CALL, (_, path: string) => {
    const count = names.push(path.match(/[\w$-]+/g)?.join('.') ?? '');
    return `tools.${count - 1}(`;
  });
  return callsInCode(numbered).map((call) => ({ ...call, name: names[Number(call.name)] ?? call.name }));
}
