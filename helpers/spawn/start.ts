import type { Command } from '../process/command.js';
import type { ProcessTree } from '../process/tree.js';
import type { ProgramRecord } from '../timeline/program-record.js';

/** Everything that starting a program takes, with pipes or in a terminal. */
export interface Start {
  command: Command;
  /** Goes before the command, and becomes it once it is in the sandbox. */
  entrance: string[];
  cwd: string;
  env: Record<string, string>;
  tree: ProcessTree;
  record: ProgramRecord;
  /** The texts that differ for every test, such as the workspace's path, each with its placeholder. */
  places: Record<string, string>;
}
