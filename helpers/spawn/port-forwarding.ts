import { once } from 'node:events';
import net from 'node:net';
import { type Address, isLoopback } from './hosts.js';
import type { OwnNetwork } from './own-network.js';
import { relay } from './relay.js';

const LOOPBACK = '127.0.0.1';

/** The only ways between a sandbox's own network and the machine's loopback. */
export class PortForwarding {
  readonly #outward = new Map<string, Promise<void>>();
  readonly #closers: (() => void)[] = [];

  constructor(private readonly network: OwnNetwork) {}

  /** Lets programs inside reach this loopback address of the machine, under the same port. */
  openOutward({ host, port }: Address): Promise<void> {
    const inside = { host: host === 'localhost' ? LOOPBACK : host, port };
    const key = `${inside.host} ${port}`;
    const opened =
      this.#outward.get(key) ??
      this.network
        .listen(inside)
        .then((server) => void (server && this.#closers.push(relay(server, { host, port }))));
    this.#outward.set(key, opened);
    return opened;
  }

  isOpenOutward({ host, port }: Address): boolean {
    return isLoopback(host) && this.#outward.has(`${host === 'localhost' ? LOOPBACK : host} ${port}`);
  }

  /** Lets the test reach a server inside. Gives a port that leads there from both sides: its own, if that is free. */
  async openInward(port: number): Promise<number> {
    const listen = async (wanted: number): Promise<net.Server> => {
      const server = net.createServer();
      await once(server.listen(wanted, LOOPBACK), 'listening');
      return server;
    };
    const server = await listen(port).catch(() => listen(0));
    const outside = (server.address() as net.AddressInfo).port;
    await this.network.leadIn(server, { host: LOOPBACK, port }).finally(() => server.close());
    if (outside !== port) await this.openOutward({ host: LOOPBACK, port: outside });
    return outside;
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#outward.values());
    for (const close of this.#closers.splice(0)) close();
  }
}
