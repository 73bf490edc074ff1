// What a live model answers depends on the skills and plugins that it was shown, which replay does not compare.
import type { Installed } from './format.js';

/** Starts a fingerprint of just what users get. One of the first kind has no mark, and covers ignored files too. */
export const SHIPPED = 'shipped:';

/** A plugin or a skill that the test has installed. */
export interface Install extends Installed {
  /** Whether it has this fingerprint of the first kind. */
  hadFingerprint(fingerprint: string): boolean;
}

const isSame = ({ name, fingerprint }: Installed, now: Install): boolean =>
  name === now.name &&
  (fingerprint.startsWith(SHIPPED) ? fingerprint === now.fingerprint : now.hadFingerprint(fingerprint));

/** Why a recording no longer fits what the test has installed. Until `isFinal`, more may be installed yet. */
export function staleness(recorded: Installed[], now: Install[], isFinal: boolean): string | undefined {
  const added = now.find((one) => !recorded.some((earlier) => isSame(earlier, one)));
  if (added) {
    const wasThere = recorded.some(({ name }) => name === added.name);
    return `${added.name} ${wasThere ? 'has changed since it was recorded' : 'was not installed when it was recorded'}`;
  }
  const gone = isFinal ? recorded.find((earlier) => !now.some((one) => isSame(earlier, one))) : undefined;
  return gone && `it was recorded with ${gone.name}, which the test no longer installs`;
}
