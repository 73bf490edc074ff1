import { stripAnsi } from '../libraries/lazy.js';

/** Why a program gave no result. */
export type RunErrorCode =
  | 'timeout'
  | 'command-not-found'
  | 'program-not-built'
  | 'start-failed'
  | 'script-failed'
  | 'token-budget-exceeded'
  | 'usage-file-malformed';

/** The fix for a sandbox that cannot start on Linux, be it ours or a CLI's own. */
export const ALLOW_NAMESPACES =
  'Allow user namespaces: on Ubuntu 24.04 with `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`, and in Docker with `--privileged`.';

const SHOWN_CHARACTERS = 3000;

/** Every way in which a program fails to give a result. A non-zero exit is a result, not one of these. */
export class RunError extends Error {
  override readonly name = 'RunError';
  /** The output so far. */
  readonly stdout: string;
  readonly stderr: string;

  constructor(
    readonly code: RunErrorCode,
    reason: string,
    { stdout = '', stderr = '' }: { stdout?: string; stderr?: string } = {},
  ) {
    super([reason, describeOutput({ stdout, stderr })].filter(Boolean).join('\n\n'));
    this.stdout = stdout;
    this.stderr = stderr;
  }
}

/** The end of each stream that has anything in it, for an error message. */
export function describeOutput(streams: Record<string, string>): string {
  return Object.entries(streams)
    .filter(([, text]) => text.trim())
    .map(([name, text]) => {
      const cut = text.length > SHOWN_CHARACTERS ? '…' : '';
      const shown = cut + stripAnsi(text.slice(-SHOWN_CHARACTERS)).trimEnd();
      return `${name} so far:\n${shown.replace(/^/gm, '  ')}`;
    })
    .join('\n\n');
}
