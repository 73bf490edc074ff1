import type { Exit } from '../process/exit.js';
import { exitForTest } from '../timeline/crash.js';
import type { ProgramRecord } from '../timeline/program-record.js';
import type { Timeline } from '../timeline/timeline.js';
import type { Tokens } from '../tokens/meter.js';

/** How a run ended. A non-zero exit is a result, not an error. */
export interface RunResult extends Exit {
  stdout: string;
  stderr: string;
  /** The workspace's project folder. */
  testDir: string;
  /** What this run alone spent. */
  tokens: Tokens;
}

interface Run {
  record: ProgramRecord;
  timeline: Timeline;
}

/** A result stays plain, masked data. The real output is reached from here. */
const runs = new WeakMap<object, Run>();

export function outputOf({ stdout, stderr }: ProgramRecord): Pick<RunResult, 'stdout' | 'stderr'> {
  return { stdout: stdout.text(), stderr: stderr.text() };
}

export function resultOf(run: Run, exit: Exit, rest: Pick<RunResult, 'testDir' | 'tokens'>): RunResult {
  const result = exitForTest(run.record, exit, { ...outputOf(run.record), ...rest });
  runs.set(result, run);
  return result;
}

/** The run that a value is the result of, if it is one. */
export function runOf(result: unknown): Run | undefined {
  return runs.get(result as object);
}
