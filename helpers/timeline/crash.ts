import { describeExit, type Exit } from '../process/exit.js';
import type { ProgramRecord } from './program-record.js';

/** The keys with which a terminal signals its program. */
const SIGNAL_KEYS: Partial<Record<NodeJS.Signals, string>> = { SIGINT: '\x03', SIGQUIT: '\x1c' };

/** Call it when a program has ended. `wasSent` says whether we had sent it a signal by then. */
export function noteCrash(record: ProgramRecord, wasSent: (signal: NodeJS.Signals) => boolean): void {
  const signal = record.exit?.signal;
  if (!signal || wasSent(signal)) return;
  const key = SIGNAL_KEYS[signal];
  if (!key || !record.terminal?.input.text().includes(key)) record.crash ??= 'unnoticed';
}

/** How a program ended, for a test to read, with `more` fields. Reading the signal is asking about it. */
export function exitForTest<More extends object>(
  record: ProgramRecord,
  exit: Exit,
  more?: More,
): Exit & More {
  const shown = { ...exit, ...more } as Exit & More;
  if (!exit.signal) return shown;
  return Object.defineProperty(shown, 'signal', {
    get: () => {
      record.crash = 'noticed';
      return exit.signal;
    },
  });
}

export function describeCrash({ name, exit, crash }: ProgramRecord): string | undefined {
  if (crash !== 'unnoticed' || !exit) return undefined;
  return `${name} ${describeExit(exit)}. The test did not send that signal, and did not check for it. If it is meant to happen, assert on \`signal\`.`;
}
