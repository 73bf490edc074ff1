import { stripAnsi } from '../libraries/lazy.js';
import { messageOf, parseJson } from '../text/json.js';
import type { Launcher, Startable } from '../launch/launcher.js';
import { outputOf } from '../launch/result.js';
import { shorten } from '../text/pattern.js';
import { describeExit } from '../process/exit.js';
import { resolveProgram } from '../process/program.js';
import { RunError } from '../process/run-error.js';
import type { ProcessTree } from '../process/tree.js';
import { programConnection } from '../providers/connection.js';
import { type Installed, startOf } from '../providers/installed.js';
import type { Provider } from '../providers/provider.js';
import type { ProgramRecord } from '../timeline/program-record.js';
import type { Timeline } from '../timeline/timeline.js';
import { now } from '../wait/clock.js';
import { deadlineOf, type Signal, waitUntil } from '../wait/wait.js';
import type { Workspace } from '../launch/workspace.js';
import { computeOptions } from './context.js';
import type { Readiness, ServiceOptions } from './options.js';

/** A server that has become ready. */
export interface ServiceProcess {
  url: string;
  pid: number;
  /** Its key to the gateway. */
  key: string;
  record: ProgramRecord;
  tree: ProcessTree;
  /** Fires on output and on exit. */
  changed: Signal;
  /** Its exit was asked for, and is no failure. */
  stopping: boolean;
  /** SIGTERM, a wait, then the whole tree. */
  stop(): Promise<void>;
}

const READY_TIMEOUT_MS = 30_000;
const STOP_TIMEOUT_MS = 5000;
const POLL_MS = 20;
/** A server that answers may limit the rate of requests, and the test needs them. So each answer lengthens the pause. */
const BACKOFF = 1.5;
const LONGEST_POLL_MS = 1000;
/** A server may accept a connection while it starts, and never answer on it. */
const PROBE_TIMEOUT_MS = 2000;

interface ServiceParts {
  launcher: Launcher;
  workspace: Workspace;
  timeline: Timeline;
  /** Where the config file is. */
  rootDir: string;
  gatewayUrl: string;
  provider: Provider | undefined;
  locate: (provider: Provider) => Installed;
}

function startableOf(
  options: ServiceOptions,
  args: string[],
  { provider, rootDir, locate }: ServiceParts,
): Startable {
  const { command, name } = options;
  const common = { call: { method: 'services.start', args: [options] }, name, takesLogin: true };
  if (command !== undefined) {
    return {
      ...common,
      command: () => resolveProgram({ command, args }, rootDir),
      connect: programConnection(provider),
    };
  }
  if (!provider) throw new Error('A service needs a command, or a provider whose own CLI is the server.');
  return { ...common, ...startOf(locate(provider), args), connect: (endpoint) => provider.connect(endpoint) };
}

/** Starts a server and waits until it is ready. One that exits first fails at once, with its output. */
export async function startService(options: ServiceOptions, parts: ServiceParts): Promise<ServiceProcess> {
  const { launcher, workspace, timeline, gatewayUrl } = parts;
  const computed = await computeOptions(options, { gatewayUrl, projectDir: workspace.projectDir });
  const ready = { ...options.ready, port: computed.port };
  const { stopTimeout = STOP_TIMEOUT_MS, stopTimeoutMs = stopTimeout } = options;
  const { timeout = timeline.patience(READY_TIMEOUT_MS), timeoutMs = timeout } = ready;
  const startable = startableOf(options, computed.args, parts);
  await workspace.write(computed.files);

  return launcher.serve(startable, options, async ({ record, tree }, { changed, pid }, key) => {
    const deadline = deadlineOf(timeoutMs);
    const until = (holds: () => boolean, timeout: number): Promise<unknown> =>
      waitUntil({ holds, wakeOn: [changed], isOver: () => !!record.exit, timeout: Math.max(1, timeout) });
    const giveUp = async (lacking: string): Promise<RunError> => {
      const how = record.exit ? `it ${describeExit(record.exit)}` : `timed out after ${timeoutMs} ms`;
      const error = new RunError(
        record.exit ? 'start-failed' : 'timeout',
        `${record.name} did not get ready: ${how}, and ${lacking}.`,
        outputOf(record),
      );
      await tree.end();
      return error;
    };

    const port = (): number | undefined => {
      if (typeof ready.port === 'number') return ready.port;
      const pattern = new RegExp(ready.port, ready.port.flags.replace('g', ''));
      for (const text of Object.values(outputOf(record)).map(stripAnsi)) {
        const found = pattern.exec(text);
        // Digits at the very end may be only the first of the port's.
        if (found && !(found.index + found[0].length === text.length && /\d$/.test(text)))
          return Number(found[1] ?? found[0]);
      }
      return undefined;
    };
    await until(() => port() !== undefined, timeoutMs || Infinity);
    if (!port() || record.exit)
      throw await giveUp(
        port() ? 'no longer listens' : `its output has no port that matches ${String(ready.port)}`,
      );

    const url = `http://127.0.0.1:${await launcher.expose(port() ?? 0)}`;
    for (let pause = POLL_MS; ;) {
      const lack = await probe(url, ready, changed, record);
      if (!lack) break;
      if (lack.isAnswer) pause = Math.min(pause * BACKOFF, LONGEST_POLL_MS);
      await until(() => !!record.exit, Math.min(pause, deadline - now()));
      if (record.exit || now() >= deadline) throw await giveUp(lack.text);
    }

    const service: ServiceProcess = {
      ...{ url, pid, key, record, tree, changed, stopping: false },
      async stop() {
        service.stopping = true;
        record.cutShort ??= !record.exit;
        if (!record.exit) tree.signal('SIGTERM');
        await until(() => !!record.exit, stopTimeoutMs);
        await tree.end();
        await until(() => !!record.exit, STOP_TIMEOUT_MS);
      },
    };
    timeline.beforeEnd.push(() => service.stop());
    return service;
  });
}

/** What is still lacking, or nothing when the server is ready. */
async function probe(
  url: string,
  ready: Readiness,
  changed: Signal,
  record: ProgramRecord,
): Promise<{ text: string; isAnswer: boolean } | undefined> {
  const path = ready.path ?? (ready.until || typeof ready.port === 'number' ? '/' : undefined);
  if (path === undefined) return undefined;
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), PROBE_TIMEOUT_MS);
  const stopWatching = changed.on(() => record.exit && abort.abort());
  try {
    const response = await fetch(new URL(path, url), { signal: abort.signal });
    const text = await response.text();
    // With no path of the test's own, any answer shows that it listens.
    const answered = response.ok || ready.path === undefined;
    // An async function's promise would count as a yes, and a function that returns nothing has not said one.
    if (answered && (!ready.until || (await Promise.resolve(ready.until(parseJson(text) ?? text)))))
      return undefined;
    return {
      text: `GET ${path} last answered ${response.status} ${shorten(text.trim(), 300)}`,
      isAnswer: true,
    };
  } catch (error) {
    const cause = messageOf((error as Error).cause ?? error);
    return { text: `GET ${path} last failed with: ${cause}`, isAnswer: false };
  } finally {
    clearTimeout(timer);
    stopWatching();
  }
}
