import { type JsonObject, messageOf, stringsIn } from '../../text/json.js';
import { matches } from '../../text/pattern.js';
import { describeSite } from '../../timeline/call-site.js';
import type { Message, ModelRequest } from '../../protocols/conversation.js';
import type { NamedCall } from '../../providers/tools.js';
import type { Backend, Exchange } from '../gateway/exchange.js';
import { describeMatch, describeRequest, labelled, RequestMatcher, type RequestMatch } from './match.js';
import { FOLLOW_UP, isPreparation, PREPARATION } from '../../protocols/request.js';
import { refusalOf } from '../../protocols/vendor-rules.js';
import type { OtherRequest } from '../gateway/other-request.js';
import { fromLastNotice } from '../requests/prompts.js';
import { readingsOf, realRequest } from '../requests/real-request.js';
import { preparationsFor, toReply } from './reply.js';
import { askedAgain, endlessAsking } from './repeats.js';
import type { Mishap, Rule } from './rule.js';
import { serveScripted } from './routes.js';
import { rawStream } from '../gateway/stream.js';
import type { Turn } from './turn.js';
import { tool, type ToolContext } from '../tools/tool.js';

/** What the API's own compaction gives when no rule is about it. */
const SUMMARY: Turn = { text: 'The conversation so far has been compacted.' };

/** What a cut breaks off when no turn follows it. */
const CUT_SHORT: Turn = { text: ['The answer begins ', 'and goes on.'] };

/** A rule that matches a request, the turn that is due, and the request as that rule sees it. */
interface Candidate {
  rule: Rule;
  index: number;
  request: ModelRequest;
}

const asTurn = (calls: NamedCall[]): Turn => ({
  calls: calls.map(({ name, input }) => tool.named(name, input)),
});

/** The scripted model. The first rule that matches a request and has a turn for it answers. */
export class Script implements Backend {
  #rules: Rule[] = [];
  /** How often each mishap has struck. */
  readonly #attempts = new Map<Mishap, number>();
  /** Turns that wait for a call that prepares them, by that call's id. They are not computed twice. */
  readonly #prepared = new Map<string, Turn>();
  readonly #byProvider = new Map<string | undefined, Script>();

  constructor(private readonly context: ToolContext) {
    this.#byProvider.set(context.provider?.name, this);
  }

  /** The same rules, calling that provider's tools. Each provider meets every fault afresh. */
  forProvider(provider: ToolContext['provider']): Script {
    const script = this.#byProvider.get(provider?.name) ?? new Script({ ...this.context, provider });
    script.#rules = this.#rules;
    this.#byProvider.set(provider?.name, script);
    return script;
  }

  /** Has relative paths in tool calls start at another project. */
  workIn(projectDir: string): void {
    this.context.projectDir = projectDir;
  }

  /** Skips the test when the provider lacks a feature that a call needs. */
  need(feature: string | undefined): void {
    const reason = feature && this.context.provider?.lacks?.[feature];
    if (reason) this.context.skip?.(reason);
  }

  /** Whether some rule is meant to answer. */
  get awaitsRequest(): boolean {
    return this.#rules.some(({ isAccountedFor }) => !isAccountedFor);
  }

  get isEmpty(): boolean {
    return this.#rules.length === 0;
  }

  add(rule: Rule): Rule {
    this.#rules.push(rule);
    return rule;
  }

  /** Call it when the test is over. A subject that never came to a rule has left its part of the test undone. */
  doubtUnusedRules(blockedPrompts: JsonObject[]): void {
    const blocked = stringsIn(blockedPrompts);
    for (const { isAccountedFor, match, doubter } of this.#rules) {
      // A rule for a prompt that a hook has blocked is there in case the hook fails.
      if (isAccountedFor || blocked.some((text) => matches(text, match.user ?? match.text ?? ''))) continue;
      doubter.addDoubt(
        `The rule ${describeMatch(match)} answered no request. The program may have ended early, or an earlier rule may take its requests. If it may go unused, give model.when() the option { optional: true }.`,
      );
    }
  }

  serve(exchange: Exchange, request: OtherRequest): void {
    serveScripted(exchange, request);
  }

  async answer(exchange: Exchange, received: ModelRequest): Promise<void> {
    if (exchange.unknownReference) return exchange.turnAway(400, exchange.unknownReference);
    const { vendor, reason } = refusalOf(realRequest(received) ?? received) ?? {};
    if (reason)
      return exchange.reject(reason, `The model got a request that ${vendor} would refuse: ${reason}.`);
    const request = withoutFollowUps(received);
    const followUps = (!received.compacts && this.context.provider?.tools?.followUp?.(received)) || [];
    if (followUps.length > 0)
      return exchange.send(
        toReply(asTurn(followUps), this.context, request, exchange.body, FOLLOW_UP),
        request,
      );
    const lastCall = received.messages.findLast(({ role }) => role === 'assistant')?.toolCalls[0];
    const prepared = this.#prepared.get(lastCall?.id ?? '');
    for (const { rule, index, request: seen } of this.#candidates(received)) {
      const mishap = this.#takeMishap(rule, index);
      const compute = rule.turnAt(index);
      if (!mishap && !compute) continue;
      rule.isAccountedFor = true;
      const endless = !rule.isEndless && endlessAsking(exchange);
      if (endless) return exchange.reject('asked again and again', endless);
      const due = async (): Promise<Turn> => prepared ?? (await compute?.(seen)) ?? CUT_SHORT;
      try {
        if (mishap) return await this.#misbehave(mishap, due, rule, exchange, request);
        const turn = await due();
        if (request.compacts && turn.calls?.length) throw new Error('a summary is text, and it calls a tool');
        const first = prepared ? [] : preparationsFor(turn, this.context, request);
        if (first.length === 0) return await this.#send(turn, rule, exchange, request);
        const reply = toReply(asTurn(first), this.context, request, exchange.body, PREPARATION);
        this.#prepared.set(reply.toolCalls[0]?.id ?? '', turn);
        return await exchange.send(reply, request);
      } catch (error) {
        const lines = labelled([...describeRequest(request), ['rule', describeRule(rule)]]);
        return exchange.reject(
          'the script failed',
          `The script could not answer: ${messageOf(error)}\n${lines}`,
        );
      }
    }
    if (request.compacts)
      return exchange.send(toReply(SUMMARY, this.context, request, exchange.body), request);
    // A stop hook's reason is no new prompt, so it comes at a later turn.
    const hint =
      request.turn === 1 && !this.context.provider?.tools?.finish ? askedAgain(exchange) : undefined;
    exchange.reject(
      'no rule matches this request',
      this.#explainUnmatched(request) + (hint ? `\n${hint}` : ''),
    );
  }

  /**
   * The rules that match, in the order in which they are tried. A rule that is about a notice, such as a skill's
   * body, comes before the chain that would go on through it.
   */
  *#candidates(received: ModelRequest): Generator<Candidate> {
    const typed = readingsOf(received).map(withoutFollowUps);
    const noticed = readingsOf(received)
      .flatMap((one) => fromLastNotice(one, this.context.provider) ?? [])
      .map(withoutFollowUps);
    const isAboutNotice = ({ match }: Rule): boolean =>
      !typed.some((one) => turnIndex(match, asAtPrompt(one)) !== undefined) && match.turn === undefined;
    // A request for a summary quotes the conversation, so other rules may match it too.
    if (received.compaction)
      yield* matching(
        this.#rules.filter(({ match }) => match.compaction),
        typed,
      );
    else if (noticed.length > 0) yield* matching(this.#rules.filter(isAboutNotice), noticed);
    if (received.compacts) return;
    yield* matching(this.#rules, typed);
    if (noticed.length > 0) yield* matching(this.#rules, noticed);
  }

  async #send(turn: Turn, rule: Rule, exchange: Exchange, request: ModelRequest): Promise<void> {
    const reply = toReply(this.#finished(turn, request), this.context, request, exchange.body);
    const [first] = reply.toolCalls;
    if (first && request.tools.length === 0 && !turn.calls?.[0]?.mayBeUnoffered) {
      rule.doubter.addDoubt(
        `The script calls the tool ${first.name}, and the request offers no tools. A real model would not.`,
      );
    }
    await turn.gate?.pass(exchange.hungUp);
    if (!turn.events) return exchange.send(reply, request, turn.chunkBytes);
    if (!request.stream) throw new Error('raw() gives a stream, and the request asks for none');
    if (exchange.hungUp.aborted) return;
    exchange.record(reply);
    await exchange.stream(rawStream(turn.events, exchange.codec), turn.chunkBytes);
  }

  async #misbehave(
    mishap: Mishap,
    due: () => Promise<Turn>,
    rule: Rule,
    exchange: Exchange,
    request: ModelRequest,
  ): Promise<void> {
    if ('error' in mishap) return exchange.fail(mishap.error);
    if ('raw' in mishap) return this.#send(mishap.raw, rule, exchange, request);
    exchange.call.error = `scripted ${mishap.line}`;
    if (mishap.line === 'stall') return;
    const turn = request.stream ? await due() : CUT_SHORT;
    const first = preparationsFor(turn, this.context, request);
    const begun = turn.events ? CUT_SHORT : first.length > 0 ? asTurn(first) : turn;
    await exchange.cut(toReply(begun, this.context, request, exchange.body), request);
  }

  #takeMishap(rule: Rule, index: number): Mishap | undefined {
    const attempts = (mishap: Mishap): number => this.#attempts.get(mishap) ?? 0;
    const [mishap] = rule.mishapsAt(index).find(([entry, times]) => attempts(entry) < times) ?? [];
    if (mishap) this.#attempts.set(mishap, attempts(mishap) + 1);
    return mishap;
  }

  /** A turn of text alone, with the heading or the call that the provider needs to take it as the end. */
  #finished(turn: Turn, request: ModelRequest): Turn {
    if (turn.calls?.length || turn.events || request.compacts) return turn;
    const text = [turn.text ?? []].flat().filter((part) => typeof part === 'string');
    const heading = request.compaction && this.context.provider?.cli?.summaryHeading;
    if (heading && text.join('') && !text.join('').includes(heading))
      return { ...turn, text: [`${heading}\n`, ...[turn.text ?? []].flat()] };
    const call = this.context.provider?.tools?.finish?.(text.join(''), request);
    return call ? { ...turn, calls: [tool.named(call.name, call.input)] } : turn;
  }

  #explainUnmatched(request: ModelRequest): string {
    const remoteness = (rule: Rule): number => new RequestMatcher(rule.match).remoteness(request);
    const scored = this.#rules.map((rule) => ({ rule, score: remoteness(rule) }));
    const nearest = scored.sort((a, b) => a.score - b.score)[0]?.rule;
    const lines = describeRequest(request, nearest?.match);
    lines.push([
      'nearest rule',
      nearest ? describeRule(nearest) : 'none; add one with model.when({ user }).say(text)',
    ]);
    if (nearest && turnIndex(nearest.match, request) !== undefined) {
      lines.push([
        'note',
        `that rule matches, but its ${nearest.length} turn(s) are over; add one with .say(text)`,
      ]);
    }
    return `The model got a request that no rule matches:\n${labelled(lines)}`;
  }
}

function* matching(rules: Rule[], readings: ModelRequest[]): Generator<Candidate> {
  const [request] = readings;
  for (const rule of rules) {
    const index = readings.map((one) => turnIndex(rule.match, one)).find((found) => found !== undefined);
    if (request && index !== undefined) yield { rule, index, request };
  }
}

/** The request as the script counts it: the results of follow-up calls stay, and the calls are no turn. */
function withoutFollowUps(request: ModelRequest): ModelRequest {
  const isFollowUp = ({ toolCalls }: Message): boolean =>
    toolCalls.some(({ id }) => id.startsWith(FOLLOW_UP));
  const isOurs = (entry: Message): boolean => isFollowUp(entry) || isPreparation(entry);
  if (!request.messages.some(isOurs)) return request;
  const answered = new Set(request.toolResults.map(({ callId }) => callId));
  const sincePrompt = ({ toolCalls }: Message): boolean => answered.has(toolCalls[0]?.id ?? '');
  return {
    ...request,
    messages: request.messages.filter((entry) => !isOurs(entry)),
    turn: request.turn - request.messages.filter(isFollowUp).filter(sincePrompt).length,
  };
}

function withoutPrefill({ messages, prefill }: ModelRequest): Message[] {
  return prefill ? messages.slice(0, -1) : messages;
}

/** The request as it was before the first answer to its prompt. */
function asAtPrompt(request: ModelRequest): ModelRequest {
  const answers = withoutPrefill(request).flatMap(({ role }, index) => (role === 'assistant' ? index : []));
  const end = request.turn > 1 ? answers.at(1 - request.turn) : undefined;
  return { ...request, messages: request.messages.slice(0, end), turn: 1, toolResults: [] };
}

function describeRule({ match, site }: Rule): string {
  return `${describeMatch(match)}  ${site ? describeSite(site) : ''}`.trimEnd();
}

/**
 * Which of a rule's turns a request asks for. A chain starts at the prompt, or at the `turn` or the first
 * `toolResult` that its match names, and each answer in the conversation since then moves it on by one.
 */
function turnIndex({ turn, ...match }: RequestMatch, request: ModelRequest): number | undefined {
  if (!new RequestMatcher(match).holds(request) || request.turn < (turn ?? 1)) return undefined;
  const { toolResult } = match;
  if (turn !== undefined || toolResult === undefined) return request.turn - (turn ?? 1);
  const first = request.toolResults.find((result) => matches(result.text, toolResult));
  const start = request.messages.findIndex((entry) => first && entry.toolResults.includes(first));
  return withoutPrefill(request)
    .slice(start)
    .filter((entry) => entry.role === 'assistant').length;
}
