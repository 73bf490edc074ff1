import { createHash } from 'node:crypto';

/** Tells texts apart in a stored file, in few characters. */
export function shortHash(content: string | Buffer, length = 8): string {
  return createHash('sha256').update(content).digest('hex').slice(0, length);
}
