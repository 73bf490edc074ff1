// A scripted server runs in the test's own process, so that its tools are functions of the test.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import net, { type AddressInfo, type Socket } from 'node:net';
import type { McpServer } from '@modelcontextprotocol/server';
import { mcpNode, mcpServer, mcpStdio } from '../libraries/lazy.js';
import type { ServedMcp } from '../timeline/served-mcp.js';

/** Makes the server of one connection. `die` ends that as a crash would. */
type ServerFactory = (die: () => void) => McpServer;

interface Listening {
  port: number;
  /** How a client reaches it. */
  address: ServedMcp['address'];
  close: () => void;
}

/** What a CLI starts: it joins its standard streams to the test. It has no `$`, which some CLIs expand in their config. */
const BRIDGE = [
  "const socket = require('node:net').connect(process.argv[1], '127.0.0.1');",
  "process.stdin.on('end', () => process.exit(0)).pipe(socket).pipe(process.stdout);",
  "socket.on('error', () => {}).on('close', () => process.exit(1));",
].join(' ');

async function listen(server: net.Server): Promise<Omit<Listening, 'address'>> {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => {
    sockets.add(socket.on('error', () => undefined).once('close', () => sockets.delete(socket)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = (): void => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  return { port: (server.address() as AddressInfo).port, close };
}

/** Each start of the command is a server of its own, so one that has died can be started again. */
async function overStdio(create: ServerFactory): Promise<Listening> {
  const { serveStdio, StdioServerTransport } = mcpStdio;
  const server = net.createServer({ noDelay: true }, (socket) => {
    serveStdio(() => create(() => socket.destroy()), { transport: new StdioServerTransport(socket, socket) });
  });
  const listening = await listen(server);
  return {
    ...listening,
    address: { command: process.execPath, args: ['-e', BRIDGE, String(listening.port)] },
  };
}

/** One that has died stays dead. */
async function overHttp(create: ServerFactory): Promise<Listening> {
  const handler = mcpServer.createMcpHandler(() => create(close));
  const handle = mcpNode.toNodeHandler(handler);
  // A web page could reach the port, and cannot guess the path.
  const route = `/${randomUUID()}/mcp`;
  const server = http.createServer({ keepAliveTimeout: 0, requestTimeout: 0 }, (request, response) => {
    if (request.url === route) void handle(request, response);
    else response.writeHead(404).end();
  });
  const { port, close: stopListening } = await listen(server);
  function close(): void {
    stopListening();
    void handler.close();
  }
  return { port, close, address: { url: `http://127.0.0.1:${port}${route}` } };
}

export const TRANSPORTS = { stdio: overStdio, http: overHttp };
