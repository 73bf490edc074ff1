// The waits on an agent CLI's screen.
import type { Cue, ProviderCli } from '../providers/cli.js';
import type { Terminal } from '../terminal/terminal.js';
import { now } from '../wait/clock.js';
import { deadlineOf } from '../wait/wait.js';
import type { Progress } from './progress.js';

/** How long an action waits by default. */
export const STEP_TIMEOUT_MS = 20_000;
/** Starting unpacks and compiles on a cold machine, so this is generous. A CLI that dies fails at once. */
const READY_TIMEOUT_MS = 45_000;
/** A hook can swallow a prompt or end a turn, so a screen that stays idle this long outweighs the model calls. */
const STAYED_IDLE_MS = 5000;

/** Waits until `holds`, or throws with the screen. `note` explains a timeout. */
export async function need(
  terminal: Terminal,
  what: string,
  holds: () => boolean,
  timeout: number,
  note?: () => string,
): Promise<void> {
  const outcome = await terminal.until({ holds, timeout });
  if (outcome === 'held') return;
  throw new Error(
    terminal.failure(what, terminal.reason(outcome, timeout), (outcome === 'timeout' && note?.()) || ''),
  );
}

/** For a CLI that drops a key which comes too early. Resolves to what is left of the timeout. */
export async function pressUntil(
  terminal: Terminal,
  holds: () => boolean,
  { timeout, pressAgainMs }: { timeout: number; pressAgainMs: number | undefined },
  pressAgain: () => Promise<void>,
): Promise<number> {
  const deadline = deadlineOf(timeout);
  while (pressAgainMs && now() < deadline) {
    if ((await terminal.until({ holds, timeout: pressAgainMs })) !== 'timeout') break;
    // Waits this short never last until a problem ends them.
    if (terminal.timeline.problems.length > 0) break;
    await pressAgain();
  }
  return Math.max(1, Math.round(deadline - now()));
}

/** Names the provider's field, since a wrong pattern looks just like a CLI that hangs. */
function whyNotIdle(terminal: Terminal, { ready, busy }: ProviderCli): string {
  const shows = (pattern: RegExp): boolean => terminal.getByText(pattern).count() > 0;
  if (busy && shows(busy)) return `The provider's cli.busy, ${String(busy)}, matches the screen.`;
  return shows(ready) ? '' : `The provider's cli.ready, ${String(ready)}, does not match the screen.`;
}

export function looksIdle(terminal: Terminal, cli: ProviderCli): boolean {
  return !whyNotIdle(terminal, cli);
}

function waitUntilReady(terminal: Terminal, cli: ProviderCli): Promise<void> {
  const what = `Waiting for ${terminal.record.name} to take input`;
  const timeout = terminal.timeline.patience(cli.readyTimeoutMs ?? READY_TIMEOUT_MS);
  const note = (): string => whyNotIdle(terminal, cli);
  return need(terminal, what, () => !note(), timeout, note);
}

/** Waits until both the screen and the model calls say that the work is over. */
export async function waitUntilIdle(
  terminal: Terminal,
  cli: ProviderCli,
  progress: Progress,
  timeout: number,
): Promise<void> {
  let calm: { since: number; calls: number } | undefined;
  const holds = (): boolean => {
    // Without a busy hint the screen says nothing about a slow answer, and a summary may have none.
    const isUnseen = (!cli.busy || progress.isCompacting) && progress.isAnswerUnderWay();
    if (!looksIdle(terminal, cli) || isUnseen) {
      calm = undefined;
      return false;
    }
    const calls = progress.calls().length;
    if (calm?.calls !== calls) calm = { since: performance.now(), calls };
    return !progress.outstanding() || performance.now() - calm.since >= STAYED_IDLE_MS;
  };
  const outcome = await terminal.until({ holds, timeout, pollMs: STAYED_IDLE_MS / 10 });
  if (outcome === 'held') return progress.drop();
  const outstanding = looksIdle(terminal, cli) && progress.outstanding();
  throw new Error(
    terminal.failure(
      `Waiting for ${terminal.record.name} to be idle`,
      terminal.reason(outcome, timeout),
      outstanding ? `It looks idle, but ${outstanding}.` : whyNotIdle(terminal, cli),
    ),
  );
}

/** Waits until a compaction that has been asked for has succeeded, and the CLI takes input again. */
export function waitUntilCompacted(
  terminal: Terminal,
  cli: ProviderCli,
  progress: Progress,
  timeout: number,
): Promise<void> {
  const note = (): string => {
    const outstanding = progress.outstanding();
    return outstanding ? `The compaction is not over: ${outstanding}.` : whyNotIdle(terminal, cli);
  };
  return need(terminal, 'compact()', () => !note(), timeout, note);
}

/** Sends a cue as part of the action `what`, and waits until the screen shows its effect. */
export async function giveCue(terminal: Terminal, what: string, { key, paste, shows }: Cue): Promise<void> {
  const effect = terminal.getByText(shows);
  const before = effect.count();
  if (paste) await terminal.input.paste(what, paste);
  if (key) await terminal.input.press(what, key);
  const note = (): string => `The provider expects ${String(shows)} after ${paste ?? key}.`;
  const timeout = terminal.timeline.patience(STEP_TIMEOUT_MS);
  await need(terminal, what, () => effect.count() > before, timeout, note);
}

/** Waits until a CLI that was just launched takes input, in the mode that `modeCue` turns on. */
export async function waitUntilStarted(terminal: Terminal, cli: ProviderCli, modeCue?: Cue): Promise<void> {
  await waitUntilReady(terminal, cli);
  await waitUntilLoaded(terminal, cli);
  await waitForServers(terminal);
  if (modeCue) await giveCue(terminal, `Setting the mode of ${terminal.record.name}`, modeCue);
}

/** A CLI may connect only when it has a prompt. */
const CONNECT_MS = 5000;
/** Claude Code takes in a list of tools on a timer, and shows no sign of it. A prompt before that goes out without them. */
const TAKING_IN_MS = 250;

/** A CLI takes a prompt before its MCP servers are up, and would offer the script none of their tools. */
async function waitForServers(terminal: Terminal): Promise<void> {
  const { record, timeline } = terminal;
  const servers = [...timeline.servedMcp.values()].map(({ seen }) => seen);
  if (servers.length === 0) return;
  const connected = (): typeof servers => servers.filter(({ connectedAt }) => connectedAt > record.startedAt);
  await terminal.until({ holds: () => connected().length === servers.length, timeout: CONNECT_MS });
  const holds = (): boolean => connected().every(({ listedAt }) => listedAt > record.startedAt);
  await terminal.until({ holds, timeout: CONNECT_MS, steadyMs: TAKING_IN_MS });
}

async function waitUntilLoaded(terminal: Terminal, cli: ProviderCli): Promise<void> {
  if (!cli.probe) return;
  const what = `Waiting for ${terminal.record.name} to finish loading`;
  const answer = terminal.getByText(cli.probe.shows);
  const timeout = terminal.timeline.patience(cli.readyTimeoutMs ?? READY_TIMEOUT_MS);
  const { key, pressAgainMs } = cli.probe;
  const isShown = (): boolean => answer.count() > 0;
  await terminal.input.type(what, key);
  const left = await pressUntil(terminal, isShown, { timeout, pressAgainMs }, async () => {
    await terminal.input.press(what, 'Backspace');
    await terminal.input.type(what, key);
  });
  await need(terminal, what, isShown, left);
  await terminal.input.press(what, 'Backspace');
  await need(terminal, what, () => answer.count() === 0, timeout);
  await waitUntilReady(terminal, cli);
}
