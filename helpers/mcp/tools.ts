// The tools of a scripted MCP server, as a test writes them.
import { check, checkFields, is, kind } from '../text/check.js';
import { isPlainObject, type JsonObject } from '../text/json.js';

/** What `mcp.fail`, `mcp.hang` and `mcp.die` give. */
export class McpMishap {
  /** @internal */
  constructor(
    /** @internal */
    readonly kind: 'fail' | 'hang' | 'die',
    /** @internal */
    readonly message = '',
  ) {}
}

/** A text, a whole result of the protocol, or a mishap. */
export type McpAnswer =
  string | { content: JsonObject[]; structuredContent?: JsonObject; isError?: boolean } | McpMishap;

/** Computes an answer. What it throws is the tool's failure. */
export type McpHandler = (input: JsonObject) => McpAnswer | Promise<McpAnswer>;

/** A tool with what the model is told about it. */
export interface DescribedMcpTool {
  description?: string;
  /** A JSON Schema. By default the tool takes any object. */
  inputSchema?: JsonObject;
  answer: McpAnswer | McpHandler;
}

/** One tool: its answer, the function that computes it, or either with a description. */
export type McpTool = McpAnswer | McpHandler | DescribedMcpTool;

export const ANSWER = kind(
  'a string, { content: [...] }, mcp.fail(message), mcp.hang() or mcp.die()',
  (value) =>
    typeof value === 'string' ||
    value instanceof McpMishap ||
    (isPlainObject(value) && Array.isArray(value['content'])),
);
const SCRIPT = is.either(is.function, ANSWER);

export function describeTool(name: string, given: McpTool): Required<DescribedMcpTool> {
  const isDescribed = isPlainObject(given) && !('content' in given);
  if (isDescribed)
    checkFields(`the MCP tool ${name}`, given, {
      description: is.string,
      inputSchema: is.object,
      answer: is.anything,
    });
  const tool = (isDescribed ? given : { answer: given }) as DescribedMcpTool;
  check(`The answer of the MCP tool ${name}`, tool.answer, SCRIPT);
  const {
    description = `The tool ${name}.`,
    inputSchema = { properties: {}, additionalProperties: true },
    answer,
  } = tool;
  return { description, inputSchema, answer };
}
