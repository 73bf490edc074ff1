import { Launcher } from '../launch/launcher.js';
import type { Handler } from '../model/gateway.js';
import { processTable } from '../process/process-table.js';
import { Scenario } from './scenario.js';
import { Capture } from '../timeline/capture.js';
import { placesOf } from '../workspace/folders.js';
import { Workspace } from '../launch/workspace.js';
import { type ServiceOptions, type ServiceProcess, startService } from '../service/process.js';
import { Service } from '../service/service.js';

const SLICE_LIMIT = 1_000_000;

interface Running {
  /** Gives the server its workspace and its gateway. */
  home: Scenario;
  process: ServiceProcess;
  /** What answers on that gateway between tests. */
  idle: Handler;
}

/** A server that lives through the tests of a worker, and is lent to one test at a time. */
export class SharedService {
  #running: Running | undefined;

  constructor(private readonly options: ServiceOptions) {}

  /**
   * Starts the server if none is running. Until the test ends, the server's model calls meet the test's script
   * and budget, and its output goes to the test's timeline.
   */
  async lendTo(test: Scenario, onDeath: (message: string) => void): Promise<Service> {
    const { timeline, row, launcher } = test;
    if (this.#running && !isUsable(this.#running.process)) await this.close();
    const title = `Start the shared service ${this.options.name ?? ''}`.trim();
    const { home, process, idle } = (this.#running ??= await timeline.act({ title }, () =>
      this.#start(test),
    ));
    const { folders, gatewayUrl } = home.launcher.context;

    const { name, commandLine } = process.record;
    const [stdout, stderr] = [
      new Capture(SLICE_LIMIT, timeline.secrets),
      new Capture(SLICE_LIMIT, timeline.secrets),
    ];
    const slice = timeline.addProgram({
      name,
      commandLine,
      startedAt: performance.now(),
      stdout,
      stderr,
      shared: true,
    });
    process.record.stdout.copy = stdout;
    process.record.stderr.copy = stderr;

    launcher.context.meter.open(() => undefined, process.key);
    row.script.workIn(folders.projectDir);
    for (const [text, placeholder] of Object.entries(placesOf(folders, gatewayUrl))) {
      row.places[text] = placeholder.replace('<', '<service-');
    }
    home.row.handle = row.handle;
    timeline.beforeEnd.push(() => {
      home.row.handle = idle;
      process.record.stdout.copy = process.record.stderr.copy = undefined;
    });

    const workspace = new Workspace(new Launcher({ ...launcher.context, folders }));
    return new Service(process, slice, timeline, workspace, onDeath);
  }

  async close(): Promise<void> {
    const home = this.#running?.home;
    this.#running = undefined;
    await home?.stop();
    await home?.remove();
  }

  async #start({ launcher, provider, timeline }: Scenario): Promise<Running> {
    const { rootDir, settings, access, skip } = launcher.context;
    const name = `shared-${this.options.name ?? 'service'}`;
    // Between tests nothing may be spent, so the gateway has an empty script then.
    const home = await Scenario.open({
      name,
      rootDir,
      settings,
      provider,
      skip,
      access: access.kind === 'direct' ? access : undefined,
    });
    try {
      return {
        home,
        process: await startService(home.launcher, provider, this.options),
        idle: home.row.handle,
      };
    } catch (error) {
      await home.stop();
      await home.remove();
      if (error instanceof Error) error.message = timeline.secrets.mask(error.message);
      throw error;
    }
  }
}

/** A server that was killed a moment ago is gone before its exit has been reported. */
function isUsable({ record, stopping, pid }: ServiceProcess): boolean {
  return !record.exit && !stopping && processTable.startOf(pid) !== undefined;
}
