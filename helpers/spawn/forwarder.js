// Runs in a sandbox's own network, and ends with the channel to its worker. A listening socket stays in the network
// that it was made in, whichever process holds it, so handing one over is all that a way in or out takes.
import net from 'node:net';
import { relay } from './relay.js';

process.on('disconnect', () => process.exit());

process.on('message', (/** @type {{ host: string, port: number }} */ address, outside) => {
  if (outside instanceof net.Server) {
    relay(outside, address);
    return void process.send?.({});
  }
  const inside = net.createServer();
  inside.once('error', ({ message }) => process.send?.({ error: message }));
  inside.listen(address.port, address.host, () =>
    process.send?.({}, inside, undefined, () => inside.close()),
  );
});
