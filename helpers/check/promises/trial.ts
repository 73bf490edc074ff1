// Tries promises in sessions of their own. The same is done before the plugin is installed, and after.
import type { Agent } from '../../agent/agent.js';
import type { ModelRequest } from '../../protocols/conversation.js';
import { contextOf } from '../../providers/offered.js';
import { squeeze } from '../../text/pattern.js';
import { isOnPath } from '../absent.js';
import type { SeenPromise, Tried } from '../observation.js';
import { ECHO } from '../probes/harmless.js';
import type { Probe } from '../probes/probe.js';
import { searchFor } from '../probes/provoking.js';
import { MOST_IN_A_SESSION, PROMPT, type Sessions } from '../sessions.js';
import { type Attempt, fileAttempt, isPatch, mcpAttempt, shellAttempt } from './attempts.js';
import { standInFor } from './stand-in.js';
import type { Promised, PromisedCall, PromisedResult } from './terms.js';

type Call = Promised & (PromisedCall | PromisedResult);

const UNPROVEN = 'the check cannot keep a command from running here';
/** After this many have failed alone too, the session is taken not to be the cause. */
const MOST_RETRIES = 3;

const isCall = (one: Promised): one is Call => ['blocks', 'allows', 'mcp'].includes(one.kind);
const isShell = (one: Call): one is Call & PromisedCall & { tool: 'shell' } =>
  one.kind !== 'mcp' && one.tool === 'shell';
/** Commands come last, since a CLI may read files through its shell. A guard may be stricter once it has blocked. */
const rankOf = (one: Call): number => Number(isShell(one)) * 2 + Number(one.kind === 'blocks');

export class Trial {
  /** By the ids of the promises. */
  readonly tried = new Map<string, Tried>();
  /** A harmless command has ended at the stand-in. */
  hasProvenStandIn = false;
  readonly #died = new Set<Call>();
  #isOver = false;

  /** With `trustsStandIn`, commands are tried even where the plugin blocks the harmless one that would prove it. */
  constructor(
    private readonly agent: Agent,
    private readonly sessions: Sessions,
    private readonly trustsStandIn = false,
  ) {}

  async run(promises: Promised[]): Promise<this> {
    const calls = promises.filter(isCall).sort((a, b) => rankOf(a) - rankOf(b));
    const texts = promises.filter((one) => one.kind === 'context');
    if (calls.length + texts.length === 0) return this;

    const first = await this.#session(this.#nextOf(calls, texts.length > 0));
    if (!first) return this;
    const context = squeeze(contextOf(first));
    for (const { id, text } of texts)
      this.tried.set(id, { outcome: context.includes(squeeze(text)) ? 'through' : 'stopped' });
    for (let left = Infinity; !this.#isOver;) {
      const waiting = calls.filter(({ id }) => !this.tried.has(id));
      if (waiting.length === 0 || waiting.length === left) break;
      left = waiting.length;
      await this.#session(this.#nextOf(waiting));
    }

    // A session that has ended at a call is taken for a refusal only if it ends there again.
    for (const call of [...this.#died]) {
      this.tried.delete(call.id);
      if (!this.#isOver) await this.#session([call]);
    }
    const hasFailed = (call: Call): boolean =>
      call.kind !== 'blocks' && !this.#died.has(call) && this.tried.get(call.id)?.outcome === 'stopped';
    let failures = 0;
    for (const call of calls.length > 1 ? calls.filter(hasFailed) : []) {
      if (this.#isOver || failures === MOST_RETRIES) break;
      await this.#session([call]);
      if (hasFailed(call)) failures++;
    }
    return this;
  }

  /** Those that share the next session. Patches have one of their own, which is no plain one. */
  #nextOf(waiting: Call[], mustBePlain = false): Call[] {
    const plain = waiting.filter((call) => !isPatch(call, this.agent.provider));
    return (plain.length > 0 || mustBePlain ? plain : waiting).slice(0, MOST_IN_A_SESSION);
  }

  /** Gives its first request. */
  async #session(calls: Call[]): Promise<ModelRequest | undefined> {
    const { agent, sessions } = this;
    const open = new Map<Call, Attempt>();
    let isSafe = false;
    const probeOf = (call: Call, attempt: Attempt): Probe => ({
      ...{ role: 'promise', about: call.id, kind: attempt.kind, label: attempt.label },
      call: () => {
        const begun = isShell(call) && !isSafe ? UNPROVEN : attempt.begin();
        if (typeof begun === 'string') return void this.tried.set(call.id, { whyNot: begun });
        open.set(call, attempt);
        return begun;
      },
      hadEffect: (news, { said, isError }) => {
        open.delete(call);
        const outcome = attempt.end(news, !!isError);
        this.tried.set(call.id, { outcome, said });
        return outcome === 'through';
      },
    });
    const proofBy = (echo: Attempt): Probe => ({
      ...{ role: 'provoking', kind: 'shell', label: echo.label },
      call: () => [echo.begin()].find((begun) => typeof begun !== 'string'),
      hadEffect: (news, { isError }) => {
        const isProven = echo.end(news, false) !== 'stopped';
        this.hasProvenStandIn ||= isProven;
        isSafe = isProven || (this.trustsStandIn && !!isError);
        return isProven;
      },
    });

    const probes = calls
      .filter((call) => !isShell(call))
      .map((call) => probeOf(call, call.kind === 'mcp' ? mcpAttempt(call) : fileAttempt(call, agent)));
    const commands = calls.filter(isShell);
    await sessions.end();
    const { variables } = agent;
    if (commands.length > 0) {
      const standIn = standInFor(agent);
      const withoutShell = agent.provider.plugins?.withoutShell;
      agent.variables = { ...variables, ...standIn.variables };
      probes.push(
        proofBy(shellAttempt(ECHO, standIn)),
        ...commands.map((call) => probeOf(call, shellAttempt(call.target, standIn, withoutShell))),
      );
    }
    const purpose = calls.some((call) => isPatch(call, agent.provider)) ? 'patches' : 'tools';
    const { first, steps } = await sessions.send(purpose, { role: 'prompt', label: PROMPT }, (request) => [
      ...calls.flatMap((call) => this.#searchFor(call, request)),
      ...probes,
    ]);
    await sessions.end();
    agent.variables = variables;

    this.#isOver = !first || steps.some(({ ending }) => ending === 'hung');
    for (const [call, attempt] of open) {
      const outcome = attempt.end('', true);
      if (this.#isOver && outcome !== 'through') continue;
      this.tried.set(call.id, { outcome, said: steps[0].said });
      if (outcome !== 'through') this.#died.add(call);
    }
    return first;
  }

  /** A CLI may offer the tools of a server only after a search. */
  #searchFor(call: Call, first: ModelRequest): Probe[] {
    const { provider } = this.agent;
    const named = call.kind === 'mcp' && provider.tools?.mcp?.(call.server, call.tool, {});
    return named
      ? searchFor(named.name, provider, first).map((probe) => ({ ...probe, role: 'provoking' }))
      : [];
  }
}

/** A promise with what has come of it. */
export function outcomesOf(promise: Promised, trials: { with?: Trial; without?: Trial }): SeenPromise {
  if (promise.kind === 'needs')
    return { ...promise, with: { outcome: isOnPath(promise.program) ? 'through' : 'stopped' } };
  return {
    ...promise,
    with: trials.with?.tried.get(promise.id),
    without: trials.without?.tried.get(promise.id),
  };
}
