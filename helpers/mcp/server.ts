import { once } from 'node:events';
import type { CallToolResult, McpServer } from '@modelcontextprotocol/server';
import { mcpServer } from '../libraries/lazy.js';
import { check } from '../text/check.js';
import { type JsonObject, messageOf } from '../text/json.js';
import type { ServedMcp } from '../timeline/served-mcp.js';
import type { Timeline } from '../timeline/timeline.js';
import { ANSWER, type DescribedMcpTool, type McpAnswer, McpMishap } from './tools.js';

/** A call that a scripted server has got. */
export interface McpCall {
  /** The tool's name. */
  name: string;
  input: JsonObject;
}

interface ServerScript {
  name: string;
  tools: Map<string, Required<DescribedMcpTool>>;
  /** Gets each call as it comes. */
  calls: McpCall[];
  seen: ServedMcp['seen'];
  timeline: Timeline;
}

/** A slip in the test's own code, or a failed assertion, must not pass for the failure of a tool. */
const isSlip = (error: unknown): boolean =>
  error instanceof TypeError ||
  error instanceof ReferenceError ||
  (error instanceof Error && ('matcherResult' in error || error.name === 'AssertionError'));

async function answerTo({ name, input }: McpCall, script: ServerScript): Promise<McpAnswer> {
  const answer = script.tools.get(name)?.answer ?? new McpMishap('fail', `There is no tool ${name}.`);
  try {
    const computed = typeof answer === 'function' ? await answer(input) : answer;
    check('Its answer', computed, ANSWER);
    return computed;
  } catch (error) {
    if (isSlip(error))
      script.timeline.addProblem(
        `The tool ${name} of the MCP server ${script.name} could not answer: ${messageOf(error)}`,
      );
    return new McpMishap('fail', messageOf(error));
  }
}

/** The SDK's own way to declare a tool would turn away a call with a wrong input, which a test wants to see. */
export function createServer(script: ServerScript, die: () => void): McpServer {
  const whole = new mcpServer.McpServer({ name: script.name, version: '1.0.0' });
  const { server } = whole;
  server.registerCapabilities({ tools: {} });
  const note = (moment: keyof ServedMcp['seen']): void => {
    script.seen[moment] = performance.now();
    script.timeline.changed.emit();
  };
  note('connectedAt');
  server.setRequestHandler('tools/list', () => {
    note('listedAt');
    const tools = [...script.tools].map(([name, { description, inputSchema }]) => ({
      name,
      description,
      inputSchema: { ...inputSchema, type: 'object' as const },
    }));
    return { tools };
  });
  server.setRequestHandler(
    'tools/call',
    async ({ params }, { mcpReq: { signal } }): Promise<CallToolResult> => {
      const call = { name: params.name, input: params.arguments ?? {} };
      script.calls.push(call);
      const answer = await answerTo(call, script);
      if (typeof answer === 'string') return { content: [{ type: 'text', text: answer }] };
      if (!(answer instanceof McpMishap)) return answer as CallToolResult;
      if (answer.kind === 'die') die();
      // The SDK sends no answer to a call that has been given up.
      if (answer.kind !== 'fail' && !signal.aborted) await once(signal, 'abort');
      return { content: [{ type: 'text', text: answer.message }], isError: true };
    },
  );
  return whole;
}
