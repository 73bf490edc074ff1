import { once } from 'node:events';
import net from 'node:net';
import { ARGUMENTS } from '../launch/options.js';
import { check, type Kind } from '../text/check.js';
import { FILES, PORT, type ServiceContext, type ServiceOptions } from './options.js';

/** The options that may be functions, as they are for one start. */
interface Computed {
  args: string[];
  files: Record<string, string>;
  port: RegExp | number;
}

async function freePort(): Promise<number> {
  const server = net.createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as net.AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export async function computeOptions(
  { args = [], files = {}, ready }: ServiceOptions,
  place: Omit<ServiceContext, 'port'>,
): Promise<Computed> {
  const context = { ...place, port: await freePort() };
  const valueOf = <T>(name: string, given: T | ((context: ServiceContext) => T), wanted: Kind): T => {
    if (typeof given !== 'function') return given;
    const value = (given as (context: ServiceContext) => T)({ ...context });
    check(`What a service's ${name} function returns`, value, wanted);
    return value;
  };
  return {
    args: valueOf('args', args, ARGUMENTS),
    files: valueOf('files', files, FILES),
    port: valueOf<RegExp | number>('ready.port', ready.port, PORT),
  };
}
