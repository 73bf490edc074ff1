import fs from 'node:fs';
import type { Secrets } from '../../text/secrets.js';
import type { ModelRequest } from '../../protocols/conversation.js';
import type { Backend, Exchange } from '../exchange.js';
import { StepComparer } from './compare.js';
import {
  type Conversations,
  type RecordingPlace,
  stepsOf,
  substitute,
  toAnswer,
  writeRecording,
} from './format.js';

export interface RecordingContext extends RecordingPlace {
  /** This machine's and this test's paths, each with the placeholder that is stored for it. */
  places: () => [string, string][];
  injected: RegExp[] | undefined;
}

/** Lets a live model answer, and keeps what it said. */
export class Recorder implements Backend {
  readonly #conversations: Conversations = [];

  constructor(
    private readonly live: Backend,
    private readonly context: RecordingContext,
    private readonly secrets: Secrets,
  ) {}

  async answer(exchange: Exchange, request: ModelRequest): Promise<void> {
    await this.live.answer(exchange, request);
    const { reply } = exchange.call;
    if (!reply) return;
    const steps = stepsOf(request, this.context.injected);
    const comparer = new StepComparer(this.context.ignore);
    const continued = this.#conversations.findLast(
      (earlier) => earlier.length <= steps.length && comparer.agreement(earlier, steps) >= earlier.length,
    );
    const answer = { model: toAnswer(reply) };
    if (continued) continued.push(...steps.slice(continued.length), answer);
    else this.#conversations.push([...steps, answer]);
  }

  /** A failed run leaves the earlier recording as it was. */
  keep(): void {
    const { file, places } = this.context;
    if (this.#conversations.length === 0) return fs.rmSync(file, { force: true });
    writeRecording(file, substitute(this.secrets.maskAll(this.#conversations), places()));
  }
}
