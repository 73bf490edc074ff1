// Only a process inside a network namespace can open a port there, and Node cannot enter one that it was not started
// in. So that a test need not start such a process, a worker hands the namespace and its forwarder from test to test.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import type net from 'node:net';
import os from 'node:os';
import { fileURLToPath } from 'node:url';
import type { Address } from './hosts.js';
import { Namespaces } from './namespaces.js';

/** The local and the remote port in each row of Linux's table of TCP sockets. */
const PORTS = /^ *\d+: \w+:(\w+) \w+:(\w+)/gm;

function orNothing(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}

/** A network with nothing but a loopback, which one test has at a time. */
export class OwnNetwork {
  static #spare: OwnNetwork | undefined;

  /** Starts a command line that runs in it, with all the machine's files. */
  readonly entrance: string[];
  readonly #namespaces: Namespaces;
  #forwarder: { process: ChildProcess; ended: Promise<never> } | undefined;
  /** The forwarder answers one message at a time. */
  #queue: Promise<unknown> = Promise.resolve();
  /** The ports that have led out of it. */
  readonly #ownPorts = new Set<number>();
  #leadsIn = false;

  private constructor(searchPath: string) {
    this.#namespaces = new Namespaces(searchPath);
    this.entrance = this.#namespaces.create(['net']);
  }

  /** The one that an earlier test has left as good as new, or a new one. Throws `NoSandbox`. */
  static take(searchPath: string): OwnNetwork {
    const spare = OwnNetwork.#spare;
    OwnNetwork.#spare = undefined;
    if (spare && spare.#isAsNew()) return spare;
    if (spare) spare.#close();
    return new OwnNetwork(searchPath);
  }

  /** A server that listens inside, and whose connections come to this process. */
  async listen(address: Address): Promise<net.Server | undefined> {
    this.#ownPorts.add(address.port);
    return this.#ask(address);
  }

  /** Has the connections of a server of this process go to an address inside. */
  async leadIn(server: net.Server, address: Address): Promise<void> {
    this.#leadsIn = true;
    await this.#ask(address, server);
  }

  /** Call it once, when the servers from `listen` are closed. */
  giveBack(): void {
    if (OwnNetwork.#spare || this.#leadsIn) return this.#close();
    OwnNetwork.#spare = this;
    this.#forwarder?.process.unref();
    this.#forwarder?.process.channel?.unref();
  }

  /** A process that has got away must not reach the next test's ports, and a closed socket may still block its own. */
  #isAsNew(): boolean {
    if (!this.#forwarder) return true;
    const own = String(this.#forwarder.process.pid);
    const networkOf = (pid: string): string => orNothing(() => fs.readlinkSync(`/proc/${pid}/ns/net`));
    const network = networkOf(own);
    if (!network || !this.#forwarder.process.connected) return false;
    const pids = fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name) && name !== own);
    if (pids.some((pid) => networkOf(pid) === network)) return false;
    const table = ['tcp', 'tcp6'].map((name) =>
      orNothing(() => fs.readFileSync(`/proc/${own}/net/${name}`, 'latin1')),
    );
    return [...table.join('\n').matchAll(PORTS)].every(([, ...ports]) =>
      ports.some((port) => this.#ownPorts.has(parseInt(port, 16))),
    );
  }

  #close(): void {
    this.#forwarder?.process.kill('SIGKILL');
    this.#namespaces.close();
  }

  #startForwarder(): { process: ChildProcess; ended: Promise<never> } {
    const [file = '', ...args] = this.entrance;
    // By way of the parent folder, since this code is in `helpers/chunks/` once it is built.
    const script = fileURLToPath(new URL('../spawn/forwarder.js', import.meta.url));
    const child = spawn(file, [...args, process.execPath, script], {
      cwd: os.tmpdir(),
      env: {},
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    const ended = once(child, 'exit').then(() => {
      throw new Error("The process that connects the sandbox's network has ended.");
    });
    ended.catch(() => undefined);
    return { process: child, ended };
  }

  #ask(address: Address, server?: net.Server): Promise<net.Server | undefined> {
    const { process: forwarder, ended } = (this.#forwarder ??= this.#startForwarder());
    forwarder.ref();
    forwarder.channel?.ref();
    const exchange = async (): Promise<net.Server | undefined> => {
      forwarder.send(address, server, () => undefined);
      const answer = await Promise.race([once(forwarder, 'message'), ended]);
      const [{ error }, handle] = answer as [{ error?: string }, net.Server | undefined];
      if (error) throw new Error(`The sandbox cannot open the port ${address.port}: ${error}.`);
      return handle;
    };
    const answered = this.#queue.then(exchange);
    this.#queue = answered.catch(() => undefined);
    return answered;
  }
}
