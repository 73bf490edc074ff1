import { stripAnsi } from '../libraries/lazy.js';
import { describeSite } from '../timeline/call-site.js';
import type { Doubt } from '../timeline/timeline.js';
import { Chores } from './chores.js';
import type { Scenario } from './scenario.js';

/** How a test's body ended, and what the runner wants done before the workspace goes. */
export interface Ending {
  /** An interrupted test has neither passed nor failed. */
  status: 'passed' | 'failed' | 'skipped' | 'interrupted';
  /** The messages of the errors that the test has already. */
  errors?: string[];
  keepOnFailure?: boolean;
  /** Unless it is false, doubts fail a test that would have passed. */
  strict?: boolean;
  /** Run in order once the verdict is known. Each key completes "Could not …". */
  reports?: Record<string, (failed: boolean) => unknown>;
}

interface Ended {
  failed: boolean;
  /** What the test has not been told: its own problems first, then what went wrong in ending it. */
  problems: string[];
  /** The workspace is still there. */
  kept: boolean;
}

/**
 * Ends a test, in the one order that works: stop, judge, report, delete. In any other, a test that is about to
 * fail would lose its workspace as a passed one. It never throws, and a step that fails skips no other.
 */
export async function endScenario(scenario: Scenario, ending: Ending): Promise<Ended> {
  const { status, errors = [], keepOnFailure = false, strict = true, reports = {} } = ending;
  const { timeline } = scenario;
  const chores = new Chores();

  await chores.do('stop the test', () => scenario.stop());

  const told = timeline.secrets.mask(stripAnsi(errors.join('\n')));
  const untold = status === 'skipped' ? [] : timeline.openProblems().filter((text) => !told.includes(text));
  if (strict && status === 'passed' && untold.length === 0 && timeline.doubts.length > 0) {
    const doubts = timeline.doubts.map((doubt) => timeline.secrets.mask(describeDoubt(doubt)));
    untold.push(['A doubt fails the test, unless it has `strict: false`:', ...doubts].join('\n  '));
  }
  const hasFailed = (): boolean => status === 'failed' || untold.length + chores.failures.length > 0;
  if (status === 'passed' && !hasFailed())
    await chores.do('store the recording', () => scenario.keepRecordings());

  for (const [what, report] of Object.entries(reports)) await chores.do(what, () => report(hasFailed()));

  const keep = keepOnFailure && hasFailed();
  const removal = await chores.do('remove the workspace', () => scenario.remove({ keep }));
  const problems = [...untold, ...timeline.secrets.maskAll(chores.failures)];
  return { failed: hasFailed(), problems, kept: removal?.kept ?? keep };
}

/** `a.spec.ts:5: The rule …` */
export function describeDoubt({ message, site }: Doubt): string {
  return site ? `${describeSite(site)}: ${message}` : message;
}
