// Serves a case's mocks/ through the scripted MCP server.
import path from 'node:path';
import { isWithin, pathFrom, realPathOf } from '../files/paths.js';
import { isRegularFile } from '../files/regular-file.js';
import { readText } from '../files/text.js';
import type { Mcp } from '../mcp/mcp.js';
import type { McpAnswer } from '../mcp/tools.js';
import { findPlugins } from '../plugin/find.js';
import { mcpServersOf } from '../plugin/parts.js';
import { claude } from '../providers/claude/index.js';
import type { Provider } from '../providers/provider.js';
import { type JsonObject, messageOf } from '../text/json.js';
import type { MockServer, MockTool } from './case.js';

/** A mock, as one agent gets it. */
export interface StandIn extends MockServer {
  /** The plugin's own server that it replaces. With none, it is there in both arms. */
  replaces?: string;
  /** Claude Code's name for the server, which graders use. */
  fullName: string;
}

const asSegment = (name: string): string => name.replace(/[^\w-]/g, '_');

/** `dirs` are the plugins. Their servers count also on an agent that gets only their skills. */
export function standInsFor(mocks: MockServer[], dirs: string[], provider: Provider): StandIn[] {
  if (mocks.length === 0) return [];
  const plugins = [claude, provider].flatMap((one) => dirs.flatMap((dir) => findPlugins(dir, one).plugins));
  const declared = plugins.flatMap((plugin) =>
    Object.keys(mcpServersOf(plugin)).map((replaces) => ({
      replaces,
      name: asSegment(replaces),
      fullName: asSegment(`plugin_${plugin.name}_${replaces}`),
    })),
  );
  return mocks.map(({ name, tools }) => ({
    ...(declared.find((one) => [one.name, one.fullName].includes(name)) ?? { name, fullName: name }),
    tools,
  }));
}

function valueAt(input: JsonObject, at: string): unknown {
  const step = (value: unknown, key: string): unknown =>
    value && typeof value === 'object' && Object.hasOwn(value, key) ? (value as JsonObject)[key] : undefined;
  return at.split('.').reduce(step, input);
}

function textAt(input: JsonObject, at: string): string {
  const value = valueAt(input, at) ?? '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** The model chooses a part of the path, so it must not lead out of the mock's folder. */
function fixtureOf({ file }: MockTool, template: string, input: JsonObject): string {
  const dir = path.dirname(file);
  const name = template.replace(/\{input\.([^{}]+)\}/g, (_, at: string) => textAt(input, at));
  const real = realPathOf(path.resolve(dir, name));
  if (real && isWithin(realPathOf(dir) ?? dir, real) && isRegularFile(real)) return readText(real);
  throw new Error(`There is no fixture ${name}.`);
}

/** In one pass, so that what is put in stays text. */
const fill = (tool: MockTool, input: JsonObject): string =>
  tool.body.replace(
    /\{\{\s*(?:input\.([^{}\s]+)|file:((?:[^{}]|\{input\.[^{}]+\})+?))\s*\}\}/g,
    (_, at: string | undefined, file: string) =>
      at ? textAt(input, at) : fixtureOf(tool, file.trim(), input),
  );

function outputOf(tool: MockTool, input: JsonObject): { output: string; isError: boolean } {
  try {
    return { output: fill(tool, input), isError: tool.isError };
  } catch (error) {
    return { output: messageOf(error), isError: true };
  }
}

/** The stand-ins of one run. */
export class StandIns {
  /** The first call that a mock's `expect` has refused. */
  refusal: { name: string; reason: string } | undefined;
  readonly #calls: JsonObject[] = [];

  /** `folder` is that of the evals. */
  constructor(private readonly folder: string) {}

  /** What a grader of `mock_calls` reads: a line of JSON for each call. */
  get log(): string {
    return this.#calls.map((call) => JSON.stringify(call)).join('\n');
  }

  /** On Claude Code the tools keep their full names, which the plugin's hooks and sub-agents go by. */
  async serve(standIn: StandIn, mcp: Mcp, provider: Provider): Promise<void> {
    const tools = standIn.tools.map((tool) => {
      const { name, description, inputSchema } = tool;
      const answer = (input: JsonObject): McpAnswer => this.answer(standIn, tool, input);
      return [name, { description, inputSchema, answer }] as const;
    });
    const name = provider.tools === claude.tools ? standIn.fullName : standIn.name;
    if (tools.length > 0) await mcp.serve(name, { tools: Object.fromEntries(tools) });
  }

  answer({ fullName }: StandIn, tool: MockTool, input: JsonObject): McpAnswer {
    const missed = tool.expected.find(({ at, accepts }) => !accepts(valueAt(input, at)));
    const given = missed && (JSON.stringify(valueAt(input, missed.at)) ?? 'missing');
    const reason = missed && `"${missed.at}" must be ${missed.wanted}, but it is ${given}`;
    if (reason) this.refusal ??= { name: pathFrom(this.folder, tool.file), reason };
    const { output, isError } = reason ? { output: reason, isError: true } : outputOf(tool, input);
    const verdict = isError ? { isError, verdict: 'tool_error' } : { verdict: 'ok' };
    this.#calls.push({ tool: `mcp__${fullName}__${tool.name}`, input, output, ...verdict });
    return { content: [{ type: 'text', text: output }], isError };
  }
}
