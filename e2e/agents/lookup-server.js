// An MCP server with one tool, `lookup`. It writes each key that it is asked for to the file in its argument.
import fs from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';

const server = new McpServer({ name: 'facts', version: '1.0.0' });

server.registerTool(
  'lookup',
  { description: 'Looks up a fact by its key.', inputSchema: { key: z.string() } },
  ({ key }) => {
    fs.appendFileSync(process.argv[2] ?? '', `${key}\n`);
    return { content: [{ type: 'text', text: `${key} is 7391` }] };
  },
);

await server.connect(new StdioServerTransport());
