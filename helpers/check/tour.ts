// The order in which a plugin's parts are tried. Probes share a session, and one that fails is run again alone.
import type { Agent } from '../agent/agent.js';
import { tool } from '../model/tools/tool.js';
import type { ModelRequest } from '../protocols/conversation.js';
import { asObject } from '../text/json.js';
import { type Played, SHORT_TIMEOUT_MS } from './driver.js';
import { bringAbout } from './events.js';
import type { SeenPart } from './observation.js';
import { harmlessProbes, writeProbe } from './probes/harmless.js';
import type { Plan, Probe } from './probes/probe.js';
import { provokingProbes } from './probes/provoking.js';
import type { Roster } from './roster.js';
import { MOST_IN_A_SESSION, PROMPT, type Sessions } from './sessions.js';

export interface TourParts {
  agent: Agent;
  sessions: Sessions;
  roster: Roster;
  pluginName: string;
  projectDir: string;
  canHold: boolean;
  /** Reads the first request, and gives the skills on offer with their names there. */
  takeOffered: (first: ModelRequest) => Map<SeenPart, string>;
  argsOf: (part: SeenPart) => string | undefined;
  /** The CLI has said why it does not take this part. */
  isRefused: (part: SeenPart) => boolean;
}

/** After this many hangs, the parts that are left are not tried. Each takes a minute. */
const MOST_HANGS = 2;

export class Tour {
  #offered = new Map<SeenPart, string>();

  constructor(private readonly parts: TourParts) {}

  /** Gives the first request, if the CLI has sent one. */
  async run(): Promise<ModelRequest | undefined> {
    const { sessions, roster } = this.parts;
    let waiting: Probe[] = [];
    const { first, left } = await this.#open((request) => {
      this.#offered = this.parts.takeOffered(request);
      // A skill that has hooks would turn them on for all that follows.
      waiting = [...this.#offered.keys()]
        .filter((part) => this.#hooksOf(part).length === 0)
        .map((part) => this.#skillProbe(part));
      const hooks = roster.parts.filter(({ hook, owner, origin }) => hook && !owner && origin !== 'stray');
      return [
        ...this.#toolProbes(hooks, request),
        ...this.#languageProbes(),
        ...waiting.splice(0, MOST_IN_A_SESSION),
      ];
    });
    if (!first) return void (await sessions.end());

    const again = left.filter(({ role }) => role === 'skill');
    const events = bringAbout(this.parts);
    if (!this.#hasHung()) await events.inSession();
    // The CLI may list further commands only as the session ends.
    await this.#giveCommands();
    await sessions.end();
    await this.#giveCommands();
    for (waiting.unshift(...again); waiting.length > 0 && !this.#givesUp();) {
      const { left: rest } = await this.#alone(() => waiting.splice(0, MOST_IN_A_SESSION));
      waiting.unshift(...rest);
    }
    await this.#tryOwnHooks();
    await this.#tryAgain();
    await sessions.end();
    if (!this.#hasHung()) await events.afterwards();
    return first;
  }

  #hasHung(): boolean {
    return this.parts.sessions.steps.some(({ ending }) => ending);
  }

  #givesUp(): boolean {
    const { steps } = this.parts.sessions;
    const stopped = steps.filter(
      ({ ending, role, hadEffect }) => ending === 'hung' || (role === 'prompt' && !hadEffect),
    );
    return stopped.length >= MOST_HANGS;
  }

  /** The first prompt may be a plain command, which is then tried too. */
  async #open(plan: Plan): Promise<Played> {
    const { sessions, roster } = this.parts;
    const command = roster.parts.find(
      (part) => part.kind === 'command' && part.isPlain && part.sample && this.#callsOf(part).length > 0,
    );
    const [call] = command ? this.#callsOf(command) : [];
    const played = await sessions.send('tools', { role: 'prompt', label: PROMPT }, plan, call);
    const [own] = played.steps;
    if (!command || !call || !sessions.conversation?.startsEachTime) return played;
    if (played.first?.user.includes(command.sample ?? ''))
      sessions.steps.push({
        ...own,
        role: 'command',
        label: call,
        about: command.id,
        runs: [],
        forcedTurns: 0,
      });
    if (played.first) return played;
    sessions.steps.splice(sessions.steps.indexOf(own));
    return this.#alone(plan);
  }

  #prompt(plan: Plan): Promise<Played> {
    return this.parts.sessions.send('tools', { role: 'prompt', label: PROMPT }, plan);
  }

  async #alone(plan: Plan): Promise<Played> {
    await this.parts.sessions.end();
    return this.#prompt(plan);
  }

  #hooksOf({ id }: SeenPart): SeenPart[] {
    return this.parts.roster.parts.filter(({ owner }) => owner === id);
  }

  #toolProbes(hooks: SeenPart[], first: ModelRequest): Probe[] {
    const { agent, projectDir, roster, canHold } = this.parts;
    const setting = { provider: agent.provider, projectDir, first, parts: roster.parts, canHold };
    return [...harmlessProbes(projectDir), ...provokingProbes(hooks, setting)];
  }

  /** A language server starts when a file of its language is written. */
  #languageProbes(): Probe[] {
    const { roster, projectDir } = this.parts;
    return [...roster.settings].flatMap(([{ id }, { extensionToLanguage }]): Probe | [] => {
      const extension = Object.keys(asObject(extensionToLanguage)).find((one) => /^\.\w+$/.test(one));
      return extension
        ? { ...writeProbe(projectDir, `sample${extension}`), role: 'provoking', about: id }
        : [];
    });
  }

  #skillProbe(part: SeenPart): Probe {
    const { id, sample } = part;
    const name = this.#offered.get(part) ?? part.name;
    const hadEffect = sample ? (news: string): boolean => news.includes(sample) : undefined;
    return {
      role: 'skill',
      label: `the skill ${name}`,
      about: id,
      kind: 'skill',
      call: () => tool.skill(name),
      hadEffect,
    };
  }

  /** What a person may type for a part that the model is not offered. */
  #callsOf(part: SeenPart): string[] {
    part.args = this.parts.argsOf(part);
    return this.#namesOf(part).map((call) => (part.args ? `${call} ${part.args}` : call));
  }

  #namesOf(part: SeenPart): string[] {
    const { agent, pluginName, isRefused } = this.parts;
    const { kind, name, call, origin, isListed, isForPeople, sample } = part;
    const support = agent.provider.plugins;
    if (this.#offered.has(part) || !['command', 'skill'].includes(kind)) return [];
    if (call ?? !sample) return call ? [call] : [];
    const isWorthIt =
      isListed || (origin !== 'stray' && !support?.ignores?.[kind] && (kind === 'command' || isForPeople));
    return isWorthIt && !isRefused(part) ? (support?.command?.(name, pluginName) ?? [`/${name}`]) : [];
  }

  async #give(part: SeenPart, text: string, purpose: 'commands' | 'tools' = 'commands'): Promise<boolean> {
    const hooks = this.#hooksOf(part);
    const plan: Plan = (first) => (hooks.length > 0 ? this.#ownHookProbes(hooks, first) : []);
    if (hooks.length > 0) await this.parts.sessions.end();
    const {
      steps: [step],
    } = await this.parts.sessions.send(purpose, { role: 'command', label: text, about: part.id }, plan);
    if (hooks.length > 0) await this.parts.sessions.end();
    // A command that the CLI does not know goes to the model as it was typed.
    if (!part.sample) return step.hadEffect;
    const news = step.news.replaceAll(text, '');
    return (step.hadEffect = [part.sample, part.otherSample].some(
      (sample) => sample && news.includes(sample),
    ));
  }

  #stepsAbout({ id }: SeenPart) {
    return this.parts.sessions.steps.filter(
      ({ about, role }) => about === id && (role === 'skill' || role === 'command'),
    );
  }

  async #giveCommands(): Promise<void> {
    const tried = new Set(this.parts.sessions.steps.map(({ about }) => about));
    for (const part of [...this.parts.roster.parts]) {
      const [call] = tried.has(part.id) ? [] : this.#callsOf(part);
      if (call && !this.#givesUp()) await this.#give(part, call);
    }
  }

  /** Who loads a skill has asked for what its hooks forbid, so no call counts as harmless. */
  #ownHookProbes(hooks: SeenPart[], first: ModelRequest): Probe[] {
    return this.#toolProbes(hooks, first).map((probe) => ({
      ...probe,
      role: probe.role === 'harmless' ? 'provoking' : probe.role,
    }));
  }

  async #tryOwnHooks(): Promise<void> {
    for (const part of this.#offered.keys()) {
      const hooks = this.#hooksOf(part);
      if (hooks.length === 0 || this.#givesUp()) continue;
      await this.#alone((first) => [this.#skillProbe(part), ...this.#ownHookProbes(hooks, first)]);
      const { sessions } = this.parts;
      const has = (event: string): boolean => hooks.some(({ hook }) => hook?.event === event);
      if (has('prompt')) await sessions.send('tools', { role: 'event', label: PROMPT });
      if (has('beforeCompact'))
        await sessions.play({ role: 'event', label: 'a compaction' }, async () =>
          sessions.conversation?.compact?.(),
        );
    }
  }

  async #tryAgain(): Promise<void> {
    const { sessions, roster } = this.parts;
    // A busy machine may have made a hook miss a short timeout.
    if (
      sessions.steps.some(({ runs }) =>
        runs.some((run) => run.timedOut && run.durationMs <= SHORT_TIMEOUT_MS),
      )
    )
      await this.#alone(() => harmlessProbes(this.parts.projectDir));
    const settled = new Set(
      sessions.steps
        .filter(({ hadEffect, ending }) => hadEffect || ending === 'hung')
        .map(({ about }) => about),
    );
    for (const part of roster.parts.filter(({ id }) => !settled.has(id))) {
      if (this.#stepsAbout(part).length === 0 || this.#givesUp()) continue;
      if (this.#offered.has(part)) await this.#alone(() => [this.#skillProbe(part)]);
      for (const call of this.#callsOf(part)) {
        await sessions.end();
        if (await this.#give(part, call)) break;
        if (!/permission/i.test(this.#stepsAbout(part).at(-1)?.said ?? '')) continue;
        await sessions.end();
        await this.#give(part, call, 'tools');
        break;
      }
    }
  }
}
