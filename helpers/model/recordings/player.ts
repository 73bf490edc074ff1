import fs from 'node:fs';
import path from 'node:path';
import type { ModelRequest } from '../../protocols/conversation.js';
import { messageOf } from '../../text/json.js';
import type { Backend, Exchange } from '../gateway/exchange.js';
import { writeContent } from '../gateway/content.js';
import { writeWire } from '../gateway/wire.js';
import { labelled } from '../script/match.js';
import { type OtherRequest, turnAwayUnknown } from '../gateway/other-request.js';
import { traitsOf, likeness } from './request-traits.js';
import { best, compare, showStep } from './compare.js';
import { readRecording } from './file.js';
import { type Answer, answerIn, HUNG_UP, type Recording, type Step, stepsOf, toReply } from './format.js';
import { staleness } from './installs.js';
import { Placeholders } from '../../workspace/placeholders.js';
import type { RecordingContext } from './recorder.js';
import { rewrite } from './rewrite.js';
import { PlayedRoutes, routeRequestOf, showRoute } from './routes.js';
import { CurrentRules, type Ids, type Rules } from './rules.js';
import { version1Rules } from './version-1.js';

/** Answers from a recording, with its paths and ids turned into those of this run. */
export class Player implements Backend {
  /** Each played answer with the program that got it. */
  readonly #played = new Map<Answer, string | undefined>();
  /** The long ids that have changed. One conversation may hand them to the next, as to a sub-agent. */
  readonly #ids: Ids = new Map();
  readonly #routes = new PlayedRoutes();
  #loaded: (Recording & { rules: Rules }) | undefined;
  #hasFailed = false;

  constructor(private readonly context: RecordingContext) {}

  /** What a backend plays. `undefined` for any but a player, and for a damaged file, which a request then names. */
  static recordingOf(backend: Backend): Recording | undefined {
    try {
      return backend instanceof Player ? backend.#load() : undefined;
    } catch {
      return undefined;
    }
  }

  async answer(exchange: Exchange, request: ModelRequest): Promise<void> {
    const reject = (message: string, cause: string): void => this.#reject(exchange, message, cause);
    const recording = this.#playable(exchange);
    if (!recording) return;

    const { version, conversations, rules } = recording;
    const places = this.context.places();
    // Version 1 knew nothing of what a request refers to.
    const read =
      version > 1
        ? request
        : { ...request, ...exchange.codec.parse(request.body, new URL(exchange.call.url)) };
    const now = rules.hide(stepsOf(read, this.context.injected, version), places);
    const known = version > 1 ? this.#ids : undefined;
    const compared = conversations.map((steps) => ({ steps, ...compare(steps, now, rules, known) }));
    const fitting = compared.flatMap((one) => {
      const answer = answerIn(one.steps[now.length]);
      return one.agreed === now.length && (answer?.usage ?? answer?.missing) ? { ...one, answer } : [];
    });

    const { program } = exchange.call;
    const steady = (text: string): string => rules.stable(new Placeholders(places).hide(text));
    const traits = fitting.length > 1 && version > 1 ? traitsOf(request, program, steady) : undefined;
    const closest = best(fitting, ({ answer, sameAnswers, sameTexts }) =>
      traits
        ? [
            // After an error, a client may have asked again in another way, as with another model.
            Number(!answer.missing || answer.missing === HUNG_UP),
            likeness(answer.asked, traits),
            sameAnswers,
            Number(!this.#played.has(answer)),
            sameTexts,
            Number(answer.asked?.by === program),
          ]
        : [],
    );
    // The same question may have been asked twice, with two answers. A retry gets the last one again.
    const next = closest.find(({ answer }) => !this.#played.has(answer)) ?? closest.at(-1);

    if (!next) {
      const [nearest] = best(compared, ({ agreed }) => [agreed]);
      const { steps = [], agreed = 0, partAt = [0, 0] } = nearest ?? {};
      const sides: [string, string][] = [
        ['recorded', showStep(steps[agreed], rules, partAt[0])],
        ['now', now[agreed] ? showStep(now[agreed], rules, partAt[1]) : 'a request for an answer'],
      ];
      return reject('the conversation has drifted from its recording', this.#drift(agreed, sides));
    }
    this.#played.set(next.answer, program);
    for (const [old, id] of next.ids) if (old.length > 4) this.#ids.set(old, id);

    const { missing } = next.answer;
    // The request stays open until its client hangs up again.
    if (missing === HUNG_UP) return;
    if (missing)
      return reject(
        'the recording has no answer',
        `${this.#name} has no answer at step ${now.length + 1}: ${missing}.`,
      );
    exchange.priced = next.answer.priced;
    await send(rules.fill(next.answer, places, next.ids), exchange, request);
  }

  serve(exchange: Exchange, request: OtherRequest): void {
    // Such a request was not passed on, and so not recorded.
    if (request.kind === 'unknown' && !exchange.call.hasIssuedKey) return turnAwayUnknown(exchange, request);
    const recording = this.#playable(exchange);
    if (!recording) return;
    const { version, routes = [], rules } = recording;
    if (version === 1) return turnAwayUnknown(exchange, request);

    const { places, timeline } = this.context;
    const { hide, fill } = new Placeholders(places());
    const now = routeRequestOf(exchange, request, (text) => hide(timeline.secrets.mask(text)), rules);
    const route = this.#routes.take(routes, now);
    if (!route) {
      const nearest = [...this.#routes.left(routes), ...routes].find((one) => one.request === now.request);
      const sides = labelled([
        ['recorded', nearest ? showRoute(nearest) : 'no answer from this route'],
        ['now', showRoute(now)],
      ]);
      return this.#reject(
        exchange,
        'the recording has no such request',
        `A request is not in ${this.#name}:\n${sides}`,
      );
    }
    const { status, type, usage, wire } = route;
    const content = 'base64' in wire ? wire : rewrite(wire, fill);
    if (usage) exchange.charge(usage);
    exchange.start(status, type ? { 'content-type': type } : {});
    exchange.pour(writeContent(content));
    exchange.receive(content);
    exchange.end();
  }

  /** The recording, unless the request has been rejected for want of one. */
  #playable(exchange: Exchange): (Recording & { rules: Rules }) | undefined {
    try {
      const recording = this.#load();
      const stale = this.#stale(recording, false);
      if (!stale) return recording;
      this.#reject(exchange, 'the recording is stale', stale);
    } catch (error) {
      this.#reject(exchange, 'there is no recording to play', messageOf(error));
    }
    return undefined;
  }

  #reject(exchange: Exchange, message: string, cause: string): void {
    this.#hasFailed = true;
    exchange.reject(message, this.#withFix(cause));
  }

  /** A subject that stops before its recording does has drifted too. */
  unplayed(): string | undefined {
    // A test that makes no model call has no recording.
    if (this.#hasFailed || !(this.#loaded ?? fs.existsSync(this.context.file))) return undefined;
    try {
      const recording = this.#load();
      const cause =
        this.#stale(recording, true) ?? this.#firstUnplayed(recording) ?? this.#firstUnplayedRoute(recording);
      return cause && this.#withFix(cause);
    } catch (error) {
      return this.#withFix(messageOf(error));
    }
  }

  #firstUnplayed({ conversations, rules }: Recording & { rules: Rules }): string | undefined {
    for (const steps of conversations) {
      const at = steps.findIndex(
        (step) => 'model' in step && step.model.usage && !this.#played.has(step.model),
      );
      if (at === -1) continue;
      const cutShort = this.#cutShort(steps, at);
      if (!cutShort) {
        return this.#drift(at - 1, [
          ['recorded', showStep(steps[at - 1], rules)],
          ['now', 'this was never sent'],
        ]);
      }
      this.#doubtEnd(cutShort);
    }
    return undefined;
  }

  #firstUnplayedRoute({ routes = [] }: Recording): string | undefined {
    const callers = [...this.#played.values(), ...this.#routes.callers];
    for (const route of this.#routes.left(routes)) {
      const cutShort = this.#stillRunning(callers.filter((name) => name === route.by));
      if (!cutShort) return `A request in ${this.#name} was never sent: ${showRoute(route)}`;
      this.#doubtEnd(cutShort);
    }
    return undefined;
  }

  #doubtEnd(program: string): void {
    const doubt = `The test ended while ${program} was running, before it had played ${this.#name} to the end. Wait for its last answer.`;
    this.context.timeline.addDoubt(doubt, {});
  }

  /** The program that should have asked at this step, if it had begun to play and the end of the test stopped it. */
  #cutShort(steps: Step[], at: number): string | undefined {
    const callers = [...new Set(this.#played.values())];
    const earlier = steps.slice(0, at).findLast((step) => 'model' in step && this.#played.has(step.model));
    const last = answerIn(earlier);
    const { asked } = answerIn(steps[at]) ?? {};
    const recordedBy = asked?.by;
    // A conversation may have been resumed by another program. Version 1 names none.
    const goesOn = last && last.asked?.by === recordedBy;
    const suspects = goesOn
      ? [this.#played.get(last)]
      : callers.filter((name) => !asked || name === recordedBy);
    return this.#stillRunning(suspects);
  }

  #stillRunning(suspects: (string | undefined)[]): string | undefined {
    return this.context.timeline.programs.find(
      ({ name, cutShort, shared }) => cutShort && !shared && suspects.includes(name),
    )?.name;
  }

  get #name(): string {
    return path.relative(process.cwd(), this.context.file);
  }

  #load(): Recording & { rules: Rules } {
    if (this.#loaded) return this.#loaded;
    const { file, ignore } = this.context;
    const recording = readRecording(file);
    const rules = recording.version === 1 ? version1Rules(ignore) : new CurrentRules(ignore);
    return (this.#loaded = { ...recording, rules });
  }

  #stale({ installed }: Recording, isFinal: boolean): string | undefined {
    const { timeline, installed: now } = this.context;
    const cause = installed && staleness(installed, timeline.secrets.maskAll(now), isFinal);
    return cause && `The recording ${this.#name} is stale: ${cause}.`;
  }

  #drift(index: number, sides: [string, string][]): string {
    return `The conversation has drifted from ${this.#name}, first at step ${index + 1}:\n${labelled(sides)}`;
  }

  #withFix(cause: string): string {
    return `${cause}\nTo record it, run: ${this.context.command}`;
  }
}

/** The wire fits only a request of its own kind. Any other gets the text, the reasoning and the calls. */
async function send(answer: Answer, exchange: Exchange, request: ModelRequest): Promise<void> {
  const { wire } = answer;
  const isArray = !!wire && 'body' in wire && Array.isArray(wire.body);
  if (
    wire?.protocol !== request.protocol ||
    wire.stream !== request.stream ||
    isArray !== !!exchange.codec.streamsArray
  )
    return exchange.send(toReply(answer), request);
  if (exchange.hungUp.aborted) return;
  const { type, text } = writeWire(wire);
  exchange.record(toReply(answer));
  exchange.start(200, { 'content-type': type });
  exchange.end(text);
}
