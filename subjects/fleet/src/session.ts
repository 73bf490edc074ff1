import { randomUUID } from 'node:crypto';
import path from 'node:path';
import manifest from '../package.json' with { type: 'json' };
import { activeCrew } from './commands/crew.js';
import { type Config, loadConfig } from './config.js';
import { fleetHome, save } from './files.js';
import { decide, type Decision, type Posture, postureOf, type Wish } from './permissions.js';
import type { Runtime } from './runtime/runtime.js';

export const VERSION = manifest.version;
export const PROVIDERS = ['claude', 'copilot'] as const;
export const EFFORTS = ['low', 'medium', 'high'] as const;

export interface Flags {
  provider: (typeof PROVIDERS)[number];
  prompt?: string;
  unattended?: boolean;
  yolo?: boolean;
  acknowledgeAllSec?: boolean;
  coordinator: boolean;
  name: string;
  effort?: (typeof EFFORTS)[number];
  model?: string;
  maxWorkers: number;
}

/** An SDK is loaded only when a model is needed, which keeps local commands quick. */
const RUNTIMES: Record<Flags['provider'], () => Promise<Runtime>> = {
  claude: async () => (await import('./runtime/claude.js')).startClaude(),
  copilot: async () => (await import('./runtime/copilot.js')).startCopilot(),
};

/** One run of the CLI: its settings, its model and what it has spent. */
export class Session {
  readonly config: Config = loadConfig();
  readonly posture: Posture;
  readonly usage = { inputTokens: 0, outputTokens: 0 };
  /** Aborted by Ctrl+C. */
  work = new AbortController();
  /** Set by the interactive prompt. */
  confirm: (question: string) => Promise<boolean> = () => Promise.resolve(false);

  readonly #id = randomUUID();
  #runtime: Promise<Runtime> | undefined;

  constructor(readonly flags: Flags) {
    this.posture = postureOf(flags, this.config);
  }

  /** Goes on with the person's conversation, and streams the answer. */
  async chat(prompt: string): Promise<void> {
    await this.#ask(prompt, undefined, (text) => process.stdout.write(text));
    console.log();
  }

  /** Asks for a document in a conversation of its own. The model may write nowhere but in `folder`. */
  async draft(prompt: string, folder: string): Promise<string> {
    const text = await this.#ask(
      `${prompt}\n\nReply with the document itself, in Markdown, and nothing else.`,
      folder,
    );
    if (!text.trim()) throw new Error('The model gave an empty answer.');
    return `${text.trim()}\n`;
  }

  async close(): Promise<void> {
    await (await this.#runtime?.catch(() => undefined))?.stop();
    const { name, provider } = this.flags;
    save(
      path.join(fleetHome, 'sessions', `${this.#id}.json`),
      JSON.stringify({ name, provider, usage: this.usage }),
    );
    const usageFile = process.env['E2E_USAGE_FILE'];
    if (usageFile) save(usageFile, JSON.stringify(this.usage));
  }

  async #ask(prompt: string, folder: string | undefined, onText?: (text: string) => void): Promise<string> {
    const runtime = await (this.#runtime ??= RUNTIMES[this.flags.provider]());
    const crew = activeCrew();
    const role = this.flags.coordinator
      ? 'You coordinate a fleet of coding agents.'
      : 'You are a coding agent.';
    return runtime.ask({
      prompt,
      system: [role, crew?.instructions].filter(Boolean).join('\n\n'),
      continues: folder === undefined,
      model: this.flags.model,
      effort: this.flags.effort,
      mcpServers: { ...this.config.mcpServers, ...crew?.mcpServers },
      signal: this.work.signal,
      permit: (wish) => this.#permit(wish, folder),
      onText: onText ?? (() => undefined),
      onUsage: (input, output) => {
        this.usage.inputTokens += input;
        this.usage.outputTokens += output;
      },
    });
  }

  async #permit(wish: Wish, folder: string | undefined): Promise<Decision> {
    const shown = `${wish.kind} ${wish.target.replace(process.cwd() + path.sep, '')}`;
    let decision = decide(wish, this.posture, folder);
    if (decision === 'ask') {
      const yes = await this.confirm(`Allow ${shown}? [y/N] `);
      decision = yes ? { allowed: true } : { allowed: false, reason: 'the user said no' };
    }
    if (!decision.allowed) console.error(`Refused ${shown}: ${decision.reason}.`);
    return decision;
  }
}
