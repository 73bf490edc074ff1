import type { Timeline } from '../timeline/timeline.js';
import type { PortForwarding } from './port-forwarding.js';
import { type Address, type HostRule, isLoopback, isNamed, toRule } from './hosts.js';
import { type NetworkProxy, startProxy } from './proxy.js';

const PROXY_VARIABLES = ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY'];
const DIRECT = 'localhost,127.0.0.1,::1';
/** A program that retries in a loop must not fill the memory. */
export const MOST_ATTEMPTS = 10_000;

interface Caller {
  name: () => string;
  /** What it may reach beyond the option. */
  hosts: HostRule[];
}

/** The `network` option at work: one proxy for a test, which knows each program by a user name. */
export class Network {
  /** Gets the attempts. That of a shared service is the timeline of the test that has borrowed it. */
  timeline: Timeline;
  readonly #callers = new Map<string, Caller>();
  #proxy: NetworkProxy | undefined;

  /** With `forwarding`, programs have a network of their own, and nothing gets out past them. */
  constructor(
    private readonly allow: HostRule[],
    timeline: Timeline,
    private readonly forwarding: PortForwarding | undefined,
  ) {
    this.timeline = timeline;
  }

  async start(): Promise<void> {
    this.#proxy = await startProxy((address, caller) => this.#decide(address, caller));
    await this.admit(this.#proxy.port);
    for (const { host, port } of this.allow)
      if (port && isLoopback(host)) await this.forwarding?.openOutward({ host, port });
  }

  /** Lets programs reach a port of the machine's loopback, such as a gateway's. */
  async admit(port: number): Promise<void> {
    await this.forwarding?.openOutward({ host: '127.0.0.1', port });
  }

  /** The port at which the test reaches a server that one of its programs has on this one. */
  async expose(port: number): Promise<number> {
    return (await this.forwarding?.openInward(port)) ?? port;
  }

  /** Points one program at the proxy. Tools differ in which case of the names they read. */
  variablesFor(name: () => string, hosts: string[] = []): Record<string, string> {
    const user = `program${this.#callers.size}`;
    this.#callers.set(user, { name, hosts: hosts.map(toRule) });
    const url = `http://${user}:x@127.0.0.1:${this.#proxy?.port}`;
    const variables = [
      ...PROXY_VARIABLES.map((variable) => [variable, url] as const),
      ['NO_PROXY', DIRECT] as const,
    ];
    return {
      ...Object.fromEntries(
        variables.flatMap(([key, value]) => [[key, value] as const, [key.toLowerCase(), value] as const]),
      ),
      // Node's own fetch reads the others only with this. Node 22 would print a warning in every program.
      ...(parseInt(process.versions.node) >= 24 && { NODE_USE_ENV_PROXY: '1' }),
    };
  }

  async close(): Promise<void> {
    await Promise.all([this.#proxy?.close(), this.forwarding?.close()]);
  }

  #decide(address: Address, user = ''): boolean {
    const { timeline, forwarding } = this;
    // A client that ignores NO_PROXY gets what it would have had directly.
    if (forwarding ? forwarding.isOpenOutward(address) : isLoopback(address.host)) return true;
    const caller = this.#callers.get(user);
    const allowed = isNamed(address, [...this.allow, ...(caller?.hosts ?? [])]);
    // Some clients send the name only when they are asked for it.
    const program = caller?.name() ?? timeline.programs.findLast(({ exit }) => !exit)?.name ?? 'a program';
    if (timeline.connections.length < MOST_ATTEMPTS)
      timeline.connections.push({ ...address, allowed, program, startedAt: performance.now() });
    timeline.changed.emit();
    return allowed;
  }
}
