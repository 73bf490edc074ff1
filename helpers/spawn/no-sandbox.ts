import { spawnSync } from 'node:child_process';
import { RunError } from '../process/run-error.js';

const TIMEOUT_MS = 20_000;

/** There is no sandbox on this machine. */
export class NoSandbox extends RunError {
  constructor(
    readonly reason: string,
    readonly fix: string,
  ) {
    super(
      'start-failed',
      `The test asks for a sandbox, but ${reason}. Nothing was started without one. ${fix} Or turn the sandbox off.`,
    );
  }
}

/** Runs a step of setting a sandbox up, and gives its output. If it fails, there is none. */
export function setUp([file = '', ...args]: string[], fix: string, searchPath = ''): string {
  const { status, stdout, stderr, error } = spawnSync(file, args, {
    cwd: '/',
    env: { PATH: ['/usr/bin', '/bin', searchPath].filter(Boolean).join(':') },
    encoding: 'utf8',
    timeout: TIMEOUT_MS,
  });
  if (status === 0) return stdout;
  throw new NoSandbox(`it could not be set up (${error?.message ?? stderr.trim()})`, fix);
}
