import fs from 'node:fs';
import path from 'node:path';
import { CODECS } from '../../protocols/codecs.js';
import type { ModelRequest } from '../../protocols/conversation.js';
import type { RealModel } from '../../providers/connection.js';
import { stringifyExact } from '../../text/exact-json.js';
import { shortHash } from '../../text/hash.js';
import type { Secrets } from '../../text/secrets.js';
import type { ProgramRecord } from '../../timeline/program-record.js';
import type { Timeline } from '../../timeline/timeline.js';
import { sellerOf, type Billing } from '../../tokens/prices.js';
import type { Backend, Exchange } from '../gateway/exchange.js';
import { readContent } from '../gateway/content.js';
import { endsRetries } from '../gateway/fault.js';
import { payloadsOf } from '../gateway/wire.js';
import type { OtherRequest } from '../gateway/other-request.js';
import { traitsOf } from './request-traits.js';
import { best, compare } from './compare.js';
import { readRecording, writeRecording } from './file.js';
import {
  type Answer,
  answerIn,
  HUNG_UP,
  type RecordingPlace,
  type Step,
  stepsOf,
  toAnswer,
  VERSION,
} from './format.js';
import type { Install } from './installs.js';
import { joinPieces } from './join.js';
import { maskStep } from './mask.js';
import { Placeholders, type Places } from '../../workspace/placeholders.js';
import { rewrite } from './rewrite.js';
import { routeRequestOf, type StoredRoute, toStoredRoute } from './routes.js';
import { CurrentRules } from './rules.js';
import { noteFailureToStore, whyUnstorable } from './storable.js';

/** What a recorder and a player know of their test. */
export interface RecordingContext extends RecordingPlace {
  places: () => Places;
  injected: RegExp[] | undefined;
  /** The plugins and skills so far. */
  installed: Install[];
  timeline: Timeline;
}

/** Lets a live model answer, and keeps what it said. */
export class Recorder implements Backend {
  readonly #conversations: Step[][] = [];
  /** The requests that got no whole answer, by what they asked. One that gets it later is taken out. */
  readonly #unanswered = new Map<string, Step[]>();
  readonly #routes: StoredRoute[] = [];
  readonly #rules: CurrentRules;

  constructor(
    private readonly live: Backend,
    private readonly context: RecordingContext,
    private readonly realModel: RealModel,
    private readonly billingOf: (exchange: Exchange) => Billing,
  ) {
    this.#rules = new CurrentRules(context.ignore);
  }

  async answer(exchange: Exchange, request: ModelRequest): Promise<void> {
    if (this.#refusesToPay(exchange)) return;
    await this.live.answer(exchange, request);
    const { reply, program, status, hasIssuedKey } = exchange.call;
    if (!hasIssuedKey) return;
    const { injected, places, timeline } = this.context;
    const { hide } = new Placeholders(places());
    const steps = stepsOf(request, injected);
    const asked = traitsOf(request, program, (text) => this.#rules.stable(hide(timeline.secrets.mask(text))));
    const key = shortHash(stringifyExact([asked, steps]), 32);

    if (!reply || !exchange.wire) {
      const failure =
        status < 300 ? 'the answer broke off, or was none' : `the provider answered with ${status}`;
      const missing = exchange.hungUp.aborted ? HUNG_UP : failure;
      return void this.#unanswered.set(key, [...steps, { model: { missing, asked } }]);
    }
    this.#unanswered.delete(key);
    const { protocol, stream } = request;
    const wire = { protocol, stream, ...joinPieces(exchange.wire, exchange.codec) };
    const billing = this.billingOf(exchange);
    const [model, seller] = [billing.model, sellerOf(billing)];
    const priced = seller || model !== request.model ? { model, seller } : undefined;
    this.#add(this.#conversations, steps, { ...toAnswer(reply), asked, priced, wire });
  }

  async serve(exchange: Exchange, request: OtherRequest): Promise<void> {
    if (this.#refusesToPay(exchange)) return;
    await this.live.serve(exchange, request);
    const { status, responseHeaders, responseBody, reply, hasIssuedKey } = exchange.call;
    const type = responseHeaders['content-type'];
    // A refusal such as a 404 is an answer too.
    const isFinal = endsRetries(status);
    const content = isFinal ? readContent(Buffer.from(responseBody), type) : exchange.received;
    if (!hasIssuedKey || !content) return;
    const { places, timeline } = this.context;
    const { hide } = new Placeholders(places());
    const known = routeRequestOf(exchange, request, (text) => hide(timeline.secrets.mask(text)), this.#rules);
    this.#routes.push({ ...known, status, type, usage: reply?.usage, wire: content });
  }

  /** A run that may have stopped short leaves the earlier recording as it was. */
  keep(): void {
    const { file, places, installed, timeline, take } = this.context;
    const cause = this.#whyIncomplete();
    if (cause && fs.existsSync(file)) {
      const name = path.relative(process.cwd(), file);
      const doubt = `The recording ${name} was left as it was, since ${cause}. If that is meant, delete the file.`;
      return timeline.addDoubt(doubt, {});
    }
    if (this.#conversations.length + this.#routes.length === 0) return;

    const all = this.#conversations.map((steps) => [...steps]);
    for (const steps of this.#unanswered.values())
      this.#add(all, steps.slice(0, -1), answerIn(steps.at(-1)) ?? {});
    const { hide } = new Placeholders(places());
    const conversations = all.map((steps) => steps.map((step) => toStored(step, timeline.secrets, hide)));
    const stored = this.#routes.map((route) => toStoredRoute(route, timeline.secrets, hide));
    const routes = stored.length > 0 ? stored : undefined;
    const head = timeline.secrets.maskAll({
      choice: this.realModel,
      installed: installed.map(({ name, fingerprint }) => ({ name, fingerprint })),
    });
    try {
      writeRecording(file, { version: VERSION, ...head, conversations, routes, take });
    } catch (error) {
      noteFailureToStore(file, error);
      throw error;
    }
  }

  #refusesToPay(exchange: Exchange): boolean {
    const obstacle = whyUnstorable(this.context.file);
    if (obstacle) exchange.reject('the recording cannot be stored', obstacle);
    return !!obstacle;
  }

  #whyIncomplete(): string | undefined {
    const crashed = this.context.timeline.programs.find(
      (program) => program.crash === 'unnoticed' || this.#brokeOff(program),
    );
    if (crashed) return `${crashed.name} crashed`;
    if (this.#conversations.length > 0) return undefined;
    const needsNone = this.#routes.some(({ status }) => status < 300) && this.#earlierSteps() === 0;
    return needsNone ? undefined : 'the model gave no answer';
  }

  /** It failed in the middle of its work, and sooner than before. A limit on turns ends each run alike. */
  #brokeOff({ name, exit, cutShort }: ProgramRecord): boolean {
    if (!exit?.exitCode || cutShort) return false;
    const last = this.context.timeline.calls.findLast(({ program, side }) => program === name && !side);
    if (!last?.reply?.toolCalls.length) return false;
    return this.#earlierSteps() > this.#conversations.flat().length;
  }

  #earlierSteps(): number {
    try {
      return readRecording(this.context.file).conversations.flat().length;
    } catch {
      // There is nothing to lose.
      return 0;
    }
  }

  /** Goes on with the conversation that these steps continue, or starts one. */
  #add(conversations: Step[][], steps: Step[], answer: Answer): void {
    const fitting = conversations
      .filter((earlier) => earlier.length <= steps.length && !answerIn(earlier.at(-1))?.missing)
      .map((earlier) => ({ earlier, ...compare(earlier, steps.slice(0, earlier.length), this.#rules) }))
      .filter(({ earlier, agreed }) => agreed === earlier.length);
    const continued = best(fitting, ({ earlier, sameAnswers, sameTexts }) => [
      sameAnswers,
      sameTexts,
      Number(answerIn(earlier.at(-1))?.asked?.by === answer.asked?.by),
    ]).at(-1)?.earlier;
    if (continued) continued.push(...steps.slice(continued.length), { model: answer });
    else conversations.push([...steps, { model: answer }]);
  }
}

/** What a reader sees of an answer is read from its stored wire, so that the two agree. */
function toStored(step: Step, secrets: Secrets, hide: (text: string) => string): Step {
  const stored = rewrite(maskStep(step, secrets), hide);
  const { wire, usage, priced } = answerIn(stored) ?? {};
  // `asked` was made with its placeholders, and must not get them twice.
  const asked = secrets.maskAll(answerIn(step)?.asked);
  if (!wire || !usage) return asked ? { model: { ...answerIn(stored), asked } } : stored;
  const reply = CODECS[wire.protocol].decode(payloadsOf(wire));
  return { model: { ...toAnswer({ ...reply, usage }), asked, priced, wire } };
}
