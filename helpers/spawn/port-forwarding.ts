import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import net from 'node:net';
import os from 'node:os';
import { fileURLToPath } from 'node:url';
import { type Address, isLoopback } from './hosts.js';
import { relay } from './relay.js';

const LOOPBACK = '127.0.0.1';

/** The only ways between a sandbox's own network and the machine's loopback. */
export class PortForwarding {
  readonly #forwarder: ChildProcess;
  readonly #ended: Promise<never>;
  readonly #outward = new Map<string, Promise<void>>();
  readonly #closers: (() => void)[] = [];
  /** The forwarder answers one message at a time. */
  #queue: Promise<unknown> = Promise.resolve();

  /** `enter` is the start of a command line that runs a program in that network. */
  constructor([file = '', ...args]: string[]) {
    // By way of the parent folder, since this code is in `helpers/chunks/` once it is built.
    const script = fileURLToPath(new URL('../spawn/forwarder.js', import.meta.url));
    this.#forwarder = spawn(file, [...args, process.execPath, script], {
      cwd: os.tmpdir(),
      env: {},
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    this.#ended = once(this.#forwarder, 'exit').then(() => {
      throw new Error("The process that connects the sandbox's network has ended.");
    });
    this.#ended.catch(() => undefined);
  }

  /** Lets programs inside reach this loopback address of the machine, under the same port. */
  openOutward({ host, port }: Address): Promise<void> {
    const inside = { host: host === 'localhost' ? LOOPBACK : host, port };
    const key = `${inside.host} ${port}`;
    const opened =
      this.#outward.get(key) ??
      this.#ask(inside).then((server) => void (server && this.#closers.push(relay(server, { host, port }))));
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
    await this.#ask({ host: LOOPBACK, port }, server).finally(() => server.close());
    if (outside !== port) await this.openOutward({ host: LOOPBACK, port: outside });
    return outside;
  }

  async close(): Promise<void> {
    for (const close of this.#closers.splice(0)) close();
    this.#forwarder.kill('SIGKILL');
    await this.#ended.catch(() => undefined);
  }

  #ask(address: Address, server?: net.Server): Promise<net.Server | undefined> {
    const exchange = async (): Promise<net.Server | undefined> => {
      this.#forwarder.send(address, server, () => undefined);
      const answer = await Promise.race([once(this.#forwarder, 'message'), this.#ended]);
      const [{ error }, handle] = answer as [{ error?: string }, net.Server | undefined];
      if (error) throw new Error(`The sandbox cannot open the port ${address.port}: ${error}.`);
      return handle;
    };
    const answered = this.#queue.then(exchange);
    this.#queue = answered.catch(() => undefined);
    return answered;
  }
}
