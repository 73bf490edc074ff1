import type { Exit } from '../process/exit.js';
import type { Resources } from '../process/gauge.js';
import { RunError } from '../process/run-error.js';
import type { ProcessTree } from '../process/tree.js';
import { exitForTest } from '../timeline/crash.js';
import type { ProgramRecord } from '../timeline/program-record.js';
import type { Timeline } from '../timeline/timeline.js';
import type { Tokens } from '../tokens/meter.js';
import type { Ending } from './supervise.js';

/** How a run ended. A non-zero exit is a result, not an error. */
export interface RunResult extends Exit {
  stdout: string;
  stderr: string;
  /** The workspace's project folder. */
  testDir: string;
  /** What this run alone spent. */
  tokens: Tokens;
  /** What the program used, together with all that it started. */
  resources: Resources;
}

interface Origin {
  record: ProgramRecord;
  timeline: Timeline;
  tree: ProcessTree;
}

/** A result stays plain, masked data. The real output is reached from here. */
const runs = new WeakMap<object, Origin>();

export function outputOf({ stdout, stderr }: ProgramRecord): Pick<RunResult, 'stdout' | 'stderr'> {
  return { stdout: stdout.text(), stderr: stderr.text() };
}

/** Throws the `RunError` of a program that ended with a fault. */
export function resultOrError(
  run: Origin,
  { exit, tokens, resources, faults }: Ending,
  testDir: string,
): RunResult {
  const output = outputOf(run.record);
  const messages = faults.map(({ message }) => message);
  if (faults[0]) throw new RunError(faults[0].code, run.timeline.explain(...messages), output);
  const result = exitForTest(run.record, exit, { ...output, testDir, tokens, resources });
  for (const stream of ['stdout', 'stderr'] as const) {
    if (!run.record[stream].hasGap) continue;
    const get = (): string => {
      run.timeline.addDoubt(
        `The middle of the ${stream} of ${run.record.name} was too long to keep, and cannot be searched.`,
      );
      return output[stream];
    };
    Object.defineProperty(result, stream, { get });
  }
  runs.set(result, run);
  return result;
}

/** The run that a value is the result of, if it is one. */
export function runOf(result: unknown): Origin | undefined {
  return runs.get(result as object);
}
