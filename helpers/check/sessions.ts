// The conversations of a check. One is kept open for as long as it can take the next prompt.
import { stripAnsi } from '../libraries/lazy.js';
import type { Agent } from '../agent/agent.js';
import { runnerOf } from '../agent/runner.js';
import { headless } from '../providers/plugin-talk.js';
import type { Conversation, Listing, Purpose } from '../providers/plugins.js';
import { waitUntil } from '../wait/wait.js';
import { type Driver, isLooping, type Played, type Step } from './driver.js';
import type { Plan } from './probes/probe.js';

export const PROMPT = 'Check the installed plugin.';
/** A conversation takes this many skills or commands, since each request repeats all before it. */
export const MOST_IN_A_SESSION = 30;
/** How long the end of a session waits for hooks that run beside it. */
export const ASYNC_HOOKS_MS = 5000;

interface Open {
  purpose: Purpose;
  logDir: string;
  conversation: Conversation;
  prompts: Step[];
}

export class Sessions {
  /** All that has been played. */
  readonly steps: Step[] = [];
  /** Gets what the CLI has said, whenever a conversation ends. */
  hear: (listing: Listing) => void = () => undefined;
  #open: Open | undefined;

  constructor(
    private readonly agent: Agent,
    private readonly driver: Driver,
  ) {}

  /** The open conversation, if there is one. */
  get conversation(): Conversation | undefined {
    return this.#open?.conversation;
  }

  /** `instead` is a command to give in the place of the prompt, where that saves a start. */
  async send(
    purpose: Purpose,
    head: Pick<Step, 'role' | 'label' | 'about'>,
    plan?: Plan,
    instead?: string,
  ): Promise<Played> {
    const open = this.#open;
    const fits =
      open?.purpose === purpose ||
      (purpose === 'commands' && open?.conversation.takesCommands && !open.conversation.startsEachTime);
    if (!fits || (open?.prompts.length ?? 0) > MOST_IN_A_SESSION) await this.end();
    const played = await this.play(
      head,
      async () => {
        this.#open ??= await this.#start(purpose);
        const { conversation } = this.#open;
        await conversation.send(
          (conversation.startsEachTime && conversation.takesCommands && instead) || head.label,
        );
      },
      plan,
    );
    const [own] = played.steps;
    own.said ||= stripAnsi(this.conversation?.lastWords?.() ?? '').trim();
    this.#open?.prompts.push(own);
    const isOver = played.steps.some(({ ending }) => ending) || isLooping(own);
    if (isOver) await this.end();
    return played;
  }

  /** Anything else that the CLI is to do, under the same watch. */
  async play(...given: Parameters<Driver['play']>): Promise<Played> {
    const played = await this.driver.play(...given);
    this.steps.push(...played.steps);
    return played;
  }

  async end(): Promise<void> {
    const open = this.#open;
    if (!open) return;
    this.#open = undefined;
    const { agent } = this;
    const isQuiet = (): boolean => agent.hooks.runs().every(({ isRunning }) => !isRunning);
    await waitUntil({ holds: isQuiet, wakeOn: [], pollMs: 50, timeout: ASYNC_HOOKS_MS });
    await this.play({ role: 'event', label: 'the end of a session' }, async () => {
      const outputs = await open.conversation.end();
      for (const output of outputs) this.hear(agent.provider.plugins?.readRun?.(output, open.logDir) ?? {});
      // A CLI that has sent nothing may have said why only as it exited.
      for (const step of open.prompts)
        if (!step.hadEffect) step.said ||= stripAnsi(outputs.at(-1)?.stderr ?? '').trim();
    });
  }

  async #start(purpose: Purpose): Promise<Open> {
    const { agent } = this;
    const cli = runnerOf(agent, purpose === 'asking' ? 'default' : 'allow');
    const conversation = (await agent.provider.plugins?.converse?.(cli, purpose)) ?? headless(cli);
    return { purpose, logDir: cli.logDir, conversation, prompts: [] };
  }
}
