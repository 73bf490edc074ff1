import { isDeepStrictEqual } from 'node:util';
import type { Access } from '../model/access.js';
import { processTable } from '../process/process-table.js';
import { checkServiceOptions, type ServiceOptions } from '../service/options.js';
import type { ServiceProcess } from '../service/process.js';
import { Service } from '../service/service.js';
import { withoutUndefined } from '../text/json.js';
import { Capture } from '../timeline/capture.js';
import { endScenario } from './ending.js';
import { Scenario, type ScenarioOptions } from './scenario.js';

const SLICE_LIMIT = 1_000_000;

interface Running {
  /** Gives the server its workspace and its gateway. */
  host: Scenario;
  process: ServiceProcess;
}

interface Lending extends Pick<ScenarioOptions, 'rootDir' | 'skip' | 'expectTimeout'> {
  /** Gets the message when the server ends unasked. */
  onDeath: (message: string) => void;
}

/** A server that lives through the tests of a worker, and is lent to one test at a time. */
export class SharedService {
  #running: Running | undefined;

  constructor(private readonly options: ServiceOptions) {}

  /**
   * Starts the server if none is running. Until the test ends, the server's model calls meet the test's script
   * and budget, and its output goes to the test's timeline.
   */
  async lendTo(test: Scenario, { onDeath, ...place }: Lending): Promise<Service> {
    const { timeline } = test;
    checkServiceOptions(this.options, timeline);
    if (this.#running && !fits(this.#running, test)) await this.close();
    const title = `Start the shared service ${this.options.name ?? ''}`.trim();
    const action = { title, method: 'services.start', args: [this.options] };
    const { host, process } = (this.#running ??= await timeline.act(action, () => this.#start(test, place)));

    await test.confinement.network?.admit(Number(new URL(process.url).port));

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
    timeline.beforeEnd.push(() => (process.record.stdout.copy = process.record.stderr.copy = undefined));
    return new Service(process, slice, timeline, test.home.borrow(host.home, process.key), onDeath);
  }

  async close(): Promise<void> {
    const host = this.#running?.host;
    this.#running = undefined;
    if (!host) return;
    // What the server asked for between tests belongs to no test.
    const { problems } = await endScenario(host, { status: 'skipped' });
    if (problems.length > 0) throw new Error(problems.join('\n\n'));
  }

  async #start(test: Scenario, place: Omit<Lending, 'onDeath'>): Promise<Running> {
    const name = `shared-${this.options.name ?? 'service'}`;
    // Between tests nothing may be spent through the gateway, so it has an empty script then.
    const { provider, confinement } = test;
    const host = await Scenario.open({
      ...place,
      name,
      provider,
      access: hostAccess(test),
      limits: confinement.limits,
    });
    try {
      return { host, process: await host.home.serve(this.options) };
    } catch (error) {
      await endScenario(host, { status: 'skipped' });
      if (error instanceof Error) error.message = test.timeline.secrets.mask(error.message);
      throw error;
    }
  }
}

function hostAccess({ home }: Scenario): Access {
  const { access, realModel } = home.lane;
  return access.kind === 'direct'
    ? access
    : { kind: 'script', realModel: withoutUndefined({ ...realModel }) };
}

/** A server has its login, its model and its limits from its start, so a test with others needs a new one. */
function fits({ host, process: { record, stopping, pid } }: Running, test: Scenario): boolean {
  // A server that was killed a moment ago is gone before its exit has been reported.
  const isAlive = !record.exit && !stopping && processTable.startOf(pid) !== undefined;
  const [had, wanted] = [host, test].map((scenario) => [hostAccess(scenario), scenario.confinement.limits]);
  return isAlive && isDeepStrictEqual(had, wanted);
}
