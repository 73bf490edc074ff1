const SERVER = `import http from 'node:http';
  import OpenAI from 'openai';
  import { WebSocketServer } from 'ws';

  const server = http.createServer((_request, response) => response.end());
  new WebSocketServer({ server, path: '/ws' }).on('connection', (socket) =>
    socket.on('message', async (data) => {
      const messages = [{ role: 'user', content: JSON.parse(data).content }];
      const { choices } = await new OpenAI().chat.completions.create({ model: 'm', messages });
      socket.send(JSON.stringify({ type: 'token', text: choices[0].message.content }));
      socket.send(JSON.stringify({ type: 'done', ok: true }));
    }),
  );
  server.listen(0, '127.0.0.1', () => console.log('listening on port', server.address().port));`;

export default { files: { 'dist/server.js': SERVER } };
