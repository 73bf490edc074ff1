import { checkOptions, is } from '../text/check.js';
import type { Pattern } from '../text/pattern.js';
import type { Timeline } from '../timeline/timeline.js';
import type { Meter, TokenCounts } from '../tokens/meter.js';
import type { ModelCall, ModelRequest } from '../protocols/conversation.js';
import type { CallNotes } from '../providers/call-notes.js';
import { Gate } from './script/gate.js';
import { type RequestMatch, toMatch } from './script/match.js';
import { textsSentIn } from './gateway/other-request.js';
import { Rule, type RuleOptions } from './script/rule.js';
import type { Script } from './script/script.js';
import { type CalledTool, ToolLog } from './tools/log.js';

/** The model as a test sees it: what it will answer, and what it was sent. */
export class Model {
  readonly #script: Script;
  readonly #meter: Meter;
  readonly #timeline: Timeline;

  /** The gateway's origin, with no path. */
  readonly url: string;
  /** For requests that the test sends itself. With a live model the gateway takes only keys that it issued. */
  readonly key: string;
  /** @internal */
  readonly toolLog: ToolLog;

  /** @internal */
  constructor(
    url: string,
    key: string,
    script: Script,
    meter: Meter,
    timeline: Timeline,
    readNotes: () => CallNotes,
    /** The team's agent whose model this is. The test's own model sees them all. */
    private readonly agent?: string,
  ) {
    this.url = url;
    this.key = key;
    this.#script = script;
    this.#meter = meter;
    this.#timeline = timeline;
    this.toolLog = new ToolLog(
      timeline.calls,
      (call) => this.#isOwn(call),
      (text) => timeline.secrets.mask(text),
      timeline.mcpServers,
      readNotes,
    );
  }

  /** Starts a rule. The first rule that matches a request and still has a turn for it answers. */
  when(match: RequestMatch | Pattern = {}, options: RuleOptions = {}): Rule {
    const timeline = this.#timeline;
    const checked = toMatch(match, 'rule', timeline);
    checkOptions('model.when()', options, { optional: is.boolean }, timeline);
    return this.#script.add(new Rule(checked, options, timeline, (feature) => this.#script.need(feature)));
  }

  /** A closed gate, to hold a turn or a stream until the test opens it. */
  gate(): Gate {
    return new Gate(this.#timeline);
  }

  /** What the subject has sent so far, without side requests such as titles. */
  get requests(): ModelRequest[] {
    const own = this.#timeline.calls.filter((call) => this.#isOwn(call));
    return own.flatMap(({ request, side }) => (request && !side ? [request] : []));
  }

  /** The tools that the model has called so far, in order, with what the CLI sent back. */
  get toolCalls(): CalledTool[] {
    return this.toolLog
      .all()
      .map(({ kind, name, input, result, isError }) => ({ kind, name, input, result, isError }));
  }

  /** The tokens that went through the gateway in this test. */
  get usage(): TokenCounts {
    return this.#meter.metered;
  }

  /** What those tokens cost in dollars, at list prices. `undefined` for a model with no known price. */
  get cost(): number | undefined {
    return this.#meter.cost;
  }

  /** @internal */
  get timeline(): Timeline {
    return this.#timeline;
  }

  /** A function that gives the first request which `wanted` accepts. Each call looks only at what is new. @internal */
  watch(wanted: (request: ModelRequest, side: boolean) => boolean): () => ModelRequest | undefined {
    const { calls } = this.#timeline;
    let taken = 0;
    let arriving: ModelCall[] = [];
    let found: ModelRequest | undefined;
    return () => {
      const fresh = [...arriving, ...calls.slice(taken).filter((call) => this.#isOwn(call))];
      taken = calls.length;
      arriving = fresh.filter(({ request, status, aborted }) => !request && !status && !aborted);
      return (found ??= fresh.find(({ request, side }) => request && wanted(request, side))?.request);
    };
  }

  /** The real texts that went to other routes, as to be embedded, each with its route. @internal */
  otherTexts(): [route: string, text: string][] {
    return this.#timeline.calls
      .filter((call) => this.#isOwn(call))
      .flatMap((call) =>
        textsSentIn(call).map((text): [string, string] => [
          `${call.method} ${new URL(call.url).pathname}`,
          text,
        ]),
      );
  }

  /** Whether a program has run on a login, whose requests are not seen. @internal */
  get isBypassed(): boolean {
    return this.#meter.wentDirect;
  }

  /** @internal */
  get hasRules(): boolean {
    return !this.#script.isEmpty;
  }

  #isOwn({ agent }: ModelCall): boolean {
    return !this.agent || agent === this.agent;
  }
}
