import { randomBytes, randomInt } from 'node:crypto';
import {
  type AgentSession,
  createAgentSession,
  DefaultResourceLoader,
  type ExtensionContext,
} from '@mariozechner/pi-coding-agent';
import { getAgentDir, SessionManager } from '@mariozechner/pi-coding-agent';
import type { AgentType } from './agents.js';
import { append, debug } from './log.js';

const NAMES = ['alder', 'birch', 'cedar', 'hazel', 'larch', 'maple', 'rowan'];
const WRAP_UP = 'You have reached your step limit. Call no more tools, and report what you have.';

/** A sub-agent: a pi session of its own in this process, with a transcript. */
export class Minion {
  readonly id = randomBytes(4).toString('hex');
  readonly name = NAMES[randomInt(NAMES.length)] ?? 'minion';
  status: 'running' | 'completed' | 'aborted' | 'failed' = 'running';
  turns = 0;
  /** Its last words, or why it stopped. */
  result = '';
  readonly done: Promise<void>;
  #toldToFinish = false;

  /** It gets the parent's model and tools. It gets no extensions, so it cannot spawn in turn. */
  static async start(
    task: string,
    type: AgentType,
    tools: string[],
    parent: ExtensionContext,
  ): Promise<Minion> {
    const { cwd, model, modelRegistry } = parent;
    const resourceLoader = new DefaultResourceLoader({
      cwd,
      agentDir: getAgentDir(),
      noExtensions: true,
      noContextFiles: true,
      appendSystemPrompt: [type.instructions],
    });
    await resourceLoader.reload();
    const sessionManager = SessionManager.inMemory();
    const { session } = await createAgentSession({
      cwd,
      model,
      modelRegistry,
      tools,
      resourceLoader,
      sessionManager,
    });
    return new Minion(task, type, session);
  }

  private constructor(
    readonly task: string,
    readonly type: AgentType,
    private readonly session: AgentSession,
  ) {
    this.#note(`=== Minion: ${this.name} (${this.id}) ===\nAgent: ${type.name}\nTask: ${task}`);
    debug('INFO', 'spawn', 'started', { id: this.id, name: this.name, agent: type.name });
    this.#follow();
    this.done = this.#work();
  }

  get header(): string {
    return `Minion ${this.name} (${this.id}) ${this.status}`;
  }

  async steer(message: string): Promise<void> {
    this.#note(`[steer] ${message}`);
    await this.session.steer(message);
  }

  abort(reason: string): void {
    if (this.status !== 'running') return;
    this.status = 'aborted';
    this.result = reason;
    debug('WARN', 'spawn', 'aborted', { id: this.id, reason });
    void this.session.abort();
  }

  async #work(): Promise<void> {
    const { timeout } = this.type;
    const timer = timeout && setTimeout(() => this.abort(`It timed out after ${timeout} ms.`), timeout);
    const error = await this.session.prompt(this.task).then(
      () => this.session.agent.state.errorMessage,
      (thrown: Error) => thrown.message,
    );
    clearTimeout(timer);
    if (this.status === 'running') {
      this.status = error ? 'failed' : 'completed';
      this.result = error ?? this.session.getLastAssistantText() ?? '';
    }
    const ending = { completed: `Completed (${this.turns} turns)`, aborted: 'Aborted', failed: 'Failed' }[
      this.status
    ];
    this.#note(`${this.result}\n=== ${ending} ===`);
    debug('INFO', 'spawn', this.status, { id: this.id, turns: this.turns });
    this.session.dispose();
  }

  /** At the step limit it is told to finish, and it has one more turn to do so. */
  #follow(): void {
    const { steps = Infinity } = this.type;
    this.session.agent.subscribe(async (event) => {
      if (this.status !== 'running') return;
      if (event.type === 'turn_start') this.#note(`--- turn ${++this.turns} ---`);
      if (event.type === 'tool_execution_start')
        this.#note(`[tool:start] ${event.toolName} ${JSON.stringify(event.args)}`);
      if (event.type === 'tool_execution_end')
        this.#note(`[tool:end] ${event.toolName}${event.isError ? ' failed' : ''}`);
      if (event.type !== 'turn_end' || event.toolResults.length === 0 || this.turns < steps) return;
      if (this.#toldToFinish) return this.abort(`It went on past its limit of ${steps} steps.`);
      this.#toldToFinish = true;
      this.#note('=== Step limit reached ===');
      await this.session.steer(WRAP_UP);
    });
  }

  #note(line: string): void {
    append(`minions/${this.id}-${this.name}.log`, line);
  }
}
