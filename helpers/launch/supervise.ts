import type { Exit } from '../process/exit.js';
import { Gauge, type Resources } from '../process/gauge.js';
import type { RunErrorCode } from '../process/run-error.js';
import type { Start } from '../spawn/start.js';
import { shorten } from '../text/pattern.js';
import { AFTER_A_PROBLEM_MS } from '../timeline/timeline.js';
import type { Account, Tokens } from '../tokens/meter.js';
import { after } from '../wait/clock.js';
import { isLimit } from '../wait/wait.js';
import type { SpawnOptions } from './options.js';

interface Fault {
  code: RunErrorCode;
  message: string;
}

/** What an ended program spent, and what is wrong with that. */
export interface Settlement {
  tokens: Tokens;
  faults: Fault[];
}

/** A program that is ready to be started. */
export interface Prepared {
  start: Start;
  /** Call it once, when the program has ended. */
  settle: () => Settlement;
  /** Its key to the gateway. */
  key: string;
  account: Account;
}

export interface Ending extends Settlement {
  exit: Exit;
  resources: Resources;
}

/** Sees a program with pipes to its end. It is killed when its time is up, and soon after the model has failed it. */
export async function supervise(
  { start: { record, tree }, settle, account }: Prepared,
  exited: Promise<Exit>,
  options: SpawnOptions,
): Promise<Ending> {
  let cut: Fault | undefined;
  const timers: (() => void)[] = [];
  const cutAfter = (ms: number, code: RunErrorCode, why: string): void => {
    const end = (): void => {
      cut ??= { code, message: `${shorten(record.commandLine, 200)} ${why} and was killed.` };
      void tree.end();
    };
    if (!record.exit) timers.push(after(ms, end));
  };
  const { timeout = 0, timeoutMs = timeout } = options;
  const option = options.timeoutMs === undefined ? 'timeout' : 'timeoutMs';
  if (isLimit(timeoutMs)) cutAfter(timeoutMs, 'timeout', `timed out after ${timeoutMs} ms (${option})`);
  account.onRejected = () =>
    cutAfter(AFTER_A_PROBLEM_MS, 'script-failed', 'went on after the model had failed it,');
  const gauge = new Gauge(tree);
  const exit = await exited.finally(() => {
    gauge.stop();
    timers.forEach((cancel) => cancel());
  });
  if (cut) await tree.end();

  const { tokens, faults } = settle();
  return { exit, tokens, resources: gauge.read(), faults: cut ? [cut, ...faults] : faults };
}
