import { check, checkOptions, is, rejecting, type Shape, TIME_LIMIT } from '../text/check.js';
import { shorten } from '../text/pattern.js';
import { describeRate, rateOf } from '../text/rate.js';
import { callSite } from '../timeline/call-site.js';
import { isLimit } from '../wait/wait.js';
import type { Scenario } from './scenario.js';
import { runTrial, type TrialRequest, type TrialStage } from './trial.js';
import type { TrialVerdict } from './trial-verdict.js';
import { fixturesOf, type ScenarioFixtures } from './with-scenario.js';

/** What `trials.run` takes. */
export interface TrialOptions {
  /** How often the body runs. */
  count: number;
  /** How many of them must pass; all by default. */
  pass?: number;
  /** How many run at once; by default 3, and 1 on a local model. */
  concurrency?: number;
  /** For each trial; by default the test's own timeout. */
  timeoutMs?: number;
  /** The same as `timeoutMs`. */
  timeout?: number;
}

/** How the trials of one `trials.run` ended. */
export interface TrialCounts {
  passed: number;
  failed: number;
  /** Those in which the harness, the agent's CLI or the vendor failed. They say nothing about the model. */
  errors: number;
}

/** What trials need of the test runner. */
export interface TrialRunner extends Pick<TrialRequest, 'keepOnFailure' | 'timeoutMs' | 'isSkipped'> {
  /** Shows a trial as a step. */
  show(title: string, run: (stage: TrialStage) => Promise<TrialVerdict>): Promise<TrialVerdict>;
  /** Gives the test this much more time; 0 for no limit. */
  needTime(ms: number): void;
  /** Puts a line from `describeTrials` on the report. */
  annotate(summary: string): void;
}

/** Some trials of one body. */
interface Series extends Pick<TrialOptions, 'count' | 'concurrency' | 'timeoutMs'> {
  /** Starts the name of each. Trials of one label are numbered through the whole test. */
  label: string;
  /** In place of the test's own. */
  recording?: TrialRequest['recording'];
  onVerdict?: (verdict: TrialVerdict) => void;
}

const MOST_TRIALS = 1000;
const CONCURRENCY = 3;

const TRIAL_OPTIONS: Shape<TrialOptions> = {
  count: is.whole(1, MOST_TRIALS),
  pass: is.whole(0),
  concurrency: is.whole(1),
  ...TIME_LIMIT,
};

/** A local server makes requests wait their turn, which would count against each trial's time. */
function concurrencyFor({ plan: { access } }: Scenario): number {
  return access.kind === 'live' && access.targets.some(({ server }) => server) ? 1 : CONCURRENCY;
}

function countsOf(verdicts: TrialVerdict[]): TrialCounts {
  const count = (wanted: string): number => verdicts.filter(({ status }) => status === wanted).length;
  return { passed: count('passed'), failed: count('failed'), errors: count('error') };
}

/** `8 passed, 2 failed, 0 errors: 80% (49–94%)`. The matrix reads the counts back. */
export function describeTrials({ passed, failed, errors }: TrialCounts): string {
  const rate = describeRate(rateOf(passed, passed + failed));
  return `${passed} passed, ${failed} failed, ${errors} error${errors === 1 ? '' : 's'}: ${rate}`;
}

/** One paragraph for each different reason, with the trials that had it. */
function describeReasons(verdicts: TrialVerdict[], wanted: TrialVerdict['status']): string[] {
  const numbers = new Map<string, number[]>();
  for (const [index, { status, reason }] of verdicts.entries())
    if (status === wanted) numbers.set(reason, [...(numbers.get(reason) ?? []), index + 1]);
  return [...numbers].slice(0, 3).map(([reason, list]) => {
    const heading = `${wanted === 'error' ? 'Error' : 'Miss'} in trial ${shorten(list.join(', '), 60)}:`;
    return `${heading}\n${shorten(reason, 2000)}`.replaceAll('\n', '\n  ');
  });
}

/** Runs one body many times, for what a model does only most of the time. */
export class Trials {
  readonly #parent: Scenario;
  readonly #runner: TrialRunner;
  readonly #numbered = new Map<string, number>();

  /** @internal */
  constructor(parent: Scenario, runner: TrialRunner) {
    this.#parent = parent;
    this.#runner = runner;
  }

  /**
   * Runs `body` `count` times, each time with its own workspace, home, model and recording. A trial misses when its
   * body throws, or returns `false`, `null`, 0 or an empty string. It rejects when fewer than `pass` have passed.
   */
  run(options: TrialOptions, body: (fixtures: ScenarioFixtures) => unknown): Promise<TrialCounts> {
    return rejecting(() => {
      const { timeline } = this.#parent;
      const site = callSite();
      check('The first argument of trials.run()', options, is.object);
      check('The option count of trials.run()', options.count, TRIAL_OPTIONS.count);
      checkOptions('trials.run()', options, { ...TRIAL_OPTIONS, pass: is.whole(0, options.count) }, timeline);
      check('The body of trials.run()', body, is.function);
      const { count, pass = count, concurrency, timeout, timeoutMs = timeout } = options;
      if (pass === 0) timeline.addDoubt('With pass: 0, trials.run() passes whatever the model does.');

      const action = { title: `Run ${count} trials`, method: 'trials.run', args: [options], site };
      return timeline.act(action, async () => {
        const verdicts = await this.series({ label: 'trial', count, concurrency, timeoutMs }, (scenario) =>
          body(fixturesOf(scenario)),
        );
        const counts = countsOf(verdicts);
        const summary = describeTrials(counts);
        const errors = describeReasons(verdicts, 'error');
        this.#runner.annotate(summary);
        if (counts.passed < pass || counts.errors === count) {
          const isOpen = counts.passed + counts.errors >= pass;
          const headline = `trials.run() needs ${pass} of ${count} to pass, and got ${summary}.`;
          const note = isOpen ? ' The errors leave it open whether the model would have reached that.' : '';
          throw new Error([headline + note, ...errors, ...describeReasons(verdicts, 'failed')].join('\n\n'));
        }
        const doubt = `${counts.errors} of ${count} trials ended in an error, and count neither way.`;
        if (counts.errors > 0) timeline.addDoubt([doubt, ...errors].join('\n'), { site });
        return counts;
      });
    });
  }

  /** The verdicts in the order of the trials. Past the test's budget no more start, and it rejects. @internal */
  async series(
    {
      label,
      count,
      concurrency = concurrencyFor(this.#parent),
      timeoutMs = this.#runner.timeoutMs,
      recording,
      onVerdict,
    }: Series,
    body: (scenario: Scenario, index: number) => unknown,
  ): Promise<TrialVerdict[]> {
    const [parent, runner] = [this.#parent, this.#runner];
    const before = this.#numbered.get(label) ?? 0;
    this.#numbered.set(label, before + count);
    runner.needTime(isLimit(timeoutMs) ? timeoutMs * Math.ceil(count / concurrency) : 0);

    const verdicts: TrialVerdict[] = [];
    let [started, isOver] = [0, false];
    const work = async (): Promise<void> => {
      while (started < count && !isOver && !parent.timeline.ended) {
        const index = started++;
        const request = { ...runner, name: `${label}-${before + index + 1}`, timeoutMs, recording };
        try {
          const verdict = await runner.show(`${label} ${before + index + 1}`, (stage) =>
            runTrial(parent, { ...request, ...stage }, (scenario) => body(scenario, index)),
          );
          verdicts[index] = verdict;
          onVerdict?.(verdict);
          if (parent.overrun) throw new Error(parent.overrun);
        } catch (error) {
          isOver = true;
          throw error;
        }
      }
    };
    const workers = await Promise.allSettled(Array.from({ length: Math.min(count, concurrency) }, work));
    for (const worker of workers) if (worker.status === 'rejected') throw worker.reason;
    return verdicts;
  }
}
