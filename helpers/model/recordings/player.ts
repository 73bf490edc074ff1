import path from 'node:path';
import { messageOf } from '../../text/json.js';
import type { ModelRequest } from '../../protocols/conversation.js';
import type { Backend, Exchange } from '../exchange.js';
import { labelled } from '../match.js';
import { changedIds, StepComparer } from './compare.js';
import {
  type Answer,
  type Conversations,
  readRecording,
  type Step,
  stepsOf,
  substitute,
  toReply,
} from './format.js';
import type { RecordingContext } from './recorder.js';

const answerIn = (step: Step | undefined): Answer | undefined =>
  step && 'model' in step && step.model.usage ? step.model : undefined;

/** Answers from a recording, with its paths and ids turned into those of this run. */
export class Player implements Backend {
  readonly #comparer: StepComparer;
  readonly #played = new Set<Answer>();
  #conversations: Conversations | undefined;
  #drifted = false;

  constructor(private readonly context: RecordingContext) {
    this.#comparer = new StepComparer(context.ignore);
  }

  async answer(exchange: Exchange, request: ModelRequest): Promise<void> {
    try {
      this.#conversations ??= readRecording(this.context.file);
    } catch (error) {
      return exchange.reject('there is no recording to play', this.#withFix(messageOf(error)));
    }
    const places = this.context.places();
    const now = substitute(stepsOf(request, this.context.injected), places);
    const agreement = (recorded: Step[]): number => this.#comparer.agreement(recorded, now);
    const fitting = this.#conversations.flatMap((recorded) => {
      const answer = answerIn(recorded[now.length]);
      return answer && agreement(recorded) === now.length ? { recorded, answer } : [];
    });
    // The same question may have been asked twice, with two answers. A retry gets the last one again.
    const next = fitting.find(({ answer }) => !this.#played.has(answer)) ?? fitting.at(-1);

    if (!next) {
      const nearest = this.#conversations.toSorted((a, b) => agreement(b) - agreement(a))[0] ?? [];
      const at = agreement(nearest);
      this.#drifted = true;
      return exchange.reject(
        'the conversation has drifted from its recording',
        this.#drift(at, this.#comparer.difference(nearest[at], now[at])),
      );
    }
    this.#played.add(next.answer);
    const here = [
      ...places.map(([text, placeholder]): [string, string] => [placeholder, text]),
      ...changedIds(next.recorded, now),
    ];
    await exchange.send(toReply(substitute(next.answer, here)), request);
  }

  /** A subject that stops before its recording does has drifted too. */
  unplayed(): string | undefined {
    if (this.#drifted) return undefined;
    for (const steps of this.#conversations ?? this.#stored()) {
      const at = steps.findIndex(
        (step) => answerIn(step) && 'model' in step && !this.#played.has(step.model),
      );
      if (at === -1) continue;
      const [recorded] = this.#comparer.difference(steps[at - 1], undefined);
      return this.#drift(at - 1, [...(recorded ? [recorded] : []), ['now', 'this was never sent']]);
    }
    return undefined;
  }

  /** A test that makes no model call has no recording. */
  #stored(): Conversations {
    try {
      return readRecording(this.context.file);
    } catch {
      return [];
    }
  }

  #drift(index: number, sides: [string, string][]): string {
    const name = path.relative(process.cwd(), this.context.file);
    return this.#withFix(
      `The conversation has drifted from ${name}, first at step ${index + 1}:\n${labelled(sides)}`,
    );
  }

  #withFix(cause: string): string {
    return `${cause}\nTo record it, run: ${this.context.command}`;
  }
}
