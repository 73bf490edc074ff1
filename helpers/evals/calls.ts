// Graders name tools and their inputs as Claude Code does. This puts any agent's calls into those terms.
import path from 'node:path';
import type { ModelRequest } from '../protocols/conversation.js';
import type { LoggedCall } from '../model/tools/log.js';
import { tools as CLAUDE } from '../providers/claude/tools.js';
import type { Provider } from '../providers/provider.js';
import type { NamedCall, ToolKind } from '../providers/tools.js';
import { asString } from '../text/json.js';
import type { CallMatch, Criterion } from './case.js';

const KINDS = new Map<string, Exclude<ToolKind, 'mcp' | 'other'>>([
  ['Bash', 'shell'],
  ['Read', 'read'],
  ['Write', 'write'],
  ['Edit', 'edit'],
  ['Skill', 'skill'],
  ['Agent', 'subagent'],
  ['Task', 'subagent'],
  ['AskUserQuestion', 'askUser'],
]);
const MCP_TOOL = /^mcp__(?:plugin_[^_]+_)?(.+?)__(.+)$/;

/** The calls of one run. */
export interface Calls {
  made: LoggedCall[];
  provider: Provider;
  projectDir: string;
  /** Claude Code puts one of these before the name of a skill or a sub-agent. */
  pluginNames: string[];
}

/** Why a grader of this tool would say nothing about the agent. */
export function toolLack(tool: string, { name, tools = {}, lacks, plugins }: Provider): string | undefined {
  if (tools === CLAUDE) return undefined;
  if (MCP_TOOL.test(tool)) return lacks?.['mcp'] ?? plugins?.ignores?.mcp;
  const kind = KINDS.get(tool);
  const isThere = kind && (kind in tools || (kind === 'skill' && 'read' in tools));
  return isThere ? undefined : `${name} has no tool that stands for ${tool}`;
}

export function callsIn(check: Criterion): CallMatch[] {
  if (check.type === 'tool_used') return [check.call];
  return check.type === 'tool_order' ? [check.before, check.after] : [];
}

const claudeName = (tool: string): string => (tool === 'Task' ? 'Agent' : tool);

/** The tools that these graders want of Claude Code itself, and not of a plugin. */
function ownToolsIn(checks: Criterion[], { tools }: Provider): string[] {
  const names = checks.flatMap(callsIn).map(({ tool }) => claudeName(tool));
  return tools === CLAUDE
    ? [...new Set(names)].filter((name) => name !== 'Skill' && !MCP_TOOL.test(name))
    : [];
}

/** Claude Code offers some tools, such as Grep and Glob, only when they are asked for. */
export function argsToOffer(checks: Criterion[], provider: Provider): string[] {
  const names = ownToolsIn(checks, provider).filter((name) => !KINDS.has(name) && /^\w+$/.test(name));
  return names.length > 0 ? [`--allowedTools=${names.join()}`] : [];
}

/** Why a grader says nothing about a run: the model could not have called its tool. */
export function whyUnoffered(
  check: Criterion,
  requests: ModelRequest[],
  provider: Provider,
): string | undefined {
  const isOffered = (name: string): boolean =>
    requests.some((request) => request.tools.includes(name) || CLAUDE.search?.({ name, input: {} }, request));
  const missing = ownToolsIn([check], provider).find((name) => !isOffered(name));
  return missing && `${provider.name} did not offer the model a tool ${missing}`;
}

const words = (name: string): string => name.toLowerCase().replace(/[^a-z\d]+/g, '_');

/** The ways in which Claude Code might have written the call, as one of this kind. */
function spellings(
  kind: ToolKind | undefined,
  call: LoggedCall,
  { provider, projectDir, pluginNames }: Calls,
): (NamedCall | undefined)[] {
  const value = (name: string): string => asString(call.values[name]);
  const file = path.resolve(projectDir, value('path'));
  const named = (name: string): string[] => {
    const bare = name.replace(/^.*:/, '');
    return [bare, ...pluginNames.map((plugin) => `${plugin}:${bare}`)];
  };
  // A patch has its text in no field of its own.
  const text = (name: string): string => asString(call.values[name] ?? Object.values(call.input)[0]);

  if (kind === 'skill' && call.kind === 'shell' && !provider.tools?.skill) {
    const read = [...value('command').matchAll(/([^\s/'"]+)\/SKILL\.md/g)];
    return call.isError
      ? []
      : read.flatMap(([, name = '']) => named(name)).map((name) => CLAUDE.skill?.(name));
  }
  if (kind !== call.kind) return [];
  const spell: Partial<Record<ToolKind, () => (NamedCall | undefined)[]>> = {
    shell: () => [CLAUDE.shell?.(value('command'))],
    read: () => [CLAUDE.read?.(file)],
    write: () => [CLAUDE.write?.(file, text('text'))],
    edit: () => [CLAUDE.edit?.(file, text('old'), text('new'))],
    skill: () => named(value('name')).map((name) => CLAUDE.skill?.(name)),
    subagent: () =>
      named(value('name') || 'general-purpose').map((name) => CLAUDE.subagent?.(value('task'), name)),
    askUser: () => [CLAUDE.askUser?.(value('question'), [])],
  };
  return spell[kind]?.() ?? [];
}

function inputsAs(tool: string, call: LoggedCall, calls: Calls): unknown[] {
  if (calls.provider.tools === CLAUDE) return call.name === claudeName(tool) ? [call.input] : [];
  const [, server, name] = MCP_TOOL.exec(tool) ?? [];
  if (server) return `_${words(call.name)}`.endsWith(words(`_${server}_${name}`)) ? [call.input] : [];
  return spellings(KINDS.get(tool), call, calls).map((spelled) => spelled?.input);
}

/** The places of the matching calls among all. */
export function placesOf({ tool, input }: CallMatch, calls: Calls): number[] {
  const matches = (one: unknown): boolean => !input || input.test(JSON.stringify(one));
  return calls.made.flatMap((call, place) => (inputsAs(tool, call, calls).some(matches) ? place : []));
}
