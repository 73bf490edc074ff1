import type { Exit } from '../process/exit.js';
import type { Frame } from '../screen/frame.js';
import type { CallSite } from './call-site.js';
import type { Capture } from './capture.js';

/** One started program. Times are on the `performance.now()` clock. */
export interface ProgramRecord {
  /** Unique within the test: `claude`, then `claude #2`. */
  name: string;
  commandLine: string;
  /** Of the config's program: the file that ran, with the runner before it if it has one. */
  build?: string;
  startedAt: number;
  /** Standard output; for a terminal, all that it printed. */
  stdout: Capture;
  stderr: Capture;
  /** What the test wrote to a program that it spawned. */
  stdin?: Capture;
  exit?: Exit;
  /** It was still running when the test ended, so its exit is our doing. */
  cutShort?: boolean;
  /** The test's call that started it, such as `agent.ask`. */
  method?: string;
  /** It is an agent that was told to ask no permission. */
  allowsTools?: boolean;
  /** What an agent has been given by `ask` or in its terminal. Any other user message is its CLI's own. */
  prompts?: { text: string; time: number }[];
  /** The test's line that started it. */
  site?: CallSite;
  /** It ended on a signal that we did not send; `noticed` once the test has asked for the signal. */
  crash?: 'unnoticed' | 'noticed';
  /** A slice of a server that other tests use too. */
  shared?: boolean;
  terminal?: {
    input: Capture;
    /** The size at launch, then each resize. */
    sizes: { time: number; cols: number; rows: number }[];
    frame(): Frame;
  };
}

/** Whether it is a CLI that was started only to install a plugin. */
export const isInstaller = ({ method }: ProgramRecord): boolean => method === 'agent.install';
