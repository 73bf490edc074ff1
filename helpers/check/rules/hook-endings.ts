// A hook's command can be started, and ends by itself without a crash.
import { hasCrashed } from '../../timeline/hook-run.js';
import { SHORT_TIMEOUT_MS } from '../driver.js';
import { about, type Finding, type Rule } from '../finding.js';
import type { Observation, SeenPart } from '../observation.js';
import { isAsync, isTaken, partsOf, quote, runsOf, theHook } from './evidence.js';
import { excuse } from './excuse.js';
import { faultyFile } from './file-faults.js';

function judge(seen: Observation, part: SeenPart): Finding | undefined {
  const who = theHook(part);
  const runs = runsOf(seen, part);
  if (runs.length === 0) return isTaken(seen, part) || !seen.hasAllHooks ? faultyFile(part, who) : undefined;

  const crash = runs.find((run) => hasCrashed({ ...run, input: {} }));
  if (crash) {
    const said = crash.stderr.trim() || crash.stdout;
    const ending = crash.signal ? `died of ${crash.signal}` : `exited with code ${crash.exitCode}`;
    const relative = part.files?.find(({ isRelative, isStarted }) => isRelative && isStarted);
    const fix = relative
      ? "A hook starts in the user's project. Begin the path with the variable for the plugin's folder, such as ${CLAUDE_PLUGIN_ROOT}."
      : 'A hook exits with 0, or with 2 to block.';
    return (
      faultyFile(part, who, said) ??
      excuse(seen, part, who, said) ??
      about(part, 'hook-crashed', `${who} ${ending}.`, { cliSaid: quote(said), fix })
    );
  }
  const ended = runs.filter((run) => run.exitCode !== null);
  const overdue = runs.find((run) => run.timedOut && !isAsync(part, run));
  // The CLI gives the end of a session a second or two, and watching takes some of that.
  if (
    overdue &&
    overdue.event !== 'sessionEnd' &&
    (ended.length === 0 || overdue.durationMs > SHORT_TIMEOUT_MS)
  ) {
    const fix = 'See that it ends without a terminal, or raise its `timeout`.';
    return (
      excuse(seen, part, who, overdue.stderr) ??
      about(part, 'hook-hung', `${who} timed out.`, { cliSaid: quote(overdue.stderr), fix })
    );
  }
  return ended.length > 0
    ? undefined
    : about(part, 'not-checked', `${who} has started, and the session was over before its end.`);
}

export const hookEndings: Rule = (seen) => partsOf(seen, 'hook').flatMap((part) => judge(seen, part) ?? []);
