// Hooks that cost their users time or turns.
import { isLooping, MOST_FORCED_TURNS } from '../driver.js';
import { about, type Finding, type Rule } from '../finding.js';
import { isAsync, partsOf, runsOf, saysNo, theHook } from './evidence.js';

/** For a hook that runs at every prompt or call, and for one that runs now and then. */
const [OFTEN_MS, SELDOM_MS] = [3000, 10_000];

export const hookPace: Rule = (seen) =>
  partsOf(seen, 'hook').flatMap((part): Finding | [] => {
    const who = theHook(part);
    const runs = runsOf(seen, part).filter((run) => !isAsync(part, run) && !run.isRunning);
    const loops = seen.probes.some(isLooping);
    if (loops && runs.filter((run) => run.event === 'stop' && saysNo(run)).length >= MOST_FORCED_TURNS)
      return about(part, 'stop-loop', `${who} never lets the agent stop.`, {
        fix: 'Let it stop when the payload has `stop_hook_active`.',
      });

    // The quickest run, since a busy machine slows some.
    const quickest = Math.min(...runs.map(({ durationMs }) => durationMs));
    const limit = /^(prompt|stop|(before|after)Tool)$/.test(part.hook?.event ?? '') ? OFTEN_MS : SELDOM_MS;
    if (runs.every(({ timedOut }) => timedOut) || quickest < limit) return [];
    return about(
      part,
      'slow-hook',
      `${who} takes more than ${limit / 1000} seconds, and the CLI waits for it each time.`,
      {
        fix: 'Have it leave early where it has nothing to do, or make it `async`.',
      },
    );
  });
