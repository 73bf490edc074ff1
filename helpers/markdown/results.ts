import path from 'node:path';
import { fs } from '../libraries/lazy.js';
import { claim, runFolder } from '../settings/run-folder.js';
import { waitUntil } from '../wait/wait.js';

export interface ConditionResult {
  description: string;
  passed: boolean;
  reason: string;
  modelJudged?: true;
}

export interface CaseResult {
  name: string;
  project: string;
  passed: boolean;
  skipped: boolean;
  /** Why it was skipped, or what failed outside its conditions. */
  reason?: string;
  conditions: ConditionResult[];
}

/** A worker that has held the lock for this long is taken to be dead. */
const LOCK_TIMEOUT_MS = 5000;

/**
 * Notes a case's state in the progress log and the JSON report in `dir`. Each case has a file in the run's
 * folder, and the report is rebuilt from all of them under a lock, so workers lose nothing of each other's.
 */
export async function noteResult(dir: string, id: string, result: CaseResult, event: string): Promise<void> {
  const shared = path.join(runFolder(), 'cases');
  const lock = path.join(runFolder(), 'cases.lock');
  const [progress, report] = [path.join(dir, 'e2e-progress.log'), path.join(dir, 'e2e-results.json')];
  fs.mkdirSync(shared, { recursive: true, mode: 0o700 });
  await waitUntil({ holds: () => claim(lock), wakeOn: [], pollMs: 2, timeout: LOCK_TIMEOUT_MS });
  try {
    if (fs.readdirSync(shared).length === 0) fs.outputFileSync(progress, '');
    fs.outputFileSync(progress, `${event} ${result.name}\n`, { flag: 'a' });
    fs.writeJsonSync(path.join(shared, `${id}.json`), result);

    const tests = fs
      .readdirSync(shared)
      .map((name) => fs.readJsonSync(path.join(shared, name)) as CaseResult);
    const order = ({ name, project }: CaseResult): string => `${name}\0${project}`;
    tests.sort((a, b) => (order(a) < order(b) ? -1 : 1));
    const [passed, skipped] = [
      tests.filter((test) => test.passed).length,
      tests.filter((test) => test.skipped).length,
    ];
    const summary = { total: tests.length, passed, failed: tests.length - passed - skipped, skipped };
    fs.writeJsonSync(`${report}.tmp`, { tests, summary }, { spaces: 2 });
    fs.renameSync(`${report}.tmp`, report);
  } finally {
    fs.rmSync(lock, { force: true });
  }
}
