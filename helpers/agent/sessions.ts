import { type ModelCall, textOf } from '../protocols/conversation.js';
import { isInstaller, type ProgramRecord } from '../timeline/program-record.js';
import type { Timeline } from '../timeline/timeline.js';

/** The starts of one agent's CLI. Told to resume what is not there, most CLIs begin afresh and say nothing. */
export class Sessions {
  readonly #starts: { record: ProgramRecord; cwd: string }[] = [];

  /** On a login the gateway sees no calls, and any start then counts as a session. */
  constructor(
    private readonly timeline: Timeline,
    private readonly seesCalls: boolean,
  ) {}

  /** Whether the CLI has been started, other than to install a plugin. */
  get hasStarted(): boolean {
    return this.#starts.some(({ record }) => !isInstaller(record));
  }

  /** Whether some start has come as far as a session. One that the CLI refused has not, nor has a subcommand. */
  get hasBegun(): boolean {
    return this.#starts.some(({ record }) => {
      const { method = '', exit } = record;
      const isSound = method === 'agent.launch' || !exit || exit.exitCode === 0;
      return (/^agent\.(ask|launch|spawn)$/.test(method) && isSound) || this.#callsOf(record).length > 0;
    });
  }

  /** Throws unless the CLI has had a conversation in this folder. */
  checkResumable(method: string, name: string, cwd: string): void {
    const earlier = this.#startsIn(cwd);
    if (earlier.some((record) => !this.seesCalls || this.#callsOf(record).length > 0)) return;
    throw new Error(
      `${method}() cannot resume: ${name} has no earlier session in ${cwd}. Give it a prompt there first.`,
    );
  }

  /** Notes a start. If it is to resume and its first request has no history, the test fails. */
  add(record: ProgramRecord, cwd: string, resumes: boolean): void {
    const earlier = this.#startsIn(cwd).map((one) => this.#callsOf(one));
    this.#starts.push({ record, cwd });
    // A session that was compacted, cut short or answered with nothing need not hold an answer.
    const last = earlier.findLast((calls) => calls.length > 0)?.at(-1);
    const hasAnswer = !!last?.reply && (textOf(last.reply) !== '' || last.reply.toolCalls.length > 0);
    if (!resumes || !hasAnswer || last.aborted || earlier.flat().some((call) => call.request?.compaction))
      return;
    const stop = this.timeline.changed.on(() => {
      const [first] = this.#callsOf(record);
      if (!first?.request) return;
      stop();
      if (first.request.compaction || first.request.messages.some(({ role }) => role === 'assistant')) return;
      this.timeline.addProblem(
        `${record.name} was told to resume, and began a new session: its first request holds no earlier answer. Did the earlier one end before it was saved?`,
      );
    });
  }

  #startsIn(cwd: string): ProgramRecord[] {
    return this.#starts.filter((start) => start.cwd === cwd).map(({ record }) => record);
  }

  #callsOf({ name }: ProgramRecord): ModelCall[] {
    return this.timeline.calls.filter((call) => call.program === name && call.request && !call.side);
  }
}
