import { ARGUMENTS, START_OPTIONS, type StartOptions } from '../launch/options.js';
import { checkOptions, type Doubter, is, type Shape, TIME_LIMIT } from '../text/check.js';

/** How a server is known to be ready: first its port, then an answer on it. */
export interface Readiness {
  /** A RegExp whose first group is the port in the server's output, or a fixed port. */
  port: RegExp | number;
  /** Polled until it answers with a 2xx. */
  path?: string;
  /** A further condition on that answer's body, which is parsed if it is JSON. */
  until?(body: unknown): boolean;
  /** For the whole chain; 30 seconds by default. */
  timeoutMs?: number;
  /** The same as `timeoutMs`. */
  timeout?: number;
}

/** A server to start, and how to tell that it is ready. */
export interface ServiceOptions extends StartOptions {
  /** As in the `program` option. Without it, the provider's own CLI is started. */
  command?: string;
  args?: string[];
  name?: string;
  /** Written to the workspace first. */
  files?: Record<string, string>;
  ready: Readiness;
  /** How long it has to exit after SIGTERM; 5 seconds by default. */
  stopTimeoutMs?: number;
  /** The same as `stopTimeoutMs`. */
  stopTimeout?: number;
}

const READINESS: Shape<Readiness> = {
  ...TIME_LIMIT,
  port: is.either(is.regExp, is.whole(1, 65_535)),
  path: is.string,
  until: is.function,
};

const SERVICE_OPTIONS: Shape<ServiceOptions> = {
  ...START_OPTIONS,
  command: is.text,
  args: ARGUMENTS,
  name: is.text,
  files: is.recordOf(is.content),
  ready: is.object,
  stopTimeoutMs: is.timeout,
  stopTimeout: is.timeout,
};

export function checkServiceOptions(options: ServiceOptions | undefined, doubter: Doubter): void {
  checkOptions('a service', options, SERVICE_OPTIONS, doubter);
  checkOptions("a service's ready", options?.ready, READINESS, doubter);
  if (options?.ready?.port === undefined) {
    throw new TypeError(
      'A service needs ready.port: a RegExp such as /listening on port (\\d+)/, or a number.',
    );
  }
}
