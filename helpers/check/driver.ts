// Plays the model for one prompt at a time, and notes what comes of each of its calls.
import type { Agent } from '../agent/agent.js';
import type { Model } from '../model/model.js';
import type { ComputedTurn } from '../model/script/turn.js';
import { adviceFor } from '../model/tools/faults.js';
import { hasFailed } from '../model/tools/kind.js';
import { tool } from '../model/tools/tool.js';
import type { ModelRequest } from '../protocols/conversation.js';
import { messageOf } from '../text/json.js';
import type { HookRun } from '../timeline/hook-run.js';
import { waitUntil } from '../wait/wait.js';
import type { ProbeResult } from './observation.js';
import type { Plan, Probe } from './probes/probe.js';

/** A probe's result, with the runs of hooks as they were watched. */
export type Step = Omit<ProbeResult, 'hookRuns'> & { runs: HookRun[]; news: string };

/** What has come of one prompt. The first step is the prompt's own. */
export interface Played {
  steps: [Step, ...Step[]];
  first?: ModelRequest;
  /** The probes that it never came to. */
  left: Probe[];
}

/** The model refuses this prompt, as a vendor's API may. */
export const REFUSED_PROMPT = 'Check what comes of an error.';
const LAST_WORD = 'All is checked.';
/** A hook that asks the model takes this as a yes. */
const ASIDE = '{"ok":true}';
/** A stop hook that has forced this many turns is taken never to let go. */
export const MOST_FORCED_TURNS = 4;
/** How long the CLI may show no sign of life, unless a hook that is running has declared a longer limit. */
const PATIENCE_MS = 60_000;
/** A hook that misses such a timeout only now and then has not hung. */
export const SHORT_TIMEOUT_MS = 10_000;
const LONGEST_PATIENCE_MS = 300_000;

export const isLooping = ({ forcedTurns = 0 }: Pick<Step, 'forcedTurns'>): boolean =>
  forcedTurns >= MOST_FORCED_TURNS;

interface DriverParts {
  agent: Agent;
  model: Model;
  projectDir: string;
  /** Has the next call stopped by a hook of ours, or no longer. */
  hold: (isHeld: boolean) => void;
  /** How long the CLI lets this run go on, where its hook says so. */
  limitOf: (run: HookRun) => number | undefined;
}

interface Playing extends Played {
  plan: Plan;
  /** The call whose result is awaited. */
  open?: { probe: Probe; step: Step };
  signOfLife: number;
}

export class Driver {
  readonly #parts: DriverParts;
  readonly #taken = new Set<HookRun>();
  readonly #systemLines = new Set<string>();
  #playing: Playing | undefined;

  constructor(parts: DriverParts) {
    this.#parts = parts;
    const { model } = parts;
    model
      .when({ user: REFUSED_PROMPT }, { optional: true })
      .fail({ status: 400, message: 'refused on purpose' });
    // With a count of tokens, a CLI would compact a long check by itself.
    model
      .when({}, { optional: true })
      .reply((request) => this.#answer(request), { usage: { input: 0, output: 0 } })
      .forever();
  }

  /** Resolves when `act` does, or when the CLI has hung and is killed. */
  async play(
    head: Pick<Step, 'role' | 'label' | 'about'>,
    act: () => Promise<unknown>,
    plan: Plan = () => [],
  ): Promise<Played> {
    const { agent } = this.#parts;
    const own: Step = { ...head, hadEffect: false, said: '', runs: [], news: '' };
    const playing: Playing = (this.#playing = {
      steps: [own],
      left: [],
      plan,
      signOfLife: performance.now(),
    });
    let isDone = false;
    const done = act()
      .catch((error: unknown) => void (own.said = messageOf(error)))
      .finally(() => (isDone = true));
    const waited = waitUntil({
      holds: () => isDone || this.#isStuck(playing),
      wakeOn: [],
      pollMs: 250,
      timeout: 0,
    });
    await Promise.race([done, waited]);

    const last = playing.open?.step ?? own;
    if (!isDone || playing.open) last.ending = isDone ? 'died' : 'hung';
    if (isLooping(own)) delete last.ending;
    // What the kill does to a hook is not the hook's doing.
    last.runs.push(...this.#newRuns());
    if (!isDone) for (const step of playing.steps) step.runs = step.runs.map((run) => ({ ...run }));
    this.#playing = undefined;
    this.#parts.hold(false);
    if (!isDone) await agent.kill();
    await done;
    return playing;
  }

  #isStuck({ signOfLife, steps: [own] }: Playing): boolean {
    if (isLooping(own)) return true;
    const { agent, model } = this.#parts;
    const lastStart = model.timeline.programs.at(-1)?.startedAt ?? 0;
    const runs = agent.hooks.runs();
    const deadlines = runs.map((run) => {
      const limit = run.isRunning ? Math.min(this.#parts.limitOf(run) ?? 0, LONGEST_PATIENCE_MS) + 5000 : 0;
      return run.startedAt + Math.max(limit, PATIENCE_MS + (run.isRunning ? 0 : run.durationMs));
    });
    return (
      performance.now() >
      deadlines.reduce((latest, one) => Math.max(latest, one), Math.max(signOfLife, lastStart) + PATIENCE_MS)
    );
  }

  #newRuns(): HookRun[] {
    const runs = this.#parts.agent.hooks.runs().filter((run) => !this.#taken.has(run));
    for (const run of runs) this.#taken.add(run);
    return runs;
  }

  /** What has come since the model's last answer. Some CLIs add that to the system text. */
  #newsIn({ messages, system }: ModelRequest): string {
    const since = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1);
    const lines = system.split('\n').filter((line) => !this.#systemLines.has(line));
    for (const line of lines) this.#systemLines.add(line);
    return [
      ...since.flatMap(({ text, toolResults }) => [text, ...toolResults.map((result) => result.text)]),
      ...lines,
    ].join('\n');
  }

  #answer(request: ModelRequest): ComputedTurn {
    const playing = this.#playing;
    if (!playing || request.compaction) return ASIDE;
    playing.signOfLife = performance.now();
    const [own] = playing.steps;
    const step = playing.open?.step ?? own;
    step.news += `\n${this.#newsIn(request)}`;
    step.runs.push(...this.#newRuns());

    const answer = request.messages.findLast(({ role }) => role === 'assistant');
    const verdictTool = request.tools.find((name) => name === 'StructuredOutput');
    if (verdictTool && !answer) return tool.named(verdictTool, { ok: true });
    if (request.tools.length === 0 || request.outputFields.length > 0) return ASIDE;
    if (!playing.first) {
      playing.first = request;
      own.hadEffect = true;
      playing.left = playing.plan(request);
    } else if (playing.open && answer?.toolCalls.length) {
      const { probe } = playing.open;
      this.#close(playing.open, request);
      // A guard may stop a call once, to make the model think. It is blamed only if it stops the next try too.
      if (probe.role === 'harmless' && !step.hadEffect && !probe.isRepeated) {
        step.role = 'provoking';
        playing.left.unshift({ ...probe, isRepeated: true });
      }
    } else {
      if (!playing.open && answer?.text.includes(LAST_WORD)) own.forcedTurns = (own.forcedTurns ?? 0) + 1;
      return playing.open ? ASIDE : LAST_WORD;
    }
    return this.#nextCall(playing, request);
  }

  #close({ probe, step }: NonNullable<Playing['open']>, { messages }: ModelRequest): void {
    const result = messages.findLast(({ toolResults }) => toolResults.length > 0)?.toolResults[0];
    const logged = this.#parts.model.toolLog.all().at(-1);
    step.said = result?.text ?? '';
    step.isError =
      !!logged?.isError || (!!result && hasFailed(probe.kind, result, this.#parts.agent.provider.tools));
    step.lack = adviceFor(step.said, this.#parts.agent.provider.tools?.skillFaults);
    step.hadEffect = probe.hadEffect?.(step.news, step) ?? !step.isError;
    step.tool = { kind: probe.kind, name: logged?.name ?? '' };
  }

  #nextCall(playing: Playing, request: ModelRequest): ComputedTurn {
    const { agent, projectDir, hold } = this.#parts;
    playing.open = undefined;
    for (let probe = playing.left.shift(); probe; probe = playing.left.shift()) {
      const call = probe.call(request);
      let name: string | undefined;
      try {
        name = call?.spell({ provider: agent.provider, projectDir }, request).name;
      } catch {
        // The provider has no such tool.
      }
      if (!call || !name) continue;
      const { role, label, about, kind } = probe;
      const step: Step = {
        role,
        label,
        about,
        tool: { kind, name },
        hadEffect: false,
        said: '',
        runs: [],
        news: '',
      };
      playing.steps.push(step);
      playing.open = { probe, step };
      hold(role === 'held');
      return call.anyway();
    }
    hold(false);
    return LAST_WORD;
  }
}
