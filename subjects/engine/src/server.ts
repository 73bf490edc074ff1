import { randomUUID } from 'node:crypto';
import http from 'node:http';
import { text as readAll } from 'node:stream/consumers';
import { WebSocketServer } from 'ws';
import { verifyAudit } from './audit.js';
import { config } from './config.js';
import { agent, COMMANDS, type Emit, respond, type Session, sessions, status } from './engine.js';

type Answer = [status: number, body?: unknown];
const NOT_FOUND: Answer = [404, { error: 'not found' }];

const ROUTES: Record<string, (id: string, body: { mode?: string }) => Answer> = {
  'GET /api/status': () => [200, status()],
  'GET /api/logs': () => [200, { entries: agent.connected ? [{ event: 'agent_connected' }] : [] }],
  'GET /api/sessions': () => [200, [...sessions.values()].map(({ id, mode }) => ({ id, mode }))],
  'POST /api/sessions': (_id, { mode }) => {
    const session: Session = { id: randomUUID(), mode: mode === 'otr' ? 'otr' : 'normal', history: [] };
    sessions.set(session.id, session);
    return [201, { id: session.id, mode: session.mode }];
  },
  'GET /api/sessions/([\\w-]+)': (id) =>
    sessions.has(id) ? [200, { id, mode: sessions.get(id)?.mode }] : NOT_FOUND,
  'DELETE /api/sessions/([\\w-]+)': (id) => {
    agent.forget(id);
    sessions.delete(id);
    return [204];
  },
  'GET /api/audit': () => [200, { chain_valid: verifyAudit() }],
};

const REQUESTS_A_MINUTE = 60;
const bucket = { left: REQUESTS_A_MINUTE, at: Date.now() };

function isWithinRate(): boolean {
  const regained = ((Date.now() - bucket.at) / 60_000) * REQUESTS_A_MINUTE;
  const left = Math.min(REQUESTS_A_MINUTE, bucket.left + regained);
  Object.assign(bucket, { left: left < 1 ? left : left - 1, at: Date.now() });
  return left >= 1;
}

async function route(request: http.IncomingMessage): Promise<Answer> {
  if (!isWithinRate()) return [429, { error: 'rate limit exceeded' }];
  const body = JSON.parse((await readAll(request)) || '{}') as { mode?: string };
  for (const [pattern, handle] of Object.entries(ROUTES)) {
    const found = new RegExp(`^${pattern}$`).exec(`${request.method} ${request.url}`);
    if (found) return handle(found[1] ?? '', body);
  }
  return NOT_FOUND;
}

async function receive(text: string, emit: Emit): Promise<void> {
  const { type, session_id: sessionId = '', content = '', mode } = JSON.parse(text) as Record<string, string>;
  const session = sessions.get(sessionId);
  if (!session) throw new Error(`There is no session ${sessionId}.`);
  const tagged: Emit = (event, fields) => emit(event, { session_id: sessionId, ...fields });
  if (type === 'message') return respond(session, content, mode === 'otr' ? 'otr' : 'normal', tagged);
  const command = content.startsWith('/') ? COMMANDS[content] : undefined;
  if (!command) throw new Error(`Unknown command ${content}.`);
  tagged('command_result', { text: command(session) });
}

const server = http.createServer((request, response) => {
  void route(request)
    .catch((error: Error): Answer => [400, { error: error.message }])
    .then(([code, body]) =>
      response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify(body)),
    );
});

new WebSocketServer({ server, path: '/api/ws' }).on('connection', (socket) => {
  const emit: Emit = (type, fields) => socket.send(JSON.stringify({ type, ...fields }));
  socket.on('error', () => socket.terminate());
  socket.on('message', (data: Buffer) => {
    receive(data.toString(), emit).catch((error: Error) =>
      emit('error', { error: { message: error.message } }),
    );
  });
});

process.on('SIGTERM', () => process.exit(0));
server.listen(config.web.port, '127.0.0.1', () => console.log(`WEB:${config.web.port}`));
