import type { Launcher } from '../launch/launcher.js';
import { check, checkOptions, is, kind, rejecting } from '../text/check.js';
import type { Timeline } from '../timeline/timeline.js';
import { createServer, type McpCall } from './server.js';
import { describeTool, McpMishap, type McpTool } from './tools.js';
import { TRANSPORTS } from './transports.js';

/** What `mcp.serve` takes after the name. */
export interface McpServerOptions {
  /** By their names. */
  tools: Record<string, McpTool>;
  /** `stdio` by default. */
  transport?: 'stdio' | 'http';
}

/** A scripted MCP server. An agent is given it; a program with no provider needs its `url`, or its `command` and `args`. */
export interface ScriptedMcpServer {
  /** The calls so far, in order. Secrets are masked. */
  readonly calls: McpCall[];
  /** Over HTTP. */
  readonly url?: string;
  /** Over stdio. */
  readonly command?: string;
  readonly args?: string[];
}

const NAME = kind(
  'a name of letters, digits, _ and -',
  (value) => typeof value === 'string' && /^[\w-]+$/.test(value),
);

/** MCP servers whose tools the test scripts. */
export class Mcp {
  readonly #timeline: Timeline;
  readonly #launcher: Launcher;
  readonly #names = new Set<string>();

  /** @internal */
  constructor(timeline: Timeline, launcher: Launcher) {
    this.#timeline = timeline;
    this.#launcher = launcher;
  }

  /** Starts a server that lives as long as the test, and gives it to each agent that starts from now on. */
  serve(name: string, options: McpServerOptions): Promise<ScriptedMcpServer> {
    const timeline = this.#timeline;
    return rejecting(() => {
      check('The name of mcp.serve()', name, NAME);
      check('The options of mcp.serve()', options, is.object);
      checkOptions(
        'mcp.serve()',
        options,
        { tools: is.anything, transport: is.oneOf('stdio', 'http') },
        timeline,
      );
      check('The option tools of mcp.serve()', options.tools, is.object);
      const tools = new Map(
        Object.entries(options.tools).map(([tool, given]) => [tool, describeTool(tool, given)]),
      );
      if (this.#names.has(name))
        throw new Error(`There is an MCP server named ${name} already. Choose another name.`);
      this.#names.add(name);
      const { transport = 'stdio' } = options;

      return timeline.act(
        { title: `Serve ${name} over ${transport}`, method: 'mcp.serve', args: [name] },
        async () => {
          const calls: McpCall[] = [];
          const seen = { connectedAt: 0, listedAt: 0 };
          const { port, address, close } = await TRANSPORTS[transport]((die) =>
            createServer({ name, tools, calls, seen, timeline }, die),
          );
          if (timeline.ended) close();
          timeline.beforeEnd.push(close);
          await this.#launcher.admit(port);
          timeline.mcpServers.add(name);
          timeline.servedMcp.set(name, { address, seen });
          return {
            ...address,
            get calls() {
              return timeline.secrets.maskAll([...calls]);
            },
          };
        },
      );
    });
  }

  /** An answer: the tool fails, with this message. */
  fail(message: string): McpMishap {
    check('The message of mcp.fail()', message, is.string);
    return new McpMishap('fail', message);
  }

  /** An answer that never comes. */
  hang(): McpMishap {
    return new McpMishap('hang');
  }

  /** In the place of an answer, the server crashes. */
  die(): McpMishap {
    return new McpMishap('die');
  }
}
