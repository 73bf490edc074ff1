import { check, checkOptions, is, rejecting } from '../text/check.js';
import { exitForTest } from '../timeline/crash.js';
import { describeExit, type Exit } from '../process/exit.js';
import { describeOutput } from '../process/run-error.js';
import type { ProgramRecord } from '../timeline/program-record.js';
import type { Timeline } from '../timeline/timeline.js';
import type { Workspace } from '../launch/workspace.js';
import { type ConnectOptions, connectSse, connectWebSocket } from './connect.js';
import type { EventClient } from './events.js';
import type { ServiceProcess } from './process.js';

/** A running server, as one test sees it. */
export class Service {
  /** Its origin, with no path. */
  readonly url: string;
  readonly pid: number;
  /** Where the server runs. A shared one has a workspace of its own. */
  readonly workspace: Workspace;

  readonly #process: ServiceProcess;
  readonly #record: ProgramRecord;
  readonly #timeline: Timeline;

  /** `record` is the test's own slice of the output. `onDeath` gets the message when the server ends unasked. @internal */
  constructor(
    process: ServiceProcess,
    record: ProgramRecord,
    timeline: Timeline,
    workspace: Workspace,
    onDeath?: (message: string) => void,
  ) {
    this.url = process.url;
    this.pid = process.pid;
    this.workspace = workspace;
    this.#process = process;
    this.#record = record;
    this.#timeline = timeline;

    const stopWatching = process.changed.on(() => {
      const { exit } = process.record;
      if (!exit || timeline.ended) return;
      stopWatching();
      Object.assign(record, { exit, cutShort: process.stopping });
      if (process.stopping) return;
      const output = describeOutput({ stdout: record.stdout.text(), stderr: record.stderr.text() });
      const { message } = timeline.addProblem(
        `The service ${record.name} ${describeExit(exit)}, in the middle of the test.\n\n${output}`.trim(),
      );
      onDeath?.(message);
    });
    timeline.beforeEnd.push(stopWatching);
  }

  /** How it ended; `undefined` while it runs. */
  get exit(): Exit | undefined {
    const { record } = this.#process;
    return record.exit && exitForTest(record, record.exit);
  }

  /** What it has printed during this test: stdout, then stderr. */
  log(): string {
    return this.#record.stdout.text() + this.#record.stderr.text();
  }

  /** Connects a WebSocket client, which buffers from now on and closes with the test. */
  websocket(path: string, options: ConnectOptions = {}): Promise<EventClient> {
    return this.#connect('service.websocket', path, options, connectWebSocket);
  }

  /** Connects to a stream of server-sent events, which is buffered from now on and closes with the test. */
  sse(path: string, options: ConnectOptions = {}): Promise<EventClient> {
    return this.#connect('service.sse', path, options, connectSse);
  }

  /** From now on the server may exit without failing the test. */
  allowExit(): void {
    this.#process.stopping = true;
  }

  /** SIGTERM, a wait, then SIGKILL for the whole tree. After a shared one is stopped, the next test gets a new one. */
  stop(): Promise<void> {
    return this.#timeline.act(
      { title: `Stop ${this.#record.name}`, method: 'service.stop', args: [], program: this.#record },
      () => this.#process.stop(),
    );
  }

  #connect(
    method: string,
    path: string,
    options: ConnectOptions,
    connect: typeof connectSse,
  ): Promise<EventClient> {
    const action = { title: `Connect to ${path}`, method, args: [path, options], program: this.#record };
    return rejecting(() => {
      check(`The path of ${method}()`, path, is.string);
      checkOptions(`${method}()`, options, { headers: is.recordOf(is.string) }, this.#timeline);
      return this.#timeline.act(action, () => connect(new URL(path, this.url), options, this.#timeline));
    });
  }
}
