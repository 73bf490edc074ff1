// Reads a tool call back into portable terms. A provider only says how it spells each tool, so each is spelled once
// with markers, to see where its name and its values stand.
import path from 'node:path';
import type { ToolCall, ToolResult } from '../../protocols/conversation.js';
import type { NamedCall, ProviderTools, ToolKind } from '../../providers/tools.js';
import { check, is, kind as wanted } from '../../text/check.js';
import { asObject, asString, isObject, type JsonObject, parseJson } from '../../text/json.js';

export interface Identified extends NamedCall {
  kind: ToolKind;
  /** Its values by their portable names, such as `command` and `path`. */
  values: JsonObject;
}

const MARK = '\0';
const PATH = '/path';
const samples = new WeakMap<ProviderTools, [ToolKind, NamedCall | undefined][]>();

function samplesOf(tools: ProviderTools): [ToolKind, NamedCall | undefined][] {
  const mark = (name: string): string => MARK + name;
  const file = PATH;
  const known = samples.get(tools) ?? [
    ['shell', tools.shell?.(mark('command'))],
    ['read', tools.read?.(file)],
    ['write', tools.write?.(file, mark('text'))],
    ['edit', tools.edit?.(file, mark('old'), mark('new'))],
    ['skill', tools.skill?.(mark('name'))],
    ['subagent', tools.subagent?.(mark('task'), mark('name'))],
    ['askUser', tools.askUser?.(mark('question'), ['a', 'b'])],
  ];
  samples.set(tools, known);
  return known;
}

function valuesAt(sample: unknown, actual: unknown): [string, unknown][] {
  if (typeof sample === 'string')
    return sample.startsWith(MARK) || sample === PATH ? [[sample.slice(1), actual]] : [];
  if (typeof sample !== 'object' || !sample || typeof actual !== 'object' || !actual) return [];
  return Object.entries(sample).flatMap(([key, inner]) => valuesAt(inner, (actual as JsonObject)[key]));
}

export function isMcp(name: string, tools: ProviderTools): boolean {
  if (tools.mcpName) return name.search(tools.mcpName) >= 0;
  const [prefix] = tools.mcp?.('server', 'tool', {}).name.split('server', 1) ?? [];
  return !!prefix && name.startsWith(prefix);
}

function identifyOne(call: NamedCall, tools: ProviderTools): Identified {
  const [kind, sample] = samplesOf(tools).find(([, known]) => known?.name === call.name) ?? [
    isMcp(call.name, tools) ? 'mcp' : 'other',
  ];
  const found = identified(call, tools) ?? {
    kind,
    values: Object.fromEntries(valuesAt(sample?.input, call.input)),
  };
  const file = asString(found.values['path']);
  const loadsSkill = found.kind === 'read' && !tools.skill && path.basename(file) === 'SKILL.md';
  return loadsSkill
    ? { ...call, kind: 'skill', values: { name: path.basename(path.dirname(file)), path: file } }
    : { ...call, ...found };
}

/** One call may stand for several, where a tool only runs others. */
export function identify({ name, arguments: text }: ToolCall, tools: ProviderTools = {}): Identified[] {
  const parsed = parseJson(text);
  const call = { name, input: asObject(parsed), ...(!isObject(parsed) && { text }) };
  const inner = tools.unwrap?.(call);
  return (inner?.length ? inner : [call]).map((one) => identifyOne(one, tools));
}

export function isRefusal(result: string, tools: ProviderTools | undefined): boolean {
  return !!tools?.refusal && result.search(tools.refusal) >= 0;
}

export function hasFailed(kind: ToolKind, { text, isError }: ToolResult, tools: ProviderTools = {}): boolean {
  const success = tools.success?.[kind];
  return (
    isError ||
    isRefusal(text, tools) ||
    (success ? text.search(success) < 0 : !!tools.failure && text.search(tools.failure) >= 0)
  );
}

/** CLIs differ in which signs they keep in the name of an MCP tool. */
export const plainName = (name: string): string => name.replace(/\W/g, '_');

/**
 * What an MCP tool may be called on its own server. Where the sign between the two names can also stand within them, as
 * in `deploy_dry_run`, only a known server settles it.
 */
export function mcpToolNames(
  name: string,
  tools: ProviderTools | undefined,
  servers: Iterable<string>,
): string[] {
  const [, prefix = '', sign = '_'] =
    /^(.*)SERVER(.+)TOOL/.exec(tools?.mcp?.('SERVER', 'TOOL', {}).name ?? '') ?? [];
  const rest = name.slice(prefix.length);
  const [longest] = [...servers]
    .map((server) => plainName(server + sign))
    .filter((start) => plainName(rest).startsWith(start))
    .sort((one, other) => other.length - one.length);
  if (longest) return [plainName(rest.slice(longest.length))];
  const pieces = rest.split(sign);
  return pieces.slice(1).map((_, at) => plainName(pieces.slice(at + 1).join(sign)));
}

const IDENTITY = wanted(
  '{ kind, values } or undefined',
  (value) => isObject(value) && isObject(value['values']),
);

function identified(call: NamedCall, tools: ProviderTools): ReturnType<Required<ProviderTools>['identify']> {
  const found = tools.identify?.(call) ?? undefined;
  check("What the provider's tools.identify returns", found, is.optional(IDENTITY));
  return found;
}
