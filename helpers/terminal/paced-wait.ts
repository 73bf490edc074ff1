import { type WaitEnd, Signal, type Wait } from '../wait/wait.js';

/** Ten times as long as a look took, but less after a slow one, so that the last output is not seen much too late. */
const restAfter = (lookMs: number): number => Math.min(10 * lookMs, 100 + 2 * lookMs);
/** A shorter rest is not worth a timer. */
const SHORTEST_REST_MS = 2;

/**
 * Runs a wait whose looks cost more the more there is to look through, as in a scrollback. Output that comes
 * during a rest is seen at its end, so looking takes a bounded share of the time that printing takes.
 */
export async function pacedWait(
  wait: Wait,
  output: Signal,
  run: (wait: Wait) => Promise<WaitEnd>,
): Promise<WaitEnd> {
  const due = new Signal();
  let restUntil = 0;
  let timer: NodeJS.Timeout | undefined;

  const holds = (): boolean => {
    const start = performance.now();
    const result = wait.holds();
    const end = performance.now();
    restUntil = end + restAfter(end - start);
    return result;
  };
  const stop = output.on(() => {
    if (timer) return;
    const rest = restUntil - performance.now();
    if (rest < SHORTEST_REST_MS) return due.emit();
    timer = setTimeout(() => {
      timer = undefined;
      due.emit();
    }, rest);
  });
  try {
    return await run({ ...wait, holds, wakeOn: [...wait.wakeOn, due] });
  } finally {
    stop();
    clearTimeout(timer);
  }
}
